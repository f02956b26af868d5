"""The Spark runner when it starts Spark itself, or spark-submit has."""

import ast
import os
import socket
import subprocess
import sys

import psutil
import pytest

from tests.engine.runners.standalone import HOME, QUICK_START, Standalone
from tests.engine.runners.support import needs_java, probe, rows_of, write_job
from webmill import UsageError, WebmillError


def test_missing_java_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(WebmillError, match=r"\ASpark needs Java, .* on PATH: install Java 17.*\Z"):
        probe(tmp_path, "said = 1", runner="spark")


@needs_java
def test_an_unreachable_master_is_one_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(WebmillError, match=rf"\Ano Spark master answers at {master}: .*\Z"):
            probe(tmp_path, "said = 1", runner="spark", settings={"spark.master": master})


@needs_java
@pytest.mark.parametrize("settings", [{"master": "spark://127.0.0.1"}, {"conf": ["spark.x"]}])
def test_malformed_settings_are_wrong_usage(settings, tmp_path):
    with pytest.raises(UsageError, match=r"spark\.(master|conf) "):
        probe(tmp_path, "said = 1", runner="spark", settings={"spark": settings})


@needs_java
def test_a_master_without_workers_is_given_up_on(tmp_path):
    cluster = Standalone(tmp_path)
    try:
        cluster.start(workers=())
        settings = {"spark.master": cluster.url, "spark.wait": 0.5}
        with pytest.raises(WebmillError, match=r"\Aspark://\S+ ran no task for 0.5 s: .*\Z"):
            probe(tmp_path, "said = 1", runner="spark", settings=settings)
    finally:
        cluster.stop()


@needs_java
def test_a_local_spark_is_silent_listens_on_loopback_and_ends(tmp_path, monkeypatch, capfd):
    monkeypatch.delenv("SPARK_LOCAL_IP", raising=False)
    body = """
        import psutil
        [java] = [one for one in psutil.Process().parents() if one.name() == "java"]
        said = java.pid, {one.laddr.ip for one in java.net_connections() if one.status == "LISTEN"}
    """
    java, addresses = ast.literal_eval(probe(tmp_path, body, runner="spark"))
    assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}
    assert not psutil.pid_exists(java)
    assert capfd.readouterr() == ("", "")


@needs_java
def test_what_spark_submit_set_is_kept_except_speculation(tmp_path):
    job = write_job(tmp_path, "said = os.environ['COLOUR']")
    (tmp_path / "given.txt").write_text("x\n")
    (tmp_path / "driver.py").write_text(
        "import pyspark, webmill\n"
        "from webmill.engine.report import Watcher\n"
        "class Showing(Watcher):\n"
        "    def finished(self, report):\n"
        "        conf = pyspark.SparkContext.getOrCreate().getConf()\n"
        "        print(*map(conf.get, ['spark.master', 'spark.app.name', 'spark.speculation']))\n"
        f"webmill.job('{job}', dict(given='given.txt'), 'out', runner='spark', watcher=Showing())\n"
    )
    conf = ["spark.speculation=true", "spark.executorEnv.COLOUR=teal"]
    command = [HOME / "bin/spark-submit", "--master=local[3]", "--name=nightly"]
    command += [f"--driver-java-options={QUICK_START}", *(f"--conf={one}" for one in conf)]
    environment = os.environ | {"SPARK_HOME": str(HOME), "PYSPARK_PYTHON": sys.executable}
    done = subprocess.run(
        [*command, "driver.py"], cwd=tmp_path, env=environment, capture_output=True, check=False
    )
    assert b"local[3] nightly false" in done.stdout.splitlines(), done
    assert rows_of(tmp_path / "out/said") == [{"said": "teal"}]
