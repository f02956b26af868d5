import gzip
import json
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.sources.support import members, response, saved, serving_files, write
from tests.sources.test_folders import PNG
from tests.support import build, found
from webmill.engine.report import Watcher

PAGE = "http://site.test/page"


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """One store of a folder, records, and archives on disk and on a web server."""
    root = tmp_path_factory.mktemp("mixed")
    files = {"_notes.txt": "underscore", "no #2 100%.html": "<p>percent", "logo.png": PNG}
    folder = write(root / "in [1],x", files)
    (folder / "again").symlink_to(folder)
    lines = [
        '{"id": 7, "text": "former"}',
        "{broken",
        '{"id": "7", "text": "latter", "year": 1999}',
    ]
    records = saved(root, "r.jsonl", "\n".join(lines))
    newer = members(response(PAGE, "<p>newer", date="2024-01-01T00:00:00.5Z"))
    older = saved(root, "old.warc", response(PAGE, "<p>older", date="2023-01-01T00:00:00Z"))
    with serving_files({"/new.warc.gz": members(response(f"{PAGE}2", "b")) + newer}) as (
        url,
        asked,
    ):
        sources = [folder, records, f"{url}/new.warc.gz", older]
        collection = build(sources, root / "store", only="index")
    return collection, sources, asked


def test_odd_file_names_are_found_once_under_addresses_that_lead_back(mixed):
    for word in ("underscore", "percent"):
        [hit] = mixed[0].search(word)
        assert word in Path(unquote(urlsplit(hit.url).path)).read_text()


def test_the_later_record_wins_and_what_is_left_out_is_told(mixed):
    collection, [folder, records, *_], _ = mixed
    assert (found(collection, "latter"), found(collection, "former")) == (["r.jsonl/7"], [])
    assert collection.sql("select sum(year)::int as y from pages")["y"].to_pylist() == [1999]
    told = set(collection.table("skipped")["item"].to_pylist())
    assert told >= {f"{records}:2", "r.jsonl/7", str(folder / "logo.png")}


def test_the_newest_capture_wins_and_keeps_its_origin(mixed):
    collection, sources, _ = mixed
    assert (found(collection, "newer"), found(collection, "older")) == ([PAGE], [])
    columns = "archive, archive_offset, captured_at"
    assert collection.sql(f"select {columns} from pages where id = '{PAGE}'").to_pylist() == [
        {
            "archive": sources[2],
            "archive_offset": len(members(response(f"{PAGE}2", "b"))),
            "captured_at": datetime(2024, 1, 1, 0, 0, 0, 500_000, UTC),
        }
    ]


def test_the_url_of_an_archive_is_read_and_not_crawled(mixed):
    assert set(mixed[2]) == {"/new.warc.gz"}


def test_one_large_file_is_spread_and_keeps_its_place(tmp_path):
    def lines(text, ids):
        return "".join(json.dumps({"id": n, "text": f"{text} {n}"}) + "\n" for n in ids)

    large = lines("early", range(300)) + lines("late", range(150))
    files = {
        "a.jsonl": lines("before", [0, 299, 300]),
        "b.jsonl.gz": gzip.compress(large.encode(), 0),
        "c.jsonl": lines("after", [1]),
    }
    totals = []

    class Counting(Watcher):
        def progress(self, job, done, total):
            totals.append(total if job == "read" else 0)

    folder, settings = write(tmp_path / "in", files), {"read.task_bytes": 4000}
    pages = build(folder, tmp_path / "s", only="pages", settings=settings, watcher=Counting())
    expected = {str(n): f"{'late' if n < 150 else 'early'} {n}" for n in range(300)}
    expected |= {"1": "after 1", "300": "before 300"}
    assert {row["id"]: row["text"] for row in pages.table("pages").to_pylist()} == expected
    assert max(totals) > 20
