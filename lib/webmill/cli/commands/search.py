"""webmill search"""

from typing import Annotated, Any

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.show.hits import print_facets, print_hits, print_trec_run
from webmill.cli.text import print_json, say
from webmill.errors import UsageError


def search(
    words: Annotated[list[str] | None, Argument(metavar="QUERY", help="What to look for.")] = None,
    store: options.Store = "store",
    k: Annotated[int, Option("-k", metavar="N", help="The most hits for a query.")] = 10,
    offset: Annotated[int, Option(metavar="N", min=0, help="Pass over so many hits.")] = 0,
    count: Annotated[bool, Option("--count", help="Print only the number of hits.")] = False,
    model: Annotated[
        str, Option(metavar="NAME", help="default, bm25, vector, sets, dirichlet, mondou, FILE.py.")
    ] = "default",
    expand: Annotated[bool, Option("--expand", help="Add words from the best hits.")] = False,
    explain: Annotated[bool, Option("--explain", help="Show what makes up each score.")] = False,
    category: options.Category = None,
    site: Annotated[str | None, Option(metavar="HOST", help="Only pages of this host.")] = None,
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
    if (asked := bool(words) + bool(similar) + bool(queries)) > 1 or not (
        asked or category or site
    ):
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
    ranking: dict[str, Any] = {"model": model, "category": category, "site": site}
    if queries:
        from webmill.sources.queries import read_queries

        texts = read_queries(queries)
        ranked = collection.search_many(
            list(texts.values()), k, expand=expand, operators=operators, **ranking
        )
        print_trec_run(ranked, list(texts), model, as_json)
        return

    query = " ".join(words or ())
    if concept:
        query = _with_concept(collection, query, concept, relation)
    names_categories = bool(collection.tables.get("categories")) and not (count or as_json)
    ranking |= {"offset": offset, "explain": explain, "facets": facets or names_categories}
    if similar:
        hits = collection.similar(similar, k, **ranking)
    else:
        hits = collection.search(query, k, expand=expand, **ranking)
    if facets:
        print_facets(hits.facets, as_json)
    elif count:
        print_json({"count": hits.total}) if as_json else print(hits.total)
    else:
        print_hits(hits, offset, explain, as_json)
        if not as_json and (better := collection.spelling(query)):
            say(f"Did you mean: {better}")


def _with_concept(
    collection: "webmill.Collection", query: str, number: int, relation: str | None
) -> str:
    if number > len(concepts := collection.concepts(query)):
        raise UsageError(f"the query has no concept {number}: the logs give it {len(concepts)}")
    expanded = collection.with_concept(query, concepts[number - 1], relation)
    say(f"Searching for: {expanded}")
    return expanded
