"""webmill eval"""

import re
from typing import Annotated

from typer import Option

import webmill
from webmill.cli import options
from webmill.cli.show.category_scores import print_scores
from webmill.cli.show.evaluation import print_evaluation
from webmill.errors import UsageError

Many = list[str] | None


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
    """Score rankings on judged queries, or categories on labels."""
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
    from webmill.evaluation.measures import DEFAULT_MEASURES

    swept = (options.split_assignment("--sweep", text, "KEY=A,B,C") for text in sweeps or ())
    result = webmill.evaluate(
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
    print_evaluation(result, per_query, as_json)


def _split(lists: Many) -> list[str]:
    """At commas, but not those of nDCG(dcg="exp-log2",judged_only=True)."""
    parts = (re.split(r",(?![^()]*\))", text) for text in lists or ())
    return [name.strip() for names in parts for name in names if name.strip()]
