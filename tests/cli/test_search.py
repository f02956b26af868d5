import json
import sys

import pytest
from typer.testing import CliRunner

from tests.search.stores import LIBRARY, store_of
from tests.support import cli
from webmill import UsageError
from webmill.cli.main import build_app
from webmill.cli.show.hits import highlighted
from webmill.search.hits import Hit


def search(*arguments):
    command = ["search", "-s", str(store_of(LIBRARY)), *map(str, arguments)]
    return CliRunner().invoke(build_app(), command, catch_exceptions=False)


def test_json_is_one_hit_a_line_and_nothing_else():
    done = cli("search", "-s", store_of(LIBRARY), "--json", "starter", "braed -wheels")
    [hit] = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, done.stderr, hit.pop("score") > 0) == (0, "", True)
    assert hit == {
        "id": "rye",
        "url": "https://bakery.example/recipes/rye",
        "title": "Rye bread",
        "snippet": "Dense loaves need a sour starter.",
        "highlights": [[25, 32]],
        "copies": [],
    }


def test_paging_and_counting():
    second = search("bread", "-k", 1, "--offset", 1)
    assert second.stdout.startswith(" 2. White loaf")
    assert second.stderr == "Hits 2 to 2 of 2.\n"
    assert search("bread", "--offset", 10).stderr == "The hits end at 2.\n"
    assert search("wheat OR rye", "--count").stdout == "3\n"
    assert json.loads(search("absent", "--count", "--json").stdout) == {"count": 0}


def test_a_misspelt_query_gets_a_hint_and_no_error():
    done = search("braed")
    assert (done.exit_code, done.stdout) == (0, "")
    assert done.stderr == "No page matches.\nDid you mean: bread\n"


def test_explain_and_like():
    assert "bread in title" in search("bread", "--explain").stdout
    hit = json.loads(search("bread", "--explain", "--json", "-k", 1).stdout)
    assert sum(share["score"] for share in hit["explanation"]) == pytest.approx(hit["score"])
    assert json.loads(search("--similar", "rye", "--json").stdout)["id"] == "wheat"


def test_queries_give_a_trec_run(tmp_path):
    (queries := tmp_path / "queries.tsv").write_text(
        "q1\ta sour (starter) -wheels\nq2\trye AND wheat\n"
    )
    rows = [line.split() for line in search("--queries", queries, "-k", 2).stdout.splitlines()]
    assert [" ".join(row[:4] + row[5:]) for row in rows] == [
        "q1 Q0 rye 1 webmill-default",
        "q1 Q0 mill 2 webmill-default",
        "q2 Q0 wheat 1 webmill-default",
    ]
    assert " mill " not in search("--queries", queries, "--operators").stdout


@pytest.mark.parametrize(
    "arguments",
    [[], ["a", "--similar", "b"], ["--queries", "f", "--count"], ["a", "--plain"]],
)
def test_wrong_usage(arguments):
    with pytest.raises(UsageError):
        search(*arguments)


def test_a_terminal_shows_matches_in_bold_and_no_escapes_of_the_page(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    hit = Hit("a", None, "", 1.0, "\x1b[2J rye loaf", ((5, 8),))
    assert highlighted(hit) == " [2J \x1b[1mrye\x1b[0m loaf"
