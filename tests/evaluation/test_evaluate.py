import json

import ir_measures
import pytest
from scipy.stats import ttest_rel

import webmill
from tests.support import cli
from webmill import evaluate
from webmill.errors import UsageError, WebmillError

TOPICS = {"1": ("tide mill", "/tide/"), "2": ("bread", "/recipes/"), "3": ("wind", "/wind/")}


@pytest.fixture(scope="module")
def judged(sample_store, tmp_path_factory):
    """The files of judgements and of queries. The last query finds nothing."""
    folder = tmp_path_factory.mktemp("judged")
    ids = webmill.open(sample_store).table("pages")["id"].to_pylist()
    relevant = [(n, name) for n, (_, part) in TOPICS.items() for name in ids if part in name]
    qrels = "".join(f"{n} 0 {name} 1\n" for n, name in [*relevant, ("4", ids[0])])
    queries = "".join(f"{n}\t{text}\n" for n, (text, _) in TOPICS.items()) + "4\tzzyzx\n"
    (folder / "qrels").write_text(qrels)
    (folder / "queries.tsv").write_text(queries)
    return folder / "qrels", folder / "queries.tsv"


def by_system(table, column="value"):
    values = {}
    for row in table.to_pylist():
        values.setdefault(row["system"], []).append(row[column])
    return values


def test_a_model_scores_as_its_run_does_under_ir_measures(sample_store, judged, tmp_path):
    qrels, queries = judged
    run = tmp_path / "run"
    run.write_text(cli("search", "-s", sample_store, "--queries", queries, "-k", 1000).stdout)
    files = ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run))
    expected = {row.query_id: row.value for row in ir_measures.AP.iter_calc(*files)}

    models = ["default", "bm25"]
    result = evaluate(qrels, queries, sample_store, models=models, runs=run, measures="AP")
    scores = by_system(result.per_query)
    assert scores[str(run)] == scores["default"] == [expected[n] for n in "1234"]
    _, default, bm25 = result.summary.to_pylist()
    assert 0.3 < default["value"] == pytest.approx(sum(expected.values()) / 4)
    assert (default["better"], default["worse"], default["p"]) == (0, 0, 1)
    assert bm25["p"] == pytest.approx(ttest_rel(scores["bm25"], scores[str(run)]).pvalue)
    assert result.notes == [f"{run} has no hits for 1 of the queries, which score 0."]


def test_a_sweep_scores_each_value_as_the_setting_does(sample_store, judged):
    arguments = {"store": sample_store, "models": "bm25", "measures": "AP"}
    swept = by_system(evaluate(*judged, **arguments, sweep={"search.b": [0, 1]}).per_query)
    for b in (0, 1):
        alone = evaluate(*judged, **arguments, settings={"search.b": b})
        assert swept[f"bm25 b={b}"] == by_system(alone.per_query)["bm25"]
    assert swept["bm25 b=0"] != swept["bm25 b=1"]


def test_feedback_is_scored_beside_the_plain_model(sample_store, judged):
    scores = by_system(evaluate(*judged, sample_store, expand=True).summary)
    assert list(scores) == ["default", "default expand"]
    assert scores["default"] != scores["default expand"]


def test_what_does_not_match_is_noted(sample_store, tmp_path):
    (qrels := tmp_path / "qrels").write_text("51 0 rye.html 1\n52 0 rye.html 1\n")
    (queries := tmp_path / "queries.tsv").write_text("051\trye\n053\toats\n")
    result = evaluate(qrels, queries, sample_store)
    assert by_system(result.per_query, "query") == {"bm25": ["51"] * 5, "default": ["51"] * 5}
    unjudged, unasked, absent = result.notes
    assert "leaves out 1 of its queries" in unjudged
    assert "lacks 1 of the judged queries" in unasked
    assert "lacks 1 of the 1 relevant documents, such as rye.html. Its own ids are" in absent
    queries.write_text("q1\trye\n")
    with pytest.raises(WebmillError, match="its ids are like q1, and the judged ones like 51"):
        evaluate(qrels, queries, sample_store)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sweep": {"text.stemmer": ["none"]}}, "Build one for each value.*text.stemmer=VALUE"),
        ({"sweep": {"search.k2": [1]}}, "unknown setting"),
        ({"sweep": {"search.b": [0.5, 7]}}, "search.b cannot be 7"),
        ({"sweep": {"search.b": []}}, "takes a list"),
        ({"models": "bm26"}, "did you mean bm25"),
        ({"k": 0}, "k must be"),
        ({"queries": None}, "give --queries"),
    ],
)
def test_wrong_usage(sample_store, judged, arguments, message):
    with pytest.raises(UsageError, match=message):
        evaluate(judged[0], store=sample_store, **{"queries": judged[1]} | arguments)


def test_the_command_compares_runs_without_a_store(tmp_path):
    (tmp_path / "qrels").write_text("1 0 a 1\n2 0 a 1\n")
    (tmp_path / "old").write_text("1 Q0 b 1 2 x\n1 Q0 a 2 1 x\n2 Q0 b 1 2 x\n2 Q0 a 2 1 x\n")
    (tmp_path / "new").write_text("1 Q0 b 1 1 x\n1 Q0 a 2 2 x\n2 Q0 b 1 2 x\n2 Q0 a 2 1 x\n")
    command = ["eval", "--qrels", "qrels", "--run", "old", "--run", "new", "-m", "map,P@1"]
    assert cli(*command, "--per-query", cwd=tmp_path).stdout.splitlines() == [
        "query  system  AP      P@1",
        "1      old     0.5000  0.0000",
        "1      new     1.0000  1.0000",
        "2      old     0.5000  0.0000",
        "2      new     0.5000  0.0000",
        "",
        "system  AP               P@1",
        "old     0.5000           0.0000",
        "new     0.7500  p=0.500  0.5000  p=0.500",
    ]
    lines = cli(*command, "-k", 1, "--json", cwd=tmp_path).stdout.splitlines()
    assert [json.loads(line)["value"] for line in lines] == [0, 0, 0.5, 0.5]
