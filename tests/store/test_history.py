"""history, rollback and gc."""

import json
import shutil

import pytest

import webmill
from tests.store.estate import derived, files_of, parts_of
from tests.support import cli, found
from webmill import add_source, forget, gc, history, list_sources, remove_source, rollback, verify

COMMANDS = {
    "history": history,
    "rollback": lambda store: rollback(None, store),
    "gc": gc,
    "verify": verify,
    "repair": lambda store: verify(store, repair=True),
    "forget": lambda store: forget("*", store),
    "list": list_sources,
    "add": lambda store: add_source(store.parent, store),
    "remove": lambda store: remove_source(store.parent, store),
}


def test_history_counts_each_nights_changes(store):
    lines = cli("history", "-s", store, "--json").stdout.splitlines()
    keys = ("snapshot", "pages", "added", "changed", "removed", "action")
    assert [tuple(map(json.loads(line).get, keys)) for line in lines] == [
        (3, 22, 1, 1, 1, "run"),
        (2, 22, 1, 1, 1, "run"),
        (1, 22, 22, 0, 0, "run"),
    ]


def test_rollbacks_go_back_step_by_step_and_the_next_run_forward(estate, store):
    latest = derived(store)
    with estate.unvisited():
        for number, night in ((4, 2), (5, 1)):
            entry = rollback(store=store)
            assert (entry.snapshot, entry.action) == (number, f"rollback to {night}")
            assert len(found(webmill.open(store), f"night{night}")) == 2
    assert webmill.open(store).table("changes").to_pylist() == [
        {"id": estate.site.url("/1"), "change": "changed"},
        {"id": "news-1.txt", "change": "added"},
        {"id": "news-2.txt", "change": "removed"},
    ]
    assert [link.resolve() for link in sorted(store.glob("current/pages/*"))] == parts_of(
        store, "pages"
    )
    with pytest.raises(webmill.WebmillError, match="no snapshot before 1"):
        rollback(store=store)
    webmill.run(store=store)
    assert derived(store) == latest


def test_a_rollback_is_undone_by_another(store):
    latest = derived(store)
    assert "pause any schedule" in cli("rollback", 1, "-s", store).stderr
    rollback(3, store)
    assert derived(store) == latest
    with pytest.raises(webmill.UsageError, match="keeps 1, 2, 3, 4, 5"):
        rollback(9, store)


def test_a_rollback_leaves_damage_behind_and_never_goes_to_it(store):
    for part in parts_of(store, "origins")[-1:]:
        part.unlink()
    assert rollback(store=store).pages == 22
    with pytest.raises(webmill.WebmillError, match="snapshot 3 needs data/origins"):
        rollback(3, store)


def test_gc_deletes_what_its_dry_run_lists_and_no_file_of_a_user(store):
    theirs = ["data/pages/mine.parquet", "data/plan.draft", "snapshots/a.txt", "runs/mine/log"]
    theirs += ["views/2024/a.txt", "current/pages/notes.txt"]
    for name in theirs:
        (store / name).parent.mkdir(exist_ok=True)
        (store / name).write_text("mine")
    theirs, latest = [(store / name).resolve() for name in theirs], derived(store)
    before = files_of(store)
    listed = cli("gc", "-s", store, "--keep", 1, "--dry-run").stdout.split()
    assert files_of(store) == before
    assert gc(store).files == {}
    assert gc(store, keep=1).snapshots == [1, 2]
    manifests = {"snapshots/000001.json", "snapshots/000002.json"}
    assert set(before) - set(files_of(store)) == {*listed, *manifests} != manifests
    assert (verify(store).damage, derived(store)) == ([], latest)
    webmill.run(store=store)
    assert all(path.exists() for path in theirs)


def test_nights_do_not_grow_the_store(estate, store):
    counts = []
    for night in (4, 3, 4, 3, 4):
        estate.run(store, night, **{"store.keep": 2})
        counts.append(len(list(store.rglob("*"))))
    assert counts[2] == counts[4]
    assert [entry.snapshot for entry in history(store)] == [8, 7]


def test_a_rollback_does_not_bring_back_a_shorter_history(estate, store):
    estate.run(store, **{"store.keep": 1})
    estate.run(store, **{"store.keep": 9})
    rollback(store=store)
    assert [entry.snapshot for entry in history(store)] == [6, 5, 4]


def test_a_copy_without_links_or_hidden_files_is_still_a_store(store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    webmill.run(store=copy)
    assert (copy / "current").is_symlink()
    assert (verify(copy).damage, len(list(copy.glob("views/*")))) == ([], 1)


@pytest.mark.parametrize("command", COMMANDS)
def test_what_is_no_store_is_left_alone(tmp_path, command):
    (tmp_path / "snapshots").mkdir()
    (tmp_path / "snapshots" / "000001.json").write_text("[]")
    for place in (tmp_path, tmp_path / "snapshots" / "000001.json", tmp_path / "missing"):
        with pytest.raises(webmill.WebmillError, match="there is no store"):
            COMMANDS[command](place)
    assert files_of(tmp_path) == {"snapshots/000001.json": b"[]"}
    assert len(list(tmp_path.iterdir())) == 1


def test_a_newer_format_is_refused_and_left_alone(store):
    manifest = store / "snapshots" / "000003.json"
    manifest.write_text(json.dumps({"format": 2, "layout": "unknown"}))
    before = files_of(store)
    for command in (*COMMANDS.values(), webmill.open, lambda store: webmill.run(store=store)):
        with pytest.raises(webmill.WebmillError, match=r"format 2.*upgrade webmill"):
            command(store)
    assert files_of(store) == before
