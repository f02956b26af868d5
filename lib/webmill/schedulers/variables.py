"""Which of today's environment a scheduled run needs: secrets from a file, the rest as it is."""

import os
import re
import shlex
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from webmill.engine.runners.environment import S3_ADDRESS, S3_KEYS, S3_SWITCHES
from webmill.errors import UsageError

ALWAYS = (
    "NUMBA_CACHE_DIR",
    "PYTHONPATH",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "TMPDIR",
    "WEBMILL_CODECS",
)
FOR_S3 = (
    *S3_ADDRESS,
    *S3_SWITCHES,
    "AWS_CA_BUNDLE",
    "AWS_PROFILE",
    "AWS_CONFIG_FILE",
    "AWS_SHARED_CREDENTIALS_FILE",
)
FOR_JAVA = (
    "HADOOP_CONF_DIR",
    "HADOOP_HOME",
    "JAVA_HOME",
    "PYSPARK_PYTHON",
    "SPARK_CONF_DIR",
    "SPARK_HOME",
    "SPARK_LOCAL_IP",
    "YARN_CONF_DIR",
)
PROXIES = {"http_proxy", "https_proxy"}
# Only values that a shell takes as they are written, since a shell reads the file each night.
VALUE = r"""(?:[\w@%+=:,./^*?!-]|'[^']*'|"[^"$`\\]*")*"""
ASSIGNMENT = re.compile(rf"\s*(?:export\s+)?([A-Za-z_]\w*)=({VALUE})(?:\s+(?:#.*)?)?", re.ASCII)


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


def names_set_in(env_file: Path) -> set[str]:
    """The variables to which a credentials file gives a value. No error shows any of its text."""
    try:
        status, text = env_file.stat(), env_file.read_bytes().decode(errors="replace")
    except OSError as error:
        raise UsageError(f"cannot read {env_file}: {error.strerror}") from None
    if status.st_uid != os.getuid() or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise UsageError(f"{env_file} must be yours alone: chmod 600 {shlex.quote(str(env_file))}")
    if "\r" in text or text.startswith("\ufeff"):
        raise UsageError(f"{env_file} has Windows line ends or a byte order mark: remove them")
    values = {}
    for number, line in enumerate(text.split("\n"), 1):
        if found := ASSIGNMENT.fullmatch(line):
            values[found[1]] = "".join(shlex.split(found[2]))
        elif line.strip() and not line.lstrip().startswith("#"):
            raise UsageError(f"line {number} of {env_file} must be like NAME='value'")
    return {name for name, value in values.items() if value}
