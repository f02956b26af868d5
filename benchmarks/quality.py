"""The default ranking, with no settings, against bm25s and Tantivy on judged queries;
and the set-based model beside the vector model and BM25.
"""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mean

import ir_measures
from ir_measures import AP, RR

import webmill
from benchmarks import corpus
from benchmarks.measure import webmill_run
from benchmarks.report import Row, note
from webmill.sources.queries import read_queries

JUDGED = corpus.SHARED / "data" / "retrieval"
# MAP of bm25s, stemmed; and RR@10 of Tantivy with its best fields for each site, and our target.
BM25S = {"cranfield": 0.310, "cisi": 0.222, "cacm": 0.364, "scifact": 0.644}
TANTIVY = {"python": (0.944, 0.95), "postgres": (0.726, 0.80)}
ANSWER_KEYS = ("*genindex*", "*modindex*", "bookindex.html")  # the queries were drawn from these


@dataclass(frozen=True)
class Score(Row):
    """A measure of which more is better."""

    at_least: float | None = None

    def cells(self) -> tuple[str, ...]:
        figures = f"{self.theirs:.3f}", f"{self.ours:.3f}", f"{self.ours / self.theirs - 1:+.1%}"
        if self.at_least is None:
            return self.work, self.peer, *figures, "", ""
        result = "met" if self.ours >= self.at_least else "**missed**"
        return self.work, self.peer, *figures, f"at least {self.at_least:.3f}", result


def compare(_: int) -> Iterator[Row]:
    """The peers' figures are recorded ones, since rankings do not vary by machine."""
    gains, by_sets = {False: [], True: []}, []
    peer = "bm25s, stemmed (recorded)"
    with corpus.scratch() as folder:
        for name, theirs in BM25S.items():
            collection = webmill.open(webmill_run(folder, JUDGED / name / "docs.jsonl.gz")())
            for expand, ratios in gains.items():
                ours = measured(collection, name, AP, 1000, expand=expand)
                ratios.append(ours / theirs)
                work, least = (
                    f"MAP on {name}{' with --expand' * expand}",
                    None if expand else 0.98 * theirs,
                )
                yield Score(work, peer, theirs, ours, at_least=least)
            by_sets.append(sets_rows(collection, name, AP, 1000))
        for expand, least in ((False, 1.03), (True, 1.10)):
            work = f"MAP over the peer's, mean of the four{', with --expand' * expand}"
            yield Score(work, peer, 1, mean(gains[expand]), at_least=least)

        for name, (theirs, target) in TANTIVY.items():
            collection = webmill.open(webmill_run(folder, pages_of(name, folder))())
            ours = measured(collection, f"site-{name}", RR @ 10, 10)
            figures = theirs, ours
            work, peer = f"RR@10 on site-{name}", "Tantivy, best fields (recorded)"
            yield Score(work, peer, *figures, at_least=target)
            by_sets.append(sets_rows(collection, f"site-{name}", RR @ 10, 10))

    yield from chain(*by_sets)
    gain = mean(row.ours / row.theirs for row, _ in by_sets)
    yield Score(
        "--model sets over the peer's, mean of the six", "--model vector", 1, gain, at_least=1
    )


def sets_rows(collection: webmill.Collection, name: str, measure, k: int) -> list[Score]:
    """The model's defaults were chosen on cranfield and cisi alone."""
    ours, work = (
        measured(collection, name, measure, k, model="sets"),
        f"{measure} on {name}, --model sets",
    )
    return [
        Score(work, f"--model {model}", measured(collection, name, measure, k, model=model), ours)
        for model in ("vector", "bm25")
    ]


def measured(collection: webmill.Collection, name: str, measure, k: int, **options) -> float:
    queries = read_queries(str(JUDGED / name / "queries.tsv"))
    hits = collection.search_many(list(queries.values()), k, **options).to_pydict()
    names = map(list(queries).__getitem__, hits["query"])
    # By rank, so that ties stay as a user sees them.
    run = list(map(ir_measures.ScoredDoc, names, hits["id"], (-rank for rank in hits["rank"])))
    qrels = list(ir_measures.read_trec_qrels(str(JUDGED / name / "qrels.txt")))
    # A query without hits counts as 0.
    value = sum(m.value for m in ir_measures.iter_calc([measure], qrels, run)) / len(queries)
    note(f"  {name}: {measure} {value:.4f}")
    return value


def pages_of(site: str, folder: Path) -> Path:
    for page in corpus.site(site).rglob("*.html"):
        if not any(map(page.match, ANSWER_KEYS)):
            copy = folder / site / page.relative_to(corpus.site(site))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(page, copy)
    return folder / site
