"""Join the Spark session that the user has, or start one and end it again."""

import os
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway

from webmill.engine.runners.settings import SparkSettings, by_key
from webmill.errors import UsageError, WebmillError

ATTEMPTS = 4  # as on a cluster; local[N] alone would try each task once
CONNECT_SECONDS = 5
HEAP_MEGABYTES = 256  # for each task that runs, whose chunks pass through the JVM
LOOPBACK = "127.0.0.1"
SOCKETS = "spark.python.unix.domain.socket"
DEFAULTS = {"spark.app.name": "webmill", "spark.ui.showConsoleProgress": "false"}
ON_THIS_MACHINE = DEFAULTS | {
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.ui.enabled": "false",
    "spark.shuffle.compress": "false",
}


def starts_java() -> bool:
    """Not if spark-submit started this process, or if this process has started Spark before."""
    return SparkContext._gateway is None and "PYSPARK_GATEWAY_PORT" not in os.environ


def check_reachable(settings: SparkSettings) -> None:
    """Find in a moment what Spark would take a minute, and a page of errors, to say."""
    if "SPARK_CONNECT_MODE_ENABLED" in os.environ:
        raise WebmillError("Spark Connect cannot run webmill's tasks: use a classic Spark session")
    home = os.environ.get("JAVA_HOME")
    if starts_java() and not shutil.which(f"{home}/bin/java" if home else "java"):
        where = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise WebmillError(f"Spark needs Java, and there is none {where}: install Java 17 or later")
    master = settings.master or ""
    if master.startswith("spark://") and not any(map(_answers, _addresses(master))):
        raise WebmillError(f"no Spark master answers at {master}: start it, or correct its address")


def check_joinable(settings: SparkSettings) -> None:
    if not (context := SparkContext._active_spark_context):
        return
    if settings.master not in (None, context.master):
        raise UsageError(
            f"this process has a Spark session on {context.master}: stop it, or unset spark.master"
        )
    if context.getConf().get("spark.speculation", "false").lower() == "true":
        raise UsageError("this Spark session runs slow tasks twice: set spark.speculation=false")


@contextmanager
def started(settings: SparkSettings, workers: int, log: Path) -> Iterator[SparkContext]:
    """Settings win over what spark-submit or spark-defaults.conf say, and those over defaults."""
    chosen = by_key(settings.conf) | {"spark.speculation": "false"}
    chosen |= {"spark.master": settings.master} if settings.master else {}
    with ExitStack() as stack:
        if is_ours := starts_java():
            stack.enter_context(_java(chosen, workers, log))
        SparkContext._ensure_initialized()
        conf = SparkConf().setAll(list(chosen.items()))
        # local[*] is what Spark fills in when nobody has named a master.
        if is_ours and "spark.master" not in chosen and conf.get("spark.master") == "local[*]":
            conf.setMaster(f"local[{workers},{ATTEMPTS}]")
        if conf.get("spark.app.name") == "pyspark-shell":
            conf.setAppName(DEFAULTS["spark.app.name"])
        for key, value in _defaults(conf.get("spark.master", ""), stack).items():
            conf.setIfMissing(key, value)
        if is_ours and is_local(conf.get("spark.master")) and not named_python(settings, conf):
            conf.setIfMissing("spark.python.daemon.module", "webmill.workers.spark_daemon")
            conf.setIfMissing("spark.executorEnv.PYTHONPATH", os.pathsep.join(sys.path))
        with _keeping_interrupts():
            context = SparkContext(conf=conf)
        stack.callback(context.stop)
        if not is_ours and not conf.contains("spark.log.level"):
            context.setLogLevel("WARN")
        yield context


def named_python(settings: SparkSettings, conf: SparkConf) -> str | None:
    """The executors' interpreter, if the user has chosen one."""
    return (
        settings.python
        or conf.get("spark.pyspark.python", None)
        or os.environ.get("PYSPARK_PYTHON")
        or conf.get("spark.executorEnv.PYSPARK_PYTHON", None)
    )


def is_local(master: str | None) -> bool:
    """Whether tasks run inside the driver's own JVM."""
    return str(master).partition("[")[0] == "local"


def _defaults(master: str, stack: ExitStack) -> dict[str, str]:
    if is_local(master):
        # Over TCP, every task waits 40 ms for an acknowledgement. A socket's path must be short.
        sockets = stack.enter_context(TemporaryDirectory(prefix="webmill-", dir="/tmp"))
        return ON_THIS_MACHINE | {f"{SOCKETS}.enabled": "true", f"{SOCKETS}.dir": sockets}
    hosts = {host for host, _ in _addresses(master)} if master.startswith("spark://") else {""}
    return ON_THIS_MACHINE if hosts <= {LOOPBACK, "localhost"} else DEFAULTS


@contextmanager
def _java(properties: dict[str, str], workers: int, log: Path) -> Iterator[None]:
    """A JVM that writes to the log and ends with the run, so a later session inherits nothing."""
    # Alone, it only moves bytes: its optimising compiler would cost more than it saves.
    alone = {
        "SPARK_SUBMIT_OPTS": "-XX:TieredStopAtLevel=1",
        "SPARK_DRIVER_MEMORY": f"{max(workers, 4) * HEAP_MEGABYTES}m",
    }
    environment = alone if is_local(properties.get("spark.master", "local")) else {}
    conf = SparkConf(loadDefaults=False).setAll(list(properties.items()))
    log.touch(0o600)  # it shows Spark's properties
    with log.open("ab") as file, _unless_set(environment):
        try:
            gateway = launch_gateway(conf, {"stdout": file, "stderr": file})  # type: ignore[no-untyped-call]
        except PySparkException:
            lines = log.read_text(errors="replace").splitlines()
            said = [line.strip() for line in lines if line and not line.startswith(("\t", "WARN"))]
            raise WebmillError(
                f"Spark did not start ({' '.join(said[:2])}): check that Java is 17 or later, "
                "and the settings spark.master and spark.conf"
            ) from None
    SparkContext._ensure_initialized(gateway=gateway)
    try:
        yield
    finally:
        gateway.close()
        gateway.proc.communicate()  # it ends when its standard input does
        SparkContext._gateway = SparkContext._jvm = None


@contextmanager
def _unless_set(variables: dict[str, str]) -> Iterator[None]:
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


@contextmanager
def _keeping_interrupts() -> Iterator[None]:
    """A new context takes over Ctrl-C, and keeps it even after it has stopped."""
    handler = signal.getsignal(signal.SIGINT)
    yield
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, handler)


def _addresses(master: str) -> list[tuple[str, int]]:
    with suppress(ValueError):
        parts = [urlsplit(f"//{one}") for one in master.removeprefix("spark://").split(",")]
        if found := [(part.hostname, part.port) for part in parts if part.hostname and part.port]:
            return found
    raise UsageError(f"spark.master must be like spark://HOST:7077, not {master}")


def _answers(address: tuple[str, int]) -> bool:
    with suppress(OSError), socket.create_connection(address, CONNECT_SECONDS):
        return True
    return False
