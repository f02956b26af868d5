"""The Spark runner on a standalone cluster. The last test kills one of its workers."""

import ast
import subprocess
import sys
import sysconfig
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

import webmill
from tests.engine.runners.standalone import Standalone
from tests.engine.runners.support import (
    WORD_COUNTS,
    assert_equal_stores,
    count_words,
    needs_java,
    probe,
)
from webmill import WebmillError
from webmill.engine.runners import spark_session

pytestmark = needs_java
PAGES = 30


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Standalone(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture(scope="module")
def session(cluster):
    """One application for most of the tests, since each takes seconds to start."""
    with spark_session.started(cluster.settings(), 1, cluster.folder / "driver.log") as context:
        yield context


def bare_python(folder, with_libraries):
    """An interpreter that lacks webmill, though it may have the libraries that webmill uses."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    if with_libraries:
        [site] = folder.glob("lib/*/site-packages")
        for entry in Path(sysconfig.get_path("purelib")).iterdir():
            if "webmill" not in entry.name:
                (site / entry.name).symlink_to(entry)
    return str(folder / "bin/python")


def test_executors_get_webmill_and_a_registered_job(session, example_name, tmp_path):
    settings = {"spark.python": bare_python(tmp_path / "venv", with_libraries=True)}
    importing = [settings["spark.python"], "-I", "-c", "import webmill"]
    assert subprocess.run(importing, capture_output=True, check=False).returncode
    counts = count_words(example_name, tmp_path, settings, runner="spark")
    assert counts == sorted(WORD_COUNTS.items())
    body = "import webmill_jobs.crawl.rounds as rounds; said = rounds.__file__"
    assert "/webmill-code-" in probe(tmp_path, body, runner="spark", settings=settings)


def test_missing_libraries_stop_the_run_with_their_names(session, tmp_path):
    settings = {"spark.python": bare_python(tmp_path / "venv", with_libraries=False)}
    with pytest.raises(WebmillError, match=r"\A\S+/python on \S+ lacks .*numba.*spark\.python.*\Z"):
        probe(tmp_path, "said = 1", runner="spark", settings=settings)


def test_a_missing_python_stops_the_run(session, tmp_path):
    with pytest.raises(
        WebmillError, match=r"\Aexecutors cannot run /no/python .*spark\.python.*\Z"
    ):
        probe(tmp_path, "said = 1", runner="spark", settings={"spark.python": "/no/python"})


@pytest.mark.parametrize("sends", [False, True])
def test_executors_learn_where_s3_is_and_get_keys_only_if_asked(
    session, sends, tmp_path, monkeypatch
):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hush-hush")
    monkeypatch.setenv("WIKI_TOKEN", "hush-hush")
    names = ["AWS_ENDPOINT_URL", "AWS_SECRET_ACCESS_KEY", "WIKI_TOKEN"]
    settings = {
        "spark.send_credentials": sends,
        "crawl.credentials": ["http://127.0.0.1:9 Authorization WIKI_TOKEN"],
    }
    said = probe(tmp_path, f"said = [*map(os.getenv, {names})]", runner="spark", settings=settings)
    assert ast.literal_eval(said) == ["http://127.0.0.1:9", *["hush-hush" if sends else None] * 2]
    assert "hush-hush" not in str(session.getConf().getAll())


class SlowSite(ThreadingHTTPServer):
    """A page with many links, on a server that notices two requests at once."""

    def __init__(self, address):
        super().__init__((address, 0), SlowPage)
        self.url = f"http://{address}:{self.server_port}/"
        self.seconds, self.on_page = 0, lambda client: None
        self.requests, self.overlaps, self.serving = Counter(), 0, threading.Lock()


class SlowPage(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.overlaps += site.serving.locked()
        with site.serving:
            site.requests[self.path] += 1
            if self.path[1:].isdigit():
                site.on_page(self.client_address)
                time.sleep(site.seconds)
        links = "".join(f'<a href="/{n}">page {n}</a> ' for n in range(PAGES))
        body = links if self.path == "/" else f'<p>Leaf {self.path} <a href="/">home</a>'
        with suppress(ConnectionError):
            self.send_response_only(404 if self.path.endswith((".txt", ".xml")) else 200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def sites():
    with ExitStack() as stack:
        sites = [stack.enter_context(SlowSite(f"127.0.0.{n}")) for n in (1, 2)]
        for site in sites:
            threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(site.shutdown)
        yield sites


def cut_off(cluster, client):
    """Kill the worker and executor behind a connection. Their Python task goes on fetching."""
    for worker in cluster.workers:
        for task in cluster.remember_descendants(worker):
            with suppress(psutil.NoSuchProcess):
                if any(connection.laddr == client for connection in task.net_connections()):
                    task.parent().suspend()  # Spark's daemon, which would end the task
                    for java in (*worker.children(), worker):
                        java.kill()
                    return worker
    return None


def test_a_killed_worker_changes_nothing_and_no_host_is_fetched_twice_at_once(
    cluster, session, sites, tmp_path
):
    seeds, killed = [site.url for site in sites], []
    settings = {
        "crawl": {"delay": 0, "domains_per_bucket": 1, "round_seconds": 3, "timeout": 3},
        "engine.partition_bytes": 8000,
    }
    webmill.run(seeds, tmp_path / "expected", settings=settings)

    def kill_once(client):
        if not killed:
            killed.append(cut_off(cluster, client))
            sites[0].seconds = 0.2
            threading.Timer(3, setattr, (sites[0], "seconds", 0)).start()

    sites[0].on_page = kill_once
    sites[0].requests.clear()
    webmill.run(seeds, tmp_path / "store", settings=settings, runner="spark")

    assert killed[0] in cluster.workers
    assert max(sites[0].requests[f"/{n}"] for n in range(PAGES)) > 1, "no task was repeated"
    assert [site.overlaps for site in sites] == [0, 0]
    assert_equal_stores(tmp_path / "store", tmp_path / "expected")
