import json
import re

import pytest
from typer.testing import CliRunner

import webmill
from tests.support import cli, write_jsonl
from webmill.cli.main import build_app

ODD = "\x1b]0;title\x07\x9b2J\u202e\r."
WAYS = [[], ["tables"], ["pages"], ["crawl"], ["broken-links"], ["laws"], ["--postings", "heron"]]
WAYS += [["--page", f"a{ODD}"], ["--files", "pages"], ["links", "-k", "9"]]


@pytest.fixture(scope="module")
def odd_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    text = f"a heron{ODD} in the race below the sluice"
    page = {"title": ODD, "text": text, "links": [f"b{ODD}"], "topic": f"birds{ODD}", ODD: 1}
    records = write_jsonl(folder / "r.jsonl", [page | {"id": f"{id}{ODD}"} for id in "abb"])
    webmill.run(records, folder / "store", settings={"categories.column": "topic"})
    return folder / "store"


def inspect(store, *arguments):
    done = CliRunner().invoke(build_app(), ["inspect", *arguments, "-s", str(store)], color=True)
    assert done.exit_code == 0, done.exception
    return done.stdout


@pytest.mark.parametrize("way", WAYS, ids=lambda way: way[0] if way else "overview")
def test_no_control_character_is_printed_and_everything_has_json(odd_store, way):
    text, lines = inspect(odd_store, *way), inspect(odd_store, *way, "--json")
    assert text.strip()
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", text + lines)
    assert all(isinstance(json.loads(line), dict) for line in lines.splitlines())


def test_a_page_shows_its_rank_categories_copies_and_links(odd_store):
    text = inspect(odd_store, "--page", f"a{ODD}")
    for fact in (
        "PageRank +0.35",
        "categories +birds",
        "\nb.* identical",
        "links to 1 page",
        "heron",
    ):
        assert re.search(fact, text), fact
    assert json.loads(inspect(odd_store, "--page", f"a{ODD}", "--json"))["id"] == f"a{ODD}"


def test_the_overview_shows_the_problems(sample_store):
    text = inspect(sample_store)
    assert re.search(r"HTTP 404 +crawl +1\n", text)
    assert inspect("absent", str(sample_store)) == text


def test_a_path_needs_no_store_and_a_table_wins_over_a_folder(sample_store, tmp_path, monkeypatch):
    ranks = inspect(sample_store, "ranks", "--json")
    by_path = inspect("absent", str(sample_store / "current" / "ranks"), "--json")
    assert json.loads(by_path)["columns"] == json.loads(ranks)["columns"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ranks").mkdir()
    assert inspect(sample_store, "ranks", "--json") == ranks


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["page"], "did you mean pages?"), (["laws", "--postings", "a"], "just one of")],
)
def test_wrong_usage(sample_store, arguments, words):
    done = cli("inspect", *arguments, "-s", sample_store)
    assert (done.returncode, words in done.stderr, done.stderr.count("\n")) == (2, True, 1)
