"""Send a run to a Spark master or to YARN. Its driver runs on this machine."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from webmill.cluster.launch import GRACE_SECONDS, STOP
from webmill.cluster.target import MEMORY, State, Target
from webmill.errors import WebmillError


class SparkSubmit(Target):
    poll_seconds = 0.5
    _process: "subprocess.Popen[bytes] | None" = None

    @property
    def size(self) -> str:
        limit = "" if self.submit.is_local else f", {self.submit.workers} tasks at once"
        return f"{self.submit.to}{limit}"

    @property
    def logs(self) -> str:
        return self.bundle.folder.path("spark.log")

    @property
    def how_to_stop(self) -> str:
        return shlex.join(["touch", self.bundle.folder.path(STOP)])

    def describe(self) -> str:
        return f"{shlex.join(self._command())}\n"

    def check(self, crawls: bool) -> None:
        if not _program():
            raise WebmillError(
                "there is no spark-submit: set SPARK_HOME, or in the webmill folder, "
                'pip install ".[spark]"'
            )
        if find_spec("pyspark"):  # else the cluster's own spark-submit finds its own Java
            from webmill.engine.runners.spark_session import check_reachable

            check_reachable(self.spark.model_copy(update={"master": self.submit.to}))

    def start(self) -> None:
        # pip's spark-submit asks this Python where Spark is.
        environment = os.environ | {"PYSPARK_DRIVER_PYTHON": sys.executable}
        with Path(self.logs).open("ab") as log:
            self._process = subprocess.Popen(
                self._command(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,  # Ctrl-C reaches us alone, and we stop the run in order
            )
        self.id = f"process {self._process.pid}"

    def state(self) -> State:
        if not self._process or self._process.poll() is None:
            return State("running")
        lines = Path(self.logs).read_text(errors="replace").splitlines()
        faults = [line for line in lines if "Exception" in line or "error" in line.lower()]
        return State("ended", True, (faults or lines or [""])[0].strip())

    def stop(self) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE_SECONDS)  # the run has been asked to stop
            if self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait()

    def _command(self) -> list[str]:
        own = self._shipped_python | {"spark.pyspark.driver.python": sys.executable}
        if self.submit.to == "yarn":
            own |= MEMORY | self._fixed_executors
        elif str(self.submit.to).startswith("spark://"):
            own |= {"spark.cores.max": str(self.submit.workers)}
        place = ["--master", str(self.submit.to), "--deploy-mode", "client"]
        return [_program() or "spark-submit", *place, *self._options(own), self.bundle.entry_point]


def _program() -> str | None:
    """SPARK_HOME's, then the one on PATH, then that of the pyspark which is installed here."""
    home = [f"{os.environ['SPARK_HOME']}/bin"] if os.environ.get("SPARK_HOME") else []
    folders = [*home, os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)]
    return shutil.which("spark-submit", path=os.pathsep.join(folders))
