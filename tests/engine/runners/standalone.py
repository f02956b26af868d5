"""A real standalone Spark cluster on the loopback interface."""

import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyspark

from webmill.engine.runners.settings import SparkSettings

HOME = Path(pyspark.__file__).parent
QUICK_START = "-XX:TieredStopAtLevel=1"
START_SECONDS = 120


class Standalone:
    """A master and two workers of one core. They know nothing of the tests' environment."""

    def __init__(self, folder):
        self.folder, self._started = folder, []
        self.url = None

    def start(self, workers=("first", "second")):
        self._launch("master.Master", "master")
        self.url = self._await("master", r"Starting Spark master at (\S+)")
        size = ("--cores", "1", "--memory", "1g")
        self.workers = [
            self._launch("worker.Worker", name, *size, "-d", self.folder / name, self.url)
            for name in workers
        ]
        for name in workers:
            self._await(name, "(Successfully registered)")

    def settings(self):
        quick = [
            f"spark.executor.extraJavaOptions={QUICK_START}",
            f"spark.driver.extraJavaOptions={QUICK_START}",
            "spark.python.unix.domain.socket.enabled=true",
        ]
        return SparkSettings(master=self.url, conf=quick)

    def remember_descendants(self, process):
        """They would be lost from sight when their parents die."""
        found = process.children(recursive=True)
        self._started += found
        return found

    def stop(self):
        for process in list(self._started):
            with suppress(psutil.NoSuchProcess):
                self.remember_descendants(process)
        for process in self._started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for process in self._started:
            if isinstance(process, psutil.Popen):
                process.wait()

    def _launch(self, main, name, *arguments):
        (self.folder / "tmp").mkdir(exist_ok=True)
        environment = {name: os.environ[name] for name in ("JAVA_HOME",) if name in os.environ} | {
            "PATH": os.environ["PATH"],
            "TMPDIR": str(self.folder / "tmp"),
            "SPARK_HOME": str(HOME),
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(self.folder / "tmp"),
            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_START} -Dspark.master.rest.enabled=false",
        }
        command = [HOME / "bin/spark-class", f"org.apache.spark.deploy.{main}"]
        command += ["--host", "127.0.0.1", "--port", "0", "--webui-port", "0", *arguments]
        with (self.folder / f"{name}.log").open("w") as log:
            process = psutil.Popen(command, env=environment, stdout=log, stderr=subprocess.STDOUT)
        self._started.append(process)
        return process

    def _await(self, name, pattern):
        log, give_up = self.folder / f"{name}.log", time.monotonic() + START_SECONDS
        while not (found := re.search(pattern, log.read_text())):
            assert time.monotonic() < give_up, log.read_text()
            time.sleep(0.05)
        return found[1]
