import gzip
import os

import pytest

from tests.sources.support import read, saved, write
from webmill.errors import WebmillError
from webmill.sources.pieces import in_tasks, list_pieces
from webmill.sources.settings import ReadSettings
from webmill.table import STORE_MARKER

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 37>> stream
BT /F 12 Tf 10 100 Td (printed) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
"""


def test_each_kind_of_page(tmp_path):
    files = {
        "a.html": "<p>marked <b>up</b>",
        "b.md": "some *stress*",
        "c.pdf": PDF,
        "d.txt": "<b>quoted</b> café".encode("utf-16"),
        "e.htm.gz": gzip.compress(b"<p>packed"),
        "f.pdf": b"%PDF-1.4 and nothing",
        "g": "<!DOCTYPE html><p>bare",
        "h.html": '<meta name="robots" content="noindex"><p>own',
        "i.xhtml": "<head><title/></head><p>chapter</p>",
    }
    result = read(write(tmp_path, files))
    assert list(result.texts.values()) == [
        "marked up", "some stress", "printed", "<b>quoted</b> café", "packed", "bare", "own",
        "chapter",
    ]  # fmt: skip
    assert [item for item, _, _ in result.skipped] == [str(tmp_path / "f.pdf")]


def test_a_program_is_indexed_without_its_binaries_and_secrets(tmp_path):
    code = {f"src/{n}.js": "let x" for n in range(6)} | {"Makefile": "all:", "index.html": "<p>hi"}
    code["pem.py"] = 'START = "-----BEGIN PRIVATE KEY-----"'
    code |= {f"test/{n}.js": "let z" for n in range(3)}
    others = {
        "a.out": b"\x7fELF\0",
        ".env": "KEY=1",
        "deploy_key": "-----BEGIN OPENSSH PRIVATE KEY-----\n",
        "server.pem": f"Bag Attributes\n-----BEGIN PRIVATE KEY-----\n{'MIIE' * 16}\n",
        "account.json": f'{{"key": "-----BEGIN PRIVATE KEY-----\\n{"MIIE" * 16}"}}',
        "icon.xpm": "/* XPM */ static char *icon[] = {};",
        "node_modules/x/y.js": "let y",
        "times.csv": "when,seconds\n1,2\n",
        f"store/{STORE_MARKER}": "",
        "store/snapshots/1.json": "{}",
    }
    result = read(write(tmp_path, code | others))
    assert result.ids == sorted(code)
    assert sorted(result.reasons) == [
        "hidden", "matches read.exclude", *["not HTML or text"] * 2, *["private key"] * 3,
        "unreadable file",
    ]  # fmt: skip


def test_the_assets_and_downloads_of_a_site_are_no_pages(tmp_path):
    files = {"index.html": "<p>a", "s.css": "p{}", "d.csv": "id,text\n1,b", "LICENSE": "free"}
    assert read(write(tmp_path, files)).ids == ["LICENSE", "index.html"]
    assert read(tmp_path, include="*.css").ids == ["s.css"]


def test_include_exclude_and_globs(tmp_path):
    folder = write(
        tmp_path / "in [1]", dict.fromkeys(["a.txt", "b.md", "x/a.txt", "x/y/a.txt"], "w")
    )
    assert read(folder, include=["*.txt"], exclude=["y"]).ids == ["a.txt", "x/a.txt"]
    assert read(folder, exclude=["/a.txt", "x/y"]).ids == ["b.md", "x/a.txt"]
    assert read(folder / "**/*.txt").ids == ["a.txt", "x/a.txt", "x/y/a.txt"]
    assert read(folder / "x*").ids == ["x/a.txt", "x/y/a.txt"]
    with pytest.raises(WebmillError, match="there is no file or folder"):
        read(folder / "*.pdf")


def test_links_and_odd_entries_neither_escape_nor_hang(tmp_path):
    folder = write(tmp_path / "in", {"a.txt": "a", os.fsdecode(b"caf\xe9.txt"): "b", "p.png": PNG})
    (folder / "outside.txt").symlink_to(saved(tmp_path, "private.txt", "secret"))
    (folder / "loop").symlink_to("loop")
    (folder / "self").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    result = read(folder)
    assert result.texts == {"a.txt": "a", "caf\\xe9.txt": "b"}
    assert len(result.skipped) == 5


def test_links_lead_to_ids_or_to_published_urls(tmp_path):
    write(tmp_path, {"d/a.html": '<a href="../b%20c.html#top">b</a> <a href="/d/">front</a>'})
    [row] = read(tmp_path, "two/").rows
    assert [link["target"] for link in row["links"]] == ["two/b c.html", "two/d/index.html"]
    [row] = read(tmp_path, base_url="https://site.test/docs").rows
    assert row["url"] == "https://site.test/docs/d/a.html"
    assert row["links"][0]["target"] == "https://site.test/docs/b%20c.html"


def test_files_past_the_limit_or_damaged_are_skipped(tmp_path):
    packed = gzip.compress(b"x" * 10_000)
    files = {"a.txt": "x" * 101, "b.txt.gz": packed, "c.html.gz": packed[:12], "d.txt": "x" * 100}
    result = read(write(tmp_path, files), max_bytes=100)
    assert result.ids == ["d.txt"]
    assert result.reasons == [*["larger than read.max_bytes"] * 2, "unreadable file"]


def test_a_beir_folder_gives_its_corpus_alone(tmp_path):
    files = {
        "corpus.jsonl": '{"_id": "d1", "title": "T", "text": "body", "metadata": {}}\n',
        "queries.jsonl": '{"_id": "q1", "text": "question"}\n',
        "qrels/test.tsv": "query-id\tcorpus-id\tscore\nq1\td1\t1\n",
    }
    assert read(write(tmp_path, files)).texts == {"d1": "body"}


def test_a_bulky_piece_stands_alone(tmp_path):
    write(tmp_path, {"a": "x" * 60, "b": "x" * 60, "c": "x", "d": "x" * 900, "e": "x"})
    settings = ReadSettings(task_bytes=100)
    tasks = list(in_tasks(list_pieces(str(tmp_path), "", 0, "", settings, pytest.fail), settings))
    assert ["".join(piece.name for piece in task) for task in tasks] == ["ab", "c", "d", "e"]
    assert [task[0].is_bulky for task in tasks] == [False, False, True, False]
