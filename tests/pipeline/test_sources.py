"""Telling sources apart. Nothing here fetches: the URLs are only classified."""

import pytest

import webmill
from tests.sources.support import saved, write
from tests.support import cli
from webmill.api.conf_file import read_conf
from webmill.errors import UsageError, WebmillError
from webmill.pipeline.sources import add_sources, put_sources


class Recorder(dict):
    def put(self, table, rows):
        self.setdefault(table.name, []).extend(next(iter(rows.values())))


def uses(sources):
    put_sources(recorded := Recorder(), sources)
    return recorded["seeds"], recorded.get("sources", [])


@pytest.mark.parametrize(
    "name", ["a.warc.gz", "A.WARC", "a.wet.gz", "a.arc", "warc.paths.gz", "a.parquet?download=1"]
)
def test_the_url_of_a_collection_is_read(name):
    url = f"https://site.test/{name}"
    assert uses(add_sources([], [url])) == ([], [url])


@pytest.mark.parametrize(
    "url", ["https://site.test/?f=a.warc", "https://a.warc/", "https://a.test/b.txt"]
)
def test_any_other_url_is_crawled(url):
    assert uses(add_sources([], [url])) == ([url], [])


def test_a_list_may_hold_both(tmp_path):
    path = saved(tmp_path, "list.txt", "https://site.test/\nhttps://site.test/a.warc.gz\n")
    assert uses(add_sources([], [path])) == (["https://site.test/"], [str(path)])


def test_an_edit_cannot_turn_a_page_into_a_crawl(tmp_path):
    sources = add_sources([], [path := saved(tmp_path, "notes.txt", "words")])
    path.write_text("https://site.test/\n")
    with pytest.raises(WebmillError, match="is now a list of URLs"):
        uses(sources)


def test_later_sources_get_prefixes_that_clash_with_nothing(tmp_path):
    write(tmp_path, dict.fromkeys(["a/docs/x.txt", "b/docs/x.txt", "c/docs/x.txt"], "x"))
    given = [
        "https://site.test/",
        *(tmp_path / p for p in ("a/*", "b/docs", "c/docs/*.txt", "a/*")),
    ]
    assert [source.prefix for source in add_sources([], given)] == [None, "", "docs-2/", "docs-3/"]


def test_a_source_can_be_added_when_the_first_has_been_removed(tmp_path):
    write(tmp_path, dict.fromkeys(["a/x.txt", "b/x.txt", "c/x.txt"], "x"))
    _, second = add_sources([], [tmp_path / "a", tmp_path / "b"])
    assert [source.prefix for source in add_sources([second], [tmp_path / "c"])] == ["b/", "c/"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("site.test/docs", "for a site, write https://site.test/docs"),
        ("ftp://site.test/a.warc", "not an http or https URL"),
        ("https://site.test/a.warc?X-Amz-Signature=hush", "given with a key"),
    ],
)
def test_wrong_sources(source, message):
    with pytest.raises(WebmillError, match=message) as raised:
        add_sources([], [source])
    assert "hush" not in str(raised.value)


def test_a_missing_source_is_one_line_and_leaves_the_store(tmp_path):
    webmill.run(saved(tmp_path, "a.txt", "words"), store := tmp_path / "store", only="pages")
    before = sorted(store.rglob("*"))
    done = cli("run", tmp_path / "gone", "-s", store)
    assert (done.returncode, done.stderr) == (
        1,
        f"error: there is no file or folder {tmp_path}/gone\n",
    )
    assert sorted(store.rglob("*")) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_windows_saves_them(tmp_path, encoding):
    text = 'sources = ["café", "s3://bucket/x"]\r\n[read]\r\npaths_root = "cc"\r\n'
    assert read_conf(saved(tmp_path, "a.toml", text.encode(encoding))) == (
        [str(tmp_path / "café"), "s3://bucket/x"],
        {"read.paths_root": str(tmp_path / "cc")},
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('sources = "C:\\docs"', "single quotes"),
        ("a = \u201cb\u201d", "curled"),
        ("sources = [1]", "paths"),
    ],
)
def test_wrong_settings_files(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read_conf(saved(tmp_path, "a.toml", text))


def test_a_name_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (draft := tmp_path / "~draft.txt").write_text("oats")
    assert [source.location for source in add_sources([], [draft.name])] == [str(draft)]
