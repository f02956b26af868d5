"""verify finds any damage, and its repair gives back all that can be had."""

import random
import shutil

import pyarrow.parquet as pq
import pytest

import webmill
from tests.store.estate import derived, parts_of
from tests.support import cli, found
from webmill import gc, history, rollback, verify


def flip(path, chance=random.Random(0)):  # noqa: B008
    content = bytearray(path.read_bytes())
    content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
    path.write_bytes(content)


def repaired(estate, store):
    """What was lost."""
    with estate.unvisited():
        verdict = verify(store, repair=True)
    assert verdict.damage
    assert verify(store).damage == []
    return [(loss.snapshot, loss.what, loss.pages) for loss in verdict.losses]


def test_any_flipped_cut_or_missing_file_is_found(store):
    chance = random.Random(1)
    files = [*chance.sample(sorted(store.glob("data/*/*")), 12), *sorted(store.glob("snapshots/*"))]
    for path in files:
        whole = path.read_bytes()
        harms = [flip, lambda path: path.write_bytes(b""), lambda path: path.unlink()]
        for harm, fault in zip(harms, ("damaged", "damaged", "missing"), strict=True):
            harm(path)
            assert [(store / d.file, d.fault) for d in verify(store).damage] == [(path, fault)]
        path.write_bytes(whole)
    assert verify(store).damage == []


def test_the_command_names_the_file_and_the_remedy(store):
    (part := parts_of(store, "postings")[0]).unlink()
    checked = cli("verify", "-s", store)
    assert (checked.returncode, "--repair" in checked.stderr) == (1, True)
    assert f"{part.name} is missing" in checked.stdout
    assert cli("verify", "-s", store, "--repair").returncode == 0
    assert verify(store).damage == []


def test_derived_tables_are_rebuilt_in_every_snapshot_without_the_sources(estate, store, tmp_path):
    latest, untouched = derived(store), shutil.copytree(store, tmp_path / "copy", symlinks=True)
    for table in ("postings", "links", "ranks", "termsets", "terms", "census"):
        shutil.rmtree(store / "data" / table)
    estate.set_night(4)
    assert repaired(estate, store) == []
    assert derived(store) == latest
    for place in (store, untouched):
        rollback(1, place)
    assert derived(store) == derived(untouched)


@pytest.mark.parametrize("table", ["pages", "outlinks", "addresses", "origins", "segments"])
def test_pages_come_back_from_stored_responses_and_files(estate, store, table):
    gc(store, keep=1)
    latest = derived(store)
    for part in parts_of(store, table):
        flip(part)
    assert repaired(estate, store) == []
    assert derived(store) == latest


@pytest.mark.parametrize("table", ["pages", "origins"])
def test_without_its_folder_only_the_pages_whose_text_is_damaged_are_lost(estate, store, table):
    gc(store, keep=1)
    latest, part = derived(store), parts_of(store, table)[0]
    held = webmill.open(store).table("pages")["id"].to_pylist()
    in_part = pq.read_table(part)["id"].to_pylist()
    gone = [id_ for id_ in in_part if not id_.startswith("http")] if table == "pages" else []
    part.unlink()
    away = estate.notes.rename(estate.notes.with_name("away"))
    try:
        losses = repaired(estate, store)
    finally:
        away.rename(estate.notes)
    assert [pages for _, _, pages in losses] == ([gone] if gone else [])
    assert webmill.open(store).table("pages")["id"].to_pylist() == sorted({*held} - {*gone})
    webmill.run(store=store)
    assert derived(store) == latest


@pytest.mark.parametrize("tables", [["responses"], ["urls"], ["responses", "urls"]])
def test_the_crawls_lost_records_are_reported_and_cost_no_page(estate, store, tables):
    gc(store, keep=1)
    latest, rows = derived(store), webmill.open(store).tables
    for table in tables:
        shutil.rmtree(store / "data" / table)
    losses = repaired(estate, store)
    left = webmill.open(store).tables
    assert losses == [
        (3, f"{rows[name] - left[name]} rows of {name} are lost", []) for name in tables
    ]
    assert derived(store)["pages"] == latest["pages"]
    webmill.run(store=store)
    assert (derived(store), webmill.open(store).tables["responses"]) == (latest, rows["responses"])


def test_a_damaged_newest_manifest_gives_way_to_the_one_before(estate, store):
    manifest = store / "snapshots" / "000003.json"
    manifest.write_text(manifest.read_text().replace('"rows": 1', '"rows": 2', 1))
    with pytest.raises(webmill.WebmillError, match="verify --repair"):
        webmill.run(store=store)
    assert history(store)[0].action == "damaged"
    assert repaired(estate, store) == [(3, "its manifest was damaged, so it is no longer kept", [])]
    assert [entry.snapshot for entry in history(store)] == [4, 2, 1]
    assert len(found(webmill.open(store), "night2")) == 2


def test_a_damaged_older_manifest_stops_no_run(store):
    (store / "snapshots" / "000002.json").write_text("{")
    assert webmill.run(store=store).snapshot == 4


def test_without_any_manifest_nothing_is_deleted(store):
    shutil.rmtree(store / "snapshots")
    parts = sorted(store.glob("data/*/*"))
    assert [damage.fault for damage in verify(store).damage] == ["missing"] * 3
    with pytest.raises(webmill.WebmillError, match="backup"):
        verify(store, repair=True)
    assert sorted(store.glob("data/*/*")) == parts
