import json

from typer.testing import CliRunner

import webmill
from tests.assist.test_keywords import CARS, CATS, OTHERS, STAGES
from tests.search.stores import LIBRARY, store_of
from tests.support import write_jsonl
from webmill.cli.main import build_app


def suggest(store, *arguments):
    command = ["suggest", "-s", str(store), *map(str, arguments)]
    return CliRunner().invoke(build_app(), command, catch_exceptions=False)


def rows(store, *arguments):
    return [json.loads(line) for line in suggest(store, *arguments, "--json").stdout.splitlines()]


def store_with(texts):
    return store_of({f"{n:02}": text for n, text in enumerate(texts)}, only=STAGES)


def test_complete():
    done = suggest(store_of(LIBRARY), "--complete", "wh", "-k", "2")
    assert done.stdout.split() == ["completion", "pages", "wheat", "2", "wheels", "1"]


def test_a_correction_comes_with_its_count_of_hits():
    correction = {"kind": "spelling", "query": "bread", "hits": 2}
    assert rows(store_of(LIBRARY), "--spelling", "braed") == [correction]
    assert rows(store_with(OTHERS), "braed") == [correction | {"hits": 3}]
    done = suggest(store_of(LIBRARY), "--spelling", "bread")
    assert (done.exit_code, done.stdout, done.stderr) == (0, "", "Nothing to suggest.\n")


def test_hits_are_counted_under_the_given_search_settings():
    in_a_title = store_of(LIBRARY), "--spelling", "watre"
    assert [row["hits"] for row in rows(*in_a_title)] == [1]
    assert rows(*in_a_title, "--set", "search.title_weight=0") == []


def test_keywords_come_with_their_hits_and_positions():
    done = suggest(store_with(CATS + CARS + OTHERS), "jaguar", "-k", 1, "--roc")
    assert done.stderr == "6 hits\n"
    assert done.stdout == (
        "narrow             hits  confidence    TPR    FPR\n"
        "jaguar AND engine     3       0.500  0.500  0.125  on the hull\n"
        "\n"
        "widen             hits  confidence    TPR    FPR\n"
        "jaguar OR engine     7       0.750  0.500  0.125  on the hull\n"
        "\n"
        "any of  confidence    TPR    FPR\n"
        "engine       0.500  0.500  0.125  best\n"
    )


def test_another_store_is_compared():
    other = store_with(CARS + OTHERS)
    found = rows(store_with(CATS + OTHERS), "jaguar", "-k", 1, "--against", other)
    assert [(row["keyword"], row["other_hits"]) for row in found] == [("jungle", 0), ("engine", 3)]


def test_logs_add_the_related_queries_and_concepts_that_have_hits(tmp_path, in_process):
    typed = ["jaguar", "lorry", "engine", "unheard"]
    searches = (f"{user}\t2024-01-01T10:0{n}:00Z\t{typed[n]}\n" for user in "abc" for n in range(4))
    (log := tmp_path / "log.tsv").write_text("user\ttime\tquery\n" + "".join(searches))
    records = [{"id": str(n), "text": text} for n, text in enumerate(CATS + CARS)]
    source, store = write_jsonl(tmp_path / "in.jsonl", records), tmp_path / "store"
    webmill.run(source, store, only=[*STAGES, "logs"], settings={"logs.files": str(log)})
    found = rows(store, "jaguar")
    assert {row["query"] for row in found if row["kind"] == "related"} == {"lorry", "engine"}
    assert [row["number"] for row in found if row["kind"] == "concept"] == [1]
    for row in found:
        assert webmill.open(store).search(row["query"]).total == row["hits"] > 0
    assert "others also typed" in suggest(store, "jaguar").stdout
