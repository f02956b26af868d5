"""The server moves to each new snapshot, and no request fails on the way."""

import shutil
import signal
import threading
import time
import weakref

import pytest

import webmill
from benchmarks.serving import load_of, start_wrk
from tests.web.support import BEARER, app_of, program, running
from webmill.web import live


@pytest.fixture(autouse=True)
def _poll_often(monkeypatch):
    monkeypatch.setattr(live, "POLL_SECONDS", 0.02)


def wait_until_found(client, word):
    for _ in range(3000):
        if client.get("/api/search", params={"q": word}).json()["total"]:
            return
        time.sleep(0.02)
    pytest.fail(f"{word} was never found")


def test_wrk_sees_no_failure_across_a_reindex_and_a_gc(notes, tmp_path):
    program("wrk")
    store, queries = notes("amber stone"), [f"stone {n}" for n in range(20_000)]
    with running(app_of(store, preload=False)) as client:
        wrk = start_wrk(str(client.base_url), queries, 600, tmp_path)
        try:
            wait_until_found(client, "amber")
            notes("cobalt stone")
            webmill.gc(store, keep=1)
            wait_until_found(client, "cobalt")
        finally:
            wrk.send_signal(signal.SIGINT)
        load = load_of(wrk)
        assert client.get("/api/search?q=amber").json()["total"] == 0
    assert (load.failures, load.requests > 64) == (0, True)


def test_the_old_snapshot_is_let_go(notes, monkeypatch):
    monkeypatch.setattr(live, "RELEASE_SECONDS", 1)
    app, is_freed = app_of(notes("amber", only=["index", "ranks"])), threading.Event()
    with running(app) as client:
        weakref.finalize(app.state.live.collection._view, is_freed.set)
        wait_until_found(client, "amber")
        notes("cobalt")
        wait_until_found(client, "cobalt")
        assert is_freed.wait(30)


def test_it_outlasts_a_damaged_manifest_and_a_store_that_is_built_anew(notes):
    store = notes("amber")
    app = app_of(store)
    with running(app) as client:
        (store / "snapshots" / "000002.json").write_text("{")
        with pytest.raises(webmill.WebmillError, match="damaged"):
            app.state.live.refresh()
        wait_until_found(client, "amber")
        shutil.rmtree(store)
        notes("cobalt")
        wait_until_found(client, "cobalt")


def test_a_private_snapshot_is_withheld_even_if_a_gc_forces_the_move(notes, monkeypatch):
    monkeypatch.setattr(live, "POLL_SECONDS", 3600)
    store = notes("amber")
    with running(app_of(store)) as client:
        notes("wages", settings={"store.private": True})
        webmill.gc(store, keep=1)
        answer = client.get("/api/page?id=note.txt")
        assert (answer.status_code, "wages" in answer.text) == (401, False)
        assert client.get("/api/page?id=note.txt", headers=BEARER).json()["main_text"] == "wages"


def test_damage_is_told_in_full_only_to_the_operator(notes):
    store = notes("amber")
    with running(app_of(store)) as client:
        shutil.rmtree(store / "data" / "pages")
        answer = client.get("/api/page?id=note.txt")
        assert (answer.status_code, str(store) in answer.text) == (503, False)
        assert "verify --repair" in client.get("/api/page?id=note.txt", headers=BEARER).text
