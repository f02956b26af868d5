"""webmill search"""

import os
import sys
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import one_line, print_json
from webmill.errors import UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from webmill.search.hits import Facets, Hit, Hits

BOLD, PLAIN = "\x1b[1m", "\x1b[0m"
CATEGORIES_SHOWN = 8


def search(
    words: Annotated[list[str] | None, Argument(metavar="[QUERY]")] = None,
    store: options.Store = "store",
    k: Annotated[int, Option("-k", metavar="N", help="The most hits for a query.")] = 10,
    offset: Annotated[int, Option(metavar="N", min=0, help="Pass over so many hits.")] = 0,
    count: Annotated[bool, Option("--count", help="Print only how many pages match.")] = False,
    model: Annotated[
        str, Option(metavar="NAME", help="default, bm25, vector, sets, dirichlet, mondou, FILE.py.")
    ] = "default",
    expand: Annotated[bool, Option("--expand", help="Add words from the best hits.")] = False,
    explain: Annotated[bool, Option("--explain", help="Show what makes up each score.")] = False,
    category: Annotated[
        str | None, Option(metavar="PATH", help="Only pages in this category or below it.")
    ] = None,
    facets: Annotated[
        bool, Option("--facets", help="Print the hits of each category and site, not the hits.")
    ] = False,
    concept: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Expand the query by a concept that suggest lists."),
    ] = None,
    relation: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="The concept's: synonym, specialisation, generalisation or association.",
        ),
    ] = None,
    similar: Annotated[
        str | None, Option(metavar="PAGE", help="Find pages like the one with this id or URL.")
    ] = None,
    queries: Annotated[
        str | None, Option(metavar="FILE", help="Lines of id, tab, query. Prints a TREC run.")
    ] = None,
    operators: Annotated[
        bool | None,
        Option(
            "--operators/--plain",
            help="Whether --queries have operators.  [default: only those that are not prose]",
        ),
    ] = None,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the pages that best match a query.

    A query may have "phrases", AND, OR, NOT, (brackets), +required and -excluded words, NEAR,
    prefix*, boosts^2, and fields such as title:, site: and lang:. Quote it for the shell.
    """
    if (asked := bool(words) + bool(similar) + bool(queries)) > 1 or not (asked or category):
        raise UsageError("give one of a QUERY, --similar PAGE and --queries FILE")
    if queries and (count or explain or facets or offset):
        raise UsageError("--queries goes with none of --count, --explain, --facets and --offset")
    if not queries and operators is not None:
        raise UsageError("--operators and --plain go only with --queries")
    if similar and expand:
        raise UsageError("--similar does not go with --expand")
    if (relation and not concept) or (concept and not words):
        raise UsageError("--relation needs --concept, and --concept needs a QUERY")
    collection = webmill.open(store, conf=conf, settings=options.parse_settings(assignments))
    if queries:
        from webmill.sources.queries import read_queries

        texts = read_queries(queries)
        ranked = collection.search_many(
            list(texts.values()),
            k,
            model=model,
            expand=expand,
            operators=operators,
            category=category,
        )
        _print_run(ranked, list(texts), model, as_json)
        return

    query = " ".join(words or ())
    if concept:
        query = _with_concept(collection, query, concept, relation)
    find = (
        partial(collection.similar, similar)
        if similar
        else partial(collection.search, query, expand=expand)
    )
    counts = facets or bool(collection.tables.get("categories") and not (count or as_json))
    hits = find(k, offset=offset, model=model, explain=explain, category=category, facets=counts)
    if facets:
        _print_facets(hits.facets, as_json)
    elif count:
        print_json({"count": hits.total}) if as_json else print(hits.total)
    elif as_json:
        for hit in hits:
            print_json(_as_record(hit, explain))
    else:
        for rank, hit in enumerate(hits, offset + 1):
            _print_hit(rank, hit)
        sys.stdout.flush()
        print(_summary(hits, offset), file=sys.stderr)
        if largest := hits.facets.categories[:CATEGORIES_SHOWN]:
            spread = ", ".join(f"{path} ({size:,})" for path, size in largest)
            print(f"In categories: {one_line(spread)}", file=sys.stderr)
        if better := collection.spelling(query):
            print(f"Did you mean: {one_line(better)}", file=sys.stderr)


def _with_concept(
    collection: "webmill.Collection", query: str, number: int, relation: str | None
) -> str:
    if number > len(concepts := collection.concepts(query)):
        raise UsageError(f"the query has no concept {number}: the logs give it {len(concepts)}")
    expanded = collection.with_concept(query, concepts[number - 1], relation)
    print(f"Searching for: {one_line(expanded)}", file=sys.stderr)
    return expanded


def _as_record(hit: "Hit", explain: bool) -> dict[str, Any]:
    record = {name: value for name, value in vars(hit).items() if name != "explanation"}
    return record | ({"explanation": [s._asdict() for s in hit.explanation]} if explain else {})


def _print_facets(facets: "Facets", as_json: bool) -> None:
    for kind, counts in (("category", facets.categories), ("site", facets.sites)):
        for value, count in counts:
            if as_json:
                print_json({kind: value, "count": count})
            else:
                print(one_line(f"{count:9,}  {kind:8}  {value}"))


def _summary(hits: "Hits", offset: int) -> str:
    if hits:
        return f"Hits {offset + 1:,} to {offset + len(hits):,} of {hits.total:,}."
    return f"The hits end at {hits.total:,}." if hits.total else "No page matches."


def _print_hit(rank: int, hit: "Hit") -> None:
    print(one_line(f"{rank:2}. {hit.title or hit.id}  ({hit.score:.2f})"))
    print(one_line(f"    {hit.url or hit.id}"))
    print(f"    {highlighted(hit)}")
    for term, source, score in hit.explanation:
        print(one_line(f"    {score:+8.3f}  {f'{term} in {source}' if term else source}"))
    print()


def highlighted(hit: "Hit") -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return one_line(hit.snippet)
    cuts = pairwise([0, *chain(*hit.highlights), len(hit.snippet)])
    pieces = [one_line(hit.snippet[start:end]) for start, end in cuts]
    return "".join(BOLD + piece + PLAIN if n % 2 else piece for n, piece in enumerate(pieces))


def _print_run(ranked: "pa.Table", names: list[str], model: str, as_json: bool) -> None:
    from webmill.evaluation.trec import trec_id

    tag = quote(f"webmill-{Path(model).stem}")
    for batch in ranked.to_batches(1 << 16):
        for query, rank, page, score in zip(*batch.to_pydict().values(), strict=True):
            if as_json:
                print_json({"query": names[query], "rank": rank, "id": page, "score": score})
            else:
                print(one_line(f"{names[query]} Q0 {trec_id(page)} {rank} {score:.6f} {tag}"))
