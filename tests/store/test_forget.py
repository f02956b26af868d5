"""forget leaves nothing of a page, and removing a source leaves the others as they are."""

import io
import json
import signal
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import webmill
from tests.aws import aws, new_bucket  # noqa: F401
from tests.site import Site, page
from tests.store.estate import SETTINGS, derived, files_of
from tests.support import ROOT, cli, found
from webmill import add_source, forget, gc, history, list_sources, remove_source, rollback, verify
from webmill.store.folder import Folder

PATTERNS = ["*/private/*", "diar*.txt"]
SECRETS = {"xylophon", "zeppelin", "quagga", "marzipan", "quokka", "diary.txt"}


def secrets_in(store):
    """Parquet is compressed, so its files are searched as values too."""
    texts = []
    for name, content in files_of(store).items():
        texts.append(content.decode("latin-1"))
        if name.endswith(".parquet"):
            texts.append(repr(pq.read_table(io.BytesIO(content)).to_pylist()))
    return {secret for secret in SECRETS if any(secret in text for text in texts)}


def test_forgotten_pages_leave_every_file_and_stay_out(estate, store, tmp_path):
    assert secrets_in(store) == SECRETS
    with estate.unvisited():
        forgotten = forget(PATTERNS, store)
    assert forgotten.pages == ["diary.txt", estate.site.url("/private/plan")]
    assert (secrets_in(store), verify(store).damage) == (set(), [])
    assert [(entry.pages, entry.added) for entry in history(store)] == [
        (20, n) for n in (0, 1, 1, 20)
    ]

    estate.run(tmp_path / "fresh", **{"pages.forget": PATTERNS})
    assert derived(store) == derived(tmp_path / "fresh")
    rollback(1, store)
    assert len(found(webmill.open(store), "night1")) == 2
    assert secrets_in(store) == set()
    webmill.run(store=store)
    assert secrets_in(store) <= {"quagga"}  # the crawl passes through, and lists the URLs it meets
    assert derived(store) == derived(tmp_path / "fresh")


def test_a_page_that_only_an_older_snapshot_holds_is_purged(store):
    done = cli("forget", "news-1.txt", "-s", store)
    assert (done.returncode, done.stdout) == (0, "news-1.txt\n")
    assert cli("forget", "-s", store).stdout == "news-1.txt\n"
    assert rollback(1, store).pages == 21


def test_a_dry_run_and_a_pattern_without_a_match_change_nothing(store):
    before = files_of(store)
    assert forget("1*", store, dry_run=True).pages == ["1.txt", "10.txt", "11.txt"]
    with pytest.raises(webmill.WebmillError, match="no page matches 'diary'"):
        forget(["1.txt", "diary"], store)
    assert files_of(store) == before


def test_most_of_a_source_can_be_forgotten(store):
    forget("*.txt", store)
    webmill.run(store=store)
    assert history(store)[0].pages == 8


def test_a_killed_forget_is_not_undone_by_a_rollback_and_is_finished_by_the_next(store):
    script = [sys.executable, "-P", ROOT / "tests/store/doomed.py", store]
    killed = subprocess.run([*script, "rewrite", "1", "0", "9", *PATTERNS], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert ([entry.pages for entry in history(store)], verify(store).damage) == (
        [20, 22, 22, 22],
        [],
    )
    assert rollback(2, store).pages == 20
    forget(PATTERNS, store)
    assert secrets_in(store) == set()


def test_removing_a_source_keeps_the_others_ids_and_looks_at_none(estate, store, tmp_path):
    (more := tmp_path / "more").mkdir()
    for number in range(10):
        (more / f"{number}.txt").write_text(f"cobalt {number}")
    add_source(more, store)
    listed = map(json.loads, cli("sources", "-s", store, "--json").stdout.splitlines())
    assert [source["prefix"] for source in listed] == [None, "", "more/"]
    more.rename(tmp_path / "unmounted")
    with estate.unvisited():
        assert remove_source(estate.notes, store).removed == 14
    assert found(webmill.open(store), "cobalt") == [f"more/{number}.txt" for number in range(10)]
    with pytest.raises(webmill.TroubleError, match="more"):  # the guard still holds for the rest
        webmill.run(store=store)
    assert cli("sources", "remove", more, "-s", store).returncode == 0
    assert history(store)[0].pages == 8
    with pytest.raises(webmill.UsageError, match="needs a source"):
        remove_source(estate.site.root, store)
    with pytest.raises(webmill.UsageError, match="unknown source"):
        remove_source(more, store)


def test_removing_a_site_equals_never_having_had_it(estate, store, tmp_path):
    with Site({"/": page("cobalt", estate.site.url("/0"))}) as other:
        add_source(other.url(), store)
        webmill.run([estate.notes, other.url()], tmp_path / "fresh", settings=SETTINGS)
    remove_source(estate.site.url(), store)
    assert derived(store) == derived(tmp_path / "fresh")
    assert estate.site.url("/1") not in webmill.open(store).table("responses")["url"].to_pylist()
    remove_source(other.url(), store)
    assert (history(store)[0].pages, len(list_sources(store))) == (14, 1)


@pytest.mark.usefixtures("aws")
def test_upkeep_on_s3(estate, tmp_path):
    for night in (1, 2):
        estate.set_night(night)
        webmill.run(estate.notes, tmp_path / "store", only="pages")
    remote = Folder(store := f"{new_bucket()}/store")
    for name, content in files_of(tmp_path / "store").items():
        remote.replace(name, content)
    remote.delete(*remote.sizes("data/links"))
    assert [damage.table for damage in verify(store).damage] == ["links"]
    assert verify(store, repair=True).losses == []
    rollback(1, store)
    assert gc(store, keep=2).snapshots == [1, 2]
    forget("diar*.txt", store)
    assert (secrets_in(store), verify(store).damage) == (set(), [])
    assert [(entry.snapshot, entry.pages) for entry in history(store)] == [
        (5, 13),
        (4, 13),
        (3, 13),
    ]
    assert "news-1.txt" in webmill.open(store).table("pages")["id"].to_pylist()
