"""Which of today's environment a scheduled run needs: secrets from a file, the rest as it is."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from webmill.cluster.night_command import names_set_in
from webmill.engine.runners.environment import S3_ADDRESS, S3_KEYS, S3_SWITCHES
from webmill.errors import UsageError

ALWAYS = ("SSL_CERT_FILE", "SSL_CERT_DIR")
FOR_S3 = (
    *S3_ADDRESS,
    *S3_SWITCHES,
    "AWS_PROFILE",
    "AWS_CONFIG_FILE",
    "AWS_SHARED_CREDENTIALS_FILE",
)
FOR_JAVA = ["JAVA_HOME", "SPARK_HOME", "SPARK_CONF_DIR", "SPARK_LOCAL_IP", "PYSPARK_PYTHON"]
FOR_JAVA += ["HADOOP_HOME", "HADOOP_CONF_DIR", "YARN_CONF_DIR"]
PROXIES = {"http_proxy", "https_proxy"}


def carried_over(uses_s3: bool, uses_java: bool) -> dict[str, str]:
    """What is set now, is no secret, and would be missing under cron."""
    names = [*ALWAYS, *(FOR_S3 if uses_s3 else ()), *(FOR_JAVA if uses_java else ())]
    variables = {name: os.environ[name] for name in names if os.environ.get(name)}
    if uses_java:
        programs = filter(None, map(shutil.which, ["java", "spark-submit", "hadoop"]))
        folders = [*(str(Path(program).parent) for program in programs), "/usr/bin", "/bin"]
        variables["PATH"] = ":".join(dict.fromkeys(folders))
    return variables


def check_secrets(
    env_file: Path | None, named: Iterable[str], uses_s3: bool, fetches: bool
) -> None:
    """The file must set those that settings name, and any AWS keys and proxies in use now."""
    given = names_set_in(env_file) if env_file else set()
    needed = list(named)
    if uses_s3 and (os.environ.get(S3_KEYS[0]) or S3_KEYS[0] in given):
        needed += [] if "AWS_PROFILE" in given else S3_KEYS[:2]
    in_use = {name.lower() for name, value in os.environ.items() if value}
    if fetches and in_use & PROXIES:  # a proxy's address can hold a password
        needed += sorted(in_use & {*PROXIES, "no_proxy"} - set(map(str.lower, given)))
    if missing := [name for name in dict.fromkeys(needed) if name not in given]:
        remedy = f"add NAME='value' to {env_file}" if env_file else "give them in an --env-file"
        raise UsageError(f"the scheduled run would lack {', '.join(missing)}: {remedy}")
