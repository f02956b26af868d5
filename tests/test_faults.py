"""Whatever breaks a run off, search answers from a whole snapshot, and the next run finishes."""

# ruff: noqa: F811 (fixtures are imported, and then named as arguments)

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
import pytest

import webmill
from tests.store.estate import derived, estate, files_of, three_nights  # noqa: F401
from tests.support import ROOT, cli, found
from webmill import gc, verify

# WEBMILL_KILLS=0:200 tries all the moments.
KILLS = range(*map(int, os.environ.get("WEBMILL_KILLS", "0:4").split(":")))
WAIT_SECONDS = 300


def doomed(store, kind="never", count=0, delay=0, *, by=signal.SIGKILL):
    script = [sys.executable, "-P", ROOT / "tests/store/doomed.py"]
    command = map(str, [*script, store, kind, count, delay, int(by)])
    # The workers share the pipe, so this also waits until none outlives the run.
    return subprocess.run(
        list(command), capture_output=True, text=True, check=False, timeout=WAIT_SECONDS
    )


@pytest.fixture(scope="module")
def full_store(estate, three_nights, tmp_path_factory):
    """It keeps one snapshot, so the next run has parts to delete too."""
    store = shutil.copytree(three_nights, tmp_path_factory.mktemp("full") / "store", symlinks=True)
    estate.run(store, 3, **{"store.keep": 1})
    return store


@pytest.fixture
def store(estate, full_store, unbroken, tmp_path):
    """Night 3 is in the store, and night 4 in its sources."""
    estate.set_night(4)
    return shutil.copytree(full_store, tmp_path / "store", symlinks=True)


@pytest.fixture(scope="module")
def unbroken(estate, full_store, tmp_path_factory):
    """The tables of the fourth night, the events of its run, and its requests."""
    store = shutil.copytree(full_store, tmp_path_factory.mktemp("whole") / "store", symlinks=True)
    estate.set_night(4)
    estate.site.log.clear()
    done = doomed(store)
    assert done.returncode == 0, done.stderr
    return derived(store), json.loads(done.stdout.splitlines()[-1]), Counter(estate.site.paths)


def night_found(collection):
    """The night that search answers from. A mix of two fails."""
    hits = {night: len(found(collection, f"night{night}")) for night in range(3, 9)}
    assert sorted(hits.values()) == [0, 0, 0, 0, 0, 2]
    return max(hits, key=hits.get)


def assert_recovers(store, unbroken):
    assert night_found(webmill.open(store)) in (3, 4)
    assert verify(store).damage == []
    assert all(link.exists() for link in store.glob("current/*/*"))
    assert any(store.glob("current/pages/*"))
    webmill.run(store=store)
    assert derived(store) == unbroken[0]
    assert verify(store).parts == len(list(store.glob("data/*/*")))
    assert [len(list((store / name).iterdir())) for name in ("runs", "snapshots", "views")] == [
        0,
        1,
        1,
    ]


@pytest.mark.parametrize("seed", KILLS)
def test_a_killed_run(estate, store, unbroken, seed):
    chance, kind = random.Random(seed), ["task", "file"][seed % 2]
    count = chance.randint(1, unbroken[1][kind] * 49 // 50)
    delay = chance.choice([0, chance.uniform(0, 0.02)])
    killed = doomed(store, kind, count, delay)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert_recovers(store, unbroken)


@contextmanager
def held_at(site, path, *command):
    """Start a command, and keep it waiting for one page until the block ends."""
    arrived, released, route = threading.Event(), threading.Event(), site.routes[path]

    def hold(visit):
        arrived.set()
        released.wait(WAIT_SECONDS)
        return route

    site.routes[path] = hold
    site.log.clear()
    command = [sys.executable, "-m", "webmill", *map(str, command)]
    process = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert arrived.wait(WAIT_SECONDS)
        process.family = psutil.Process(process.pid).children(recursive=True)
        yield process
    finally:
        site.routes[path] = route
        released.set()
        process.errors = process.communicate(timeout=WAIT_SECONDS)[1]


def test_a_killed_crawl_repeats_no_finished_round(estate, store, unbroken):
    with held_at(estate.site, "/5", "run", "-s", store) as run:
        run.kill()
    estate.site.log.clear()
    assert_recovers(store, unbroken)
    assert "/5" in estate.site.paths
    assert not {"/", "/0", "/1", "/moved"} & set(estate.site.paths)


def test_ctrl_c(estate, store, unbroken):
    with held_at(estate.site, "/5", "run", "-s", store) as run:
        os.killpg(run.pid, signal.SIGINT)
        run.wait(WAIT_SECONDS)
    assert run.returncode == 130
    assert "Traceback" not in run.errors
    assert_recovers(store, unbroken)


def test_a_killed_worker(estate, store, unbroken):
    with held_at(estate.site, "/5", "run", "-s", store) as run:
        for worker in run.family:
            with suppress(psutil.NoSuchProcess):
                if worker.ppid() != run.pid:
                    worker.kill()
    assert run.returncode == 1
    assert run.errors.splitlines()[-1].startswith("error: a worker process died")
    assert_recovers(store, unbroken)


def test_the_second_of_two_writers_is_refused(estate, store, unbroken):
    with held_at(estate.site, "/5", "run", "-s", store) as first:
        before = files_of(store)
        for second in (lambda: webmill.run(store=store), lambda: gc(store)):
            with pytest.raises(webmill.WebmillError, match="another run is writing"):
                second()
        assert files_of(store).items() >= before.items()
        assert verify(store).damage == []
    assert first.returncode == 0
    assert derived(store) == unbroken[0]


@pytest.mark.parametrize("what", ["part", "manifest"])
def test_a_full_disk(store, unbroken, what):
    """A limit on the size of files stands in for it: a write fails, and leaves half a file."""
    manifest = next(store.glob("snapshots/*"))
    limit = manifest.stat().st_size * 3 // 4 if what == "manifest" else 2000
    before = manifest.read_bytes()
    full = cli(
        *("run", "-s", store),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert full.returncode == 1
    assert "File too large" in full.stderr.splitlines()[-1]
    assert "make room" in full.stderr
    assert "Traceback" not in full.stderr
    assert [path.read_bytes() for path in store.glob("snapshots/*")] == [before]
    assert_recovers(store, unbroken)


def test_searches_go_on_across_commits_and_deletions(estate, store):
    early, unread = webmill.open(store), webmill.open(store)
    assert night_found(early) == 3
    answers, ended = [], threading.Event()

    def search():
        while not ended.wait(0.01):
            try:
                hits = webmill.open(store).search("night3 OR night4 OR night5")
                answers.append(sorted(hit.snippet[:6] for hit in hits))
            except Exception as error:
                answers.append(error)

    searcher = threading.Thread(target=search)
    searcher.start()
    try:
        for night in (4, 5):
            estate.run(store, night)
            gc(store)
    finally:
        ended.set()
        searcher.join()
    assert answers
    assert [a for a in answers if a not in [[f"night{n}"] * 2 for n in (3, 4, 5)]] == []
    assert night_found(unread) == 5
    assert len(early.search("night3 OR night5")) == 2
