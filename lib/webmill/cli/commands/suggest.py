"""webmill suggest"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import webmill
from webmill.api.units import counted
from webmill.cli import options
from webmill.cli.show.suggestions import Row, print_suggestions
from webmill.cli.text import say
from webmill.errors import UsageError

if TYPE_CHECKING:
    from webmill.api.collection import Collection
    from webmill.assist.keywords_results import Suggestions


def suggest(
    words: Annotated[list[str], Argument(metavar="QUERY", help="As for search.")],
    store: options.Store = "store",
    k: Annotated[int, Option("-k", metavar="N", min=1, help="The most of each kind.")] = 10,
    category: options.Category = None,
    against: Annotated[
        str | None, Option(metavar="STORE", help="Compare the rules with another store's.")
    ] = None,
    against_category: Annotated[
        str | None, Option(metavar="CATEGORY", help="Compare the rules with this category's.")
    ] = None,
    roc: Annotated[
        bool, Option("--roc", help="Also show what the keywords cover together.")
    ] = False,
    spelling: Annotated[bool, Option("--spelling", help="Only correct the spelling.")] = False,
    complete: Annotated[
        bool, Option("--complete", help="Only finish the last word, in the commonest ways.")
    ] = False,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """Suggest keywords that narrow or widen a query.

    It also corrects the spelling, and lists the queries that the logs relate to it.
    """
    compares = against is not None or against_category is not None
    if spelling + complete + compares + roc > 1:
        raise UsageError("give only one of --spelling, --complete, --roc and a comparison")
    if complete and category:
        raise UsageError("--complete takes no --category")
    collection = webmill.open(store, conf=conf, settings=options.parse_settings(assignments))
    query = " ".join(words)
    if complete:
        ways = collection.complete(query, k)
        rows = {"completion": [{"query": text, "pages": pages} for text, pages in ways]}
    elif compares:
        other = webmill.open(against) if against is not None else None
        contrasts = collection.compare_rules(
            query, other, k, category=category, against_category=against_category
        )
        rows = {"contrast": [*map(asdict, contrasts)]}
    else:
        better = collection.spelling(query)
        rows = {"spelling": _with_hits(collection, [{"query": better}] if better else [], category)}
        if not spelling:
            found = collection.suggest(query, k, category=category)
            if not as_json:
                say(counted(found.hits, "hit"))
            rows |= _keywords(found, roc)
            rows |= _from_logs(collection, query, k, category)
    print_suggestions(rows, as_json)


def _keywords(found: "Suggestions", roc: bool) -> dict[str, list[Row]]:
    thresholds = [
        asdict(point) | {"best": point == found.best_threshold} for point in found.thresholds
    ]
    rows = {"narrow": [*map(asdict, found.narrow)], "widen": [*map(asdict, found.widen)]}
    return rows | {"threshold": thresholds if roc else []}


def _from_logs(
    collection: "Collection", query: str, k: int, category: str | None
) -> dict[str, list[Row]]:
    related = [one._asdict() for one in collection.related_queries(query, k)]
    concepts = [
        {"number": number, "queries": concept, "query": collection.with_concept(query, concept)}
        for number, concept in enumerate(collection.concepts(query), 1)
    ]
    return {
        "related": _with_hits(collection, related, category),
        "concept": _with_hits(collection, concepts, category),
    }


def _with_hits(collection: "Collection", rows: list[Row], category: str | None) -> list[Row]:
    """Only those whose query finds something."""
    hits = (collection.count(row["query"], category=category) for row in rows)
    return [row | {"hits": count} for row, count in zip(rows, hits, strict=True) if count]
