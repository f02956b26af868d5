"""Codecs, levels and pruning, from `run` to `search` and `inspect`."""

import json
import sys
from pathlib import Path

import pytest

import webmill
from tests.support import ROOT, build, cli, found
from webmill import plugins
from webmill.errors import UsageError
from webmill.index.codecs.registry import BUILT_IN, FILES_VARIABLE, find_codec

OWN_CODEC = Path(__file__).with_name("own_codec.py")
SITE = ROOT / "sample_data" / "mills"
QUERIES = ["tide mill", "overshot wheel", "the", "fantail"]


def index(store, **chosen):
    return build(SITE, store, only="index", settings={"postings": chosen}, workers=1)


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    index(store := tmp_path_factory.mktemp("usual") / "store")
    return store


def test_a_codec_from_a_file_gives_the_same_hits_and_runs_only_where_it_is_listed(
    usual, tmp_path, monkeypatch
):
    monkeypatch.setenv(FILES_VARIABLE, str(OWN_CODEC))
    own, queries = index(tmp_path / "store", codec="own_codec"), [*QUERIES, '"tide mill"']
    assert own.search_many(queries, 20) == webmill.open(usual).search_many(queries, 20)
    *others, row = own.codecs()
    assert (row["codec"], row["in_use"], row["position_bits"]) == ("own_codec", True, 32)
    assert not any(other["in_use"] for other in others)
    monkeypatch.delenv(FILES_VARIABLE)
    with pytest.raises(UsageError, match=f"unknown codec 'own_codec'.*{FILES_VARIABLE}"):
        webmill.open(tmp_path / "store").search("mill")


def test_a_record_level_index_ranks_words_and_explains_why_not_phrases(usual, tmp_path):
    records = index(tmp_path / "store", level="record", codec="gamma")
    expected = webmill.open(usual).search_many(QUERIES, 20, model="bm25")
    assert records.search_many(QUERIES, 20, model="bm25") == expected
    assert found(records, "tide mill") == found(webmill.open(usual), "tide mill")
    with pytest.raises(UsageError, match=r"postings\.level=word"):
        records.search('"tide mill"')


def test_a_pruned_index_is_smaller_and_never_scores_a_page_higher(usual, tmp_path):
    pruned, whole = index(tmp_path / "store", keep=0.3), webmill.open(usual)
    assert pruned.table("postings").nbytes < whole.table("postings").nbytes
    assert pruned.table("postings")["df"] == whole.table("postings")["df"]
    words = ["water", "stone", "gear", "sail", "fantail", "quern"]
    kept, every = (
        {(hit["query"], hit["id"]): hit["score"] for hit in ranked.to_pylist()}
        for ranked in (each.search_many(words, 100, model="bm25") for each in (pruned, whole))
    )
    assert len(kept) < len(every)
    assert max(score / every[hit] for hit, score in kept.items()) == pytest.approx(1)


def test_terms_are_the_same_from_postings_as_from_the_text(tmp_path):
    whole = build(SITE, tmp_path / "store", only="terms", workers=1)
    tables = {name: whole.table(name) for name in ("terms", "vocabulary")}
    words = {row["term"]: row["word"] for row in tables["vocabulary"].to_pylist()}
    assert (words["water"], words["machineri"]) == ("water", "machinery")
    pruned = build(SITE, tmp_path / "store", only="terms", settings={"postings.keep": 0.3})
    assert {name: pruned.table(name) for name in tables} == tables


def test_a_codec_from_an_installed_package(tmp_path, monkeypatch):
    (package := tmp_path / "plain-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: plain\nVersion: 1\n")
    entries = "[webmill.codecs]\nplain = webmill.index.codecs.vbyte:CODEC\n"
    (package / "entry_points.txt").write_text(entries)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(plugins, "installed", plugins.installed.__wrapped__)
    assert find_codec("plain") is find_codec("vbyte")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CODEC =", "CODE =", "defines no CODEC"),
        (" | data[at + 3] << 24", "", "does not read back .* 4294967295"),
        ("& 0xFF", "& open(i)", "Numba cannot compile the codec mine"),
    ],
)
def test_a_faulty_codec_is_refused(old, new, message):
    with pytest.raises(UsageError, match=message):
        find_codec("mine", OWN_CODEC.read_text().replace(old, new))


def test_a_setting_never_names_a_file_to_run():
    with pytest.raises(UsageError, match=f"set it to own_codec.*{FILES_VARIABLE}="):
        find_codec(str(OWN_CODEC))


def test_inspect_codecs_reports_the_size_that_the_index_has(usual):
    done = cli("inspect", "codecs", "-s", usual, "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert tuple(row["codec"] for row in rows) == BUILT_IN
    postings = webmill.open(usual).table("postings").to_pydict()
    size = sum(
        len(cell) for name in ("documents", "counts", "positions") for cell in postings[name]
    )
    assert rows[0]["bits_per_posting"] == pytest.approx(8 * size / sum(postings["df"]))


def test_inspect_lists_a_tables_files(usual):
    assert webmill.open(usual).files("pages") == list(map(str, usual.glob("data/pages/*.parquet")))
    done = cli("inspect", "codec", "-s", usual)
    assert (done.returncode, "did you mean codecs?" in done.stderr) == (2, True)
