"""The default ranking against published figures of stemmed BM25, on judged collections."""

import ir_measures
import pytest

from tests.support import build, shared
from webmill.sources.queries import read_queries


@pytest.mark.parametrize(("name", "baseline"), [("cranfield", 0.310), ("cisi", 0.222)])
def test_the_default_beats_bm25_and_feedback_and_termsets_help(tmp_path, name, baseline):
    folder = shared(f"retrieval/{name}")
    collection = build(folder / "docs.jsonl.gz", tmp_path / "store", only="index", workers=1)
    queries = read_queries(str(folder / "queries.tsv"))
    qrels = list(ir_measures.read_trec_qrels(str(folder / "qrels.txt")))

    def mean_precision(**options):
        hits = collection.search_many(list(queries.values()), 1000, **options).to_pydict()
        names = map(list(queries).__getitem__, hits["query"])
        run = list(map(ir_measures.ScoredDoc, names, hits["id"], hits["score"]))
        return ir_measures.calc_aggregate([ir_measures.AP], qrels, run)[ir_measures.AP]

    assert mean_precision() > 1.03 * baseline
    assert mean_precision(model="sets") > 1.05 * mean_precision(model="vector")
    assert mean_precision(expand=True) > 1.10 * baseline
