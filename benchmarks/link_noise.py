"""Plant six kinds of link farm in the Hollins graph, and rank it without its noisy links."""

from collections.abc import Iterator
from statistics import mean

from benchmarks import corpus
from benchmarks.quality import Score
from benchmarks.report import Row
from tests.graph.farms import FARMS, TOP, trial

SEEDS = range(100, 110)  # other than those that the rules were tried on
SITES = {0: "hosts", 1: "top folders", 2: "second folders", 3: "third folders"}


def compare(repeats: int) -> Iterator[Row]:
    for depth, sites in SITES.items():
        outcomes = [trial(corpus.SHARED / "data/graphs", depth, seed) for seed in SEEDS]
        lost = min(outcome.gain_lost[farm] for outcome in outcomes for farm in FARMS)
        work = f"With {sites} as sites, the least share of its gain that a farm's target loses"
        yield Score(work, "all of it", 1, lost, at_least=0.9)
        kept = mean(outcome.top_kept for outcome in outcomes)
        yield Score(f"The honest top {TOP} that stay", "no farms, all links", TOP, kept)
        kept = mean(outcome.top_kept_without_farms for outcome in outcomes)
        yield Score("The same if no farm is planted", "no farms, all links", TOP, kept)
