"""Score rankings against judgements, with ir-measures."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import ir_measures
import numpy as np

from webmill.errors import UsageError
from webmill.evaluation.trec import Qrels, Ranking

DEFAULT_MEASURES = ("AP", "nDCG@10", "P@10", "RR@10", "R@100")

Measure = Any
Scores = np.typing.NDArray[np.float64]
"""A measure's value for each query, in the order of the judgements."""


def parse_measures(names: Iterable[str]) -> list[Measure]:
    """Take ir-measures' names in any case (nDCG@10, map) and trec_eval's (ndcg_cut_10)."""
    return list(dict.fromkeys(measure for name in names for measure in _parse(name)))


def _parse(name: str) -> list[Measure]:
    spellings = {known.lower(): known for known in ir_measures.measures.registry}
    family = name.split("@")[0].split("(")[0]
    measures = []
    with suppress(NameError, ValueError, AssertionError, KeyError, TypeError):
        if known := spellings.get(family.lower()):
            parsed = [ir_measures.parse_measure(known + name.removeprefix(family))]
        else:
            parsed = ir_measures.parse_trec_measure(name)
        if all(map(_can_be_computed, parsed)):
            measures = parsed
    if not measures:
        raise UsageError(
            f"cannot compute the measure {name!r}: write it as ir-measures does, such as "
            f"{', '.join(DEFAULT_MEASURES)} or AP(rel=2)"
        )
    return list(measures)


def _can_be_computed(measure: Measure) -> bool:
    measure.validate_params()
    # trec_eval ends the process at a cutoff of 0.
    in_range = all(1 <= measure.params.get(name, 1) < 1 << 31 for name in ("cutoff", "rel"))
    return in_range and bool(ir_measures.DefaultPipeline.supports(measure))


class Judge:
    """Scores every judged query. One that a ranking lacks has found nothing."""

    def __init__(self, qrels: Qrels, measures: Sequence[Measure]) -> None:
        self._queries, self._measures = list(qrels), measures
        numbered = {str(n): grades for n, grades in enumerate(qrels.values())}  # ERR needs numbers
        self._evaluator = ir_measures.evaluator(measures, numbered)

    def score(self, ranking: Ranking) -> dict[Measure, Scores]:
        run = {
            str(n): hits for n, query in enumerate(self._queries) if (hits := ranking.get(query))
        }
        scores = {measure: np.zeros(len(self._queries)) for measure in self._measures}
        for metric in self._evaluator.iter_calc(run) if run else ():
            scores[metric.measure][int(metric.query_id)] = metric.value
        return scores


def overall(measure: Measure, scores: Scores) -> float:
    """The mean; or the sum, for a measure that counts."""
    total = measure.aggregator()
    for value in scores.tolist():
        total.add(value)
    return float(total.result())
