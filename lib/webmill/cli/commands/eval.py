"""webmill eval"""

import re
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import webmill
from webmill.cli import options
from webmill.cli.category_scores import print_scores
from webmill.cli.columns import print_columns
from webmill.cli.text import one_line, print_json
from webmill.errors import UsageError

if TYPE_CHECKING:
    from webmill.evaluation.comparison import Evaluation

Many = list[str] | None
SIGNIFICANT = 0.05


def eval(
    qrels: Annotated[
        str | None, Option(metavar="FILE", help="Lines of query, 0, document, grade.")
    ] = None,
    labels: Annotated[
        str | None, Option(metavar="FILE", help="Score categories instead: id or url, category.")
    ] = None,
    queries: Annotated[
        str | None, Option(metavar="FILE", help="Lines of id, tab, query; or TREC topics.")
    ] = None,
    stores: Annotated[
        Many, Option("--store", "-s", metavar="STORE", help="Repeat to compare.  [default: store]")
    ] = None,
    models: Annotated[
        Many, Option("--model", metavar="NAME", help="Repeat to compare.  [default: bm25, default]")
    ] = None,
    runs: Annotated[
        Many, Option("--run", metavar="FILE", help="Another system's TREC run.")
    ] = None,
    sweeps: Annotated[
        Many, Option("--sweep", metavar="KEY=A,B", help="Try each value of a search setting.")
    ] = None,
    expand: Annotated[bool, Option("--expand", help="Also score with feedback.")] = False,
    measures: Annotated[
        Many, Option("--measure", "-m", metavar="NAME", help="Such as AP, nDCG@10 or P@5.")
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", help="The hits scored for a query.")] = 1000,
    topic_field: Annotated[
        str, Option(metavar="NAME", help="The query in a TREC topic: title, desc or narr.")
    ] = "title",
    per_query: Annotated[bool, Option("--per-query", help="Print each query's scores.")] = False,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """Score rankings on judged queries, side by side, or categories on labelled pages."""
    if labels:
        if qrels or queries or models or runs or sweeps or expand or measures or per_query:
            raise UsageError(
                "--labels scores categories, and takes none of the options for queries"
            )
        settings = options.parse_settings(assignments)
        opened = {s: webmill.open(s, conf=conf, settings=settings) for s in stores or ["store"]}
        print_scores({s: one.score_categories(labels) for s, one in opened.items()}, as_json)
        return
    if not qrels:
        raise UsageError("give --qrels to score rankings, or --labels to score categories")
    from webmill.api.search.evaluate import evaluate
    from webmill.evaluation.measures import DEFAULT_MEASURES

    swept = (options.split_assignment("--sweep", text, "KEY=A,B,C") for text in sweeps or ())
    result = evaluate(
        qrels,
        queries,
        stores or "store",
        models=_split(models),
        runs=runs or (),
        sweep={key: _split([values]) for key, values in swept},
        expand=expand,
        measures=_split(measures) or DEFAULT_MEASURES,
        k=k,
        topic_field=topic_field,
        conf=conf,
        settings=options.parse_settings(assignments),
    )
    for note in result.notes:
        print(one_line(note), file=sys.stderr)
    if as_json:
        for row in (result.per_query if per_query else result.summary).to_pylist():
            print_json(row)
        return
    if per_query:
        _print_queries(result)
    _print_summary(result)


def _split(lists: Many) -> list[str]:
    """At commas, but not those of nDCG(dcg="exp-log2",judged_only=True)."""
    parts = (re.split(r",(?![^()]*\))", text) for text in lists or ())
    return [name.strip() for names in parts for name in names if name.strip()]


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
    sys.stdout.flush()
    print(one_line(legend), file=sys.stderr)


def _cell(row: dict[str, Any]) -> str:
    if row["p"] is None:
        return f"{row['value']:.4f}"
    p = "p<0.001" if row["p"] < 0.001 else f"p={row['p']:.3f}"
    return f"{row['value']:.4f}{'*' if row['p_holm'] < SIGNIFICANT else ' '} {p}"
