"""Print the scores of rankings side by side."""

from typing import TYPE_CHECKING, Any

from webmill.cli.columns import print_columns
from webmill.cli.text import print_json, say

if TYPE_CHECKING:
    from webmill.evaluation.comparison import Evaluation

SIGNIFICANT = 0.05


def print_evaluation(result: "Evaluation", per_query: bool, as_json: bool) -> None:
    for note in result.notes:
        say(note)
    if as_json:
        for row in (result.per_query if per_query else result.summary).to_pylist():
            print_json(row)
        return
    if per_query:
        _print_queries(result)
    _print_summary(result)


def _print_queries(result: "Evaluation") -> None:
    rows: dict[str, dict[str, list[str]]] = {}
    for row in result.per_query.to_pylist():
        values = rows.setdefault(row["query"], {}).setdefault(row["system"], [])
        values.append(f"{row['value']:.4f}")
    lines = [[query, name, *cells] for query, each in rows.items() for name, cells in each.items()]
    print_columns([["query", "system", *result.summary["measure"].unique().to_pylist()], *lines])
    print()


def _print_summary(result: "Evaluation") -> None:
    rows: dict[str, list[str]] = {}
    for row in (summary := result.summary.to_pylist()):
        rows.setdefault(row["system"], []).append(_cell(row))
    measures = result.summary["measure"].unique().to_pylist()
    print_columns([["system", *measures], *([name, *cells] for name, cells in rows.items())])
    legend = f"Queries: {summary[0]['queries']:,}."
    if len(rows) > 1:
        legend += f" p: paired t-test against {summary[0]['system']}."
        legend += f" *: below {SIGNIFICANT}{' after Holm correction' * (len(rows) > 2)}."
    say(legend)


def _cell(row: dict[str, Any]) -> str:
    if row["p"] is None:
        return f"{row['value']:.4f}"
    p = "p<0.001" if row["p"] < 0.001 else f"p={row['p']:.3f}"
    return f"{row['value']:.4f}{'*' if row['p_holm'] < SIGNIFICANT else ' '} {p}"
