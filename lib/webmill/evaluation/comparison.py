"""Set systems side by side, each against the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from webmill.evaluation.measures import Measure, Scores, overall
from webmill.evaluation.significance import holm, paired_t_test

SUMMARY = pa.schema(
    {"system": pa.string(), "measure": pa.string(), "value": pa.float64(), "queries": pa.int64()}
    | {"better": pa.int64(), "worse": pa.int64(), "p": pa.float64(), "p_holm": pa.float64()}
)


@dataclass(frozen=True)
class Evaluation:
    summary: pa.Table
    """A row for each system and measure. From `better` on, it is compared with the first system."""
    per_query: pa.Table
    """The columns system, measure, query and value."""
    notes: list[str]
    """What did not match between the queries, the judgements and the systems."""


def compare(
    systems: Mapping[str, Mapping[Measure, Scores]], queries: Sequence[str], notes: list[str]
) -> Evaluation:
    baseline, *others = systems
    tests: dict[tuple[str, Measure], dict[str, Any]] = {}
    for measure, theirs in systems[baseline].items():
        p_values = [paired_t_test(systems[name][measure], theirs) for name in others]
        for name, p, adjusted in zip(others, p_values, holm(p_values), strict=True):
            ours = systems[name][measure]
            counts = {"better": (ours > theirs).sum(), "worse": (ours < theirs).sum()}
            tests[name, measure] = counts | {"p": p, "p_holm": adjusted}

    summary, per_query = [], []
    for name, measured in systems.items():
        for measure, scores in measured.items():
            labels = {"system": name, "measure": str(measure)}
            total = {"value": overall(measure, scores), "queries": len(queries)}
            summary.append(labels | total | tests.get((name, measure), {}))
            per_query += [
                labels | {"query": query, "value": value}
                for query, value in zip(queries, scores.tolist(), strict=True)
            ]
    return Evaluation(
        pa.Table.from_pylist(summary, SUMMARY), pa.Table.from_pylist(per_query), notes
    )
