"""What submit sends is enough: a real spark-submit runs it, on a Python that has no library."""

import os
import platform
import shutil
import subprocess
import venv
from pathlib import Path

import pyspark
import pytest

import webmill
from tests.cluster.support import When, clusters, needs_java
from webmill import submit
from webmill.cluster.libraries import THIS_PYTHON
from webmill.store import s3
from webmill.store.folder import Folder
from webmill.store.snapshot import newest_snapshot

pytestmark = needs_java
LIKE_THIS_MACHINE = {
    "submit.python": THIS_PYTHON,
    "submit.architecture": platform.machine().replace("aarch64", "arm64"),
    "spark.conf": ["spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1"],
}
AWKWARD = 'a "b" \\ {{c}}'
OWN_JOB = """
import sys
import pyarrow as pa
import webmill
from webmill.engine import Job, Step, Table
from webmill.index.tables import PAGES

HOMES = Table("homes", {"path": pa.large_string()})
find = lambda pages, task: {"path": [webmill.__file__, pa.__file__, sys.executable]}
JOB = Job(Step("homes", PAGES.only("id"), [HOMES], map=find), needs=["pages"])
"""


def download(uri, file):
    s3.client().download_file(*s3.split(uri), file)
    return file


def replay(arguments, container, aws):
    """As YARN would: unpack the archives in a container, and start the driver there."""
    program, *words, entry_point = arguments
    options = list(zip(words[::2], words[1::2], strict=True))
    assert options[:2] == [("--master", "yarn"), ("--deploy-mode", "cluster")]
    for archive in dict(options)["--archives"].split(","):
        uri, name = archive.split("#")
        (container / name).mkdir(parents=True)
        bucket, key = s3.split(uri)
        packed = s3.client().get_object(Bucket=bucket, Key=key)["Body"].read()
        subprocess.run(["tar", "-xz", "-C", container / name], input=packed, check=True)
    venv.create(container / "machine", symlinks=True)
    spark = Path(pyspark.__file__).parent
    path = [container / "machine/bin", Path(shutil.which("java")).parent, os.defpath]
    machine = {"PATH": ":".join(map(str, path)), "SPARK_HOME": spark, "HOME": container}
    properties = [word for option in options if option[0] == "--conf" for word in option]
    command = [spark / "bin" / program, "--master", "local[1]", *properties]
    return subprocess.run(
        [*command, download(entry_point, container / "main.py")],
        cwd=container,
        env=aws | machine | {"SPARK_LOCAL_IP": "127.0.0.1", "TMPDIR": container},
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_step_that_emr_recorded_builds_the_store(bucket, aws, sample_web, tmp_path):
    container, seed, store = tmp_path / "container", sample_web["grains"], f"{bucket}/s"
    (job := tmp_path / "homes.py").write_text(OWN_JOB)
    settings = {"crawl.delay": 0, "crawl.max_pages": 1, "crawl.contact": AWKWARD}

    def play_emr():
        [step] = clusters()[-1].steps
        done = replay(step.args, container, aws)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        step.state = "COMPLETED"

    watcher, settings = When("step RUNNING", play_emr), settings | LIKE_THIS_MACHINE
    try:
        submit(seed, store, to="emr", only=str(job), settings=settings, watcher=watcher)
    finally:
        shutil.rmtree(container, ignore_errors=True)
        Folder(bucket).delete_tree("webmill-submit/libraries")

    assert f"Snapshot 1 is in {store}." in watcher.said
    assert webmill.open(store).table("pages")["id"].to_pylist() == [seed]
    homes = webmill.open(store).table("homes")["path"].to_pylist()
    folders = [Path(home).relative_to(container).parts[0] for home in homes]
    assert folders == ["code", "environment", "machine"]
    assert newest_snapshot(Folder(store)).settings["crawl.contact"] == AWKWARD


def test_a_run_under_spark_submit_is_held_to_its_time_limit(tmp_path):
    (empty := tmp_path / "no pages").mkdir()
    settings = {"submit.staging": str(tmp_path / "a 100% staging"), "submit.hours": 1e-5}
    with pytest.raises(webmill.WebmillError, match=r"reached its limit.*logs are in .*spark\.log"):
        submit(empty, tmp_path / "store", to="local[1]", settings=settings)
    assert not (tmp_path / "store").exists()
