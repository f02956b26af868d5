"""What spark-submit starts: `webmill run`, held to its time limit, with its output kept.

The run's staging folder is how it talks to whoever submitted it. It writes OUTPUT there now and
then and STATUS last, and it ends early if STOP appears.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from webmill.errors import WebmillError
from webmill.store import s3
from webmill.store.folder import Folder

OUTPUT, STATUS, STOP = "output.txt", "status.txt", "stop"
POLL_SECONDS, S3_POLL_SECONDS = 0.5, 10
GRACE_SECONDS = 60
REPORT_SECONDS = 600
LAST_LINES = 20


def launch(
    staging: str,
    store: str,
    arguments: list[str],
    hours: float,
    secret: str | None = None,
    on_failure: str | None = None,
) -> int:
    folder = Folder(staging)
    folder.delete(STATUS)  # a schedule's runs share one folder
    with TemporaryDirectory() as scratch:
        log = Path(scratch, OUTPUT)
        log.touch()
        try:
            os.environ.update(_variables_of(secret) if secret else {})
            status = _run(folder, arguments, hours, log)
        except WebmillError as error:
            with log.open("a") as file:
                print(f"error: {error}", file=file)
            status = 1
        output = log.read_bytes()
    sys.stderr.buffer.write(output)
    try:
        folder.replace(OUTPUT, output)
        folder.replace(STATUS, f"{status}\n".encode())
        folder.delete(STOP)  # or it would stop each later run of a schedule
    finally:
        if status and on_failure:
            _report_failure(on_failure, status, store, folder.path(OUTPUT), output)
    return status


def _report_failure(command: str, status: int, store: str, log: str, output: bytes) -> None:
    last_lines = b"".join(output.splitlines(keepends=True)[-LAST_LINES:])
    told = {"WEBMILL_STATUS": str(status), "WEBMILL_STORE": store, "WEBMILL_LOG": log}
    with suppress(subprocess.TimeoutExpired):  # a command that hangs would keep the cluster up
        subprocess.run(
            ["/bin/sh", "-c", command],
            input=last_lines,
            env=os.environ | told,
            timeout=REPORT_SECONDS,
            check=False,
        )


def _run(folder: Folder, arguments: list[str], hours: float, log: Path) -> int:
    """The run is a child process, so that even its death for lack of memory is reported."""
    deadline, shown = monotonic() + hours * 3600, b""
    command = [sys.executable, "-P", "-m", "webmill", *arguments]
    with log.open("ab") as file:
        run = subprocess.Popen(command, stdout=file, stderr=file, preexec_fn=_hear_interrupts)
    try:
        while not _ends_within(run, S3_POLL_SECONDS if folder.is_remote else POLL_SECONDS):
            if monotonic() > deadline:
                raise WebmillError(f"the run reached its limit of {hours:g} h: raise submit.hours")
            is_stopped = False
            with suppress(WebmillError, OSError):  # a run outlasts an outage of its log
                is_stopped = STOP in folder.names("")
                if (output := log.read_bytes()) != shown:
                    folder.replace(OUTPUT, output)
                    shown = output
            if is_stopped:
                raise WebmillError("the run was stopped")
    finally:
        run.send_signal(signal.SIGINT)
        if not _ends_within(run, GRACE_SECONDS):
            run.kill()
    if run.returncode < 0:
        raise WebmillError(
            f"the driver was killed by {signal.Signals(-run.returncode).name}: if it lacked "
            "memory, raise spark.driver.memoryOverhead in spark.conf"
        )
    return run.returncode


def _hear_interrupts() -> None:
    """A process started in the background inherits deafness to SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _ends_within(run: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        run.wait(seconds)
    return run.returncode is not None


def _variables_of(secret: str) -> dict[str, str]:
    with s3.explained(f"the secret {secret}"):
        stored = s3.client("secretsmanager").get_secret_value(SecretId=secret)
    try:
        return {name: str(value) for name, value in json.loads(stored["SecretString"]).items()}
    except (KeyError, ValueError, AttributeError):
        raise WebmillError(f"the secret {secret} must be a JSON object of variables") from None
