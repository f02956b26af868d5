"""webmill suggest"""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.columns import print_columns
from webmill.cli.text import print_json
from webmill.errors import UsageError

if TYPE_CHECKING:
    from webmill.api.collection import Collection

Row = dict[str, Any]

_KEYWORD = {"hits": "hits", "confidence": "confidence", "tpr": "TPR", "fpr": "FPR", "on_hull": ""}
_SIDES = {"other_hits": "other hits", "other_confidence": "other confidence"}
# For each kind of row, the fields that the text shows and their headings.
HEADINGS = {
    "spelling": {"query": "did you mean", "hits": "hits"},
    "completion": {"query": "completion", "pages": "pages"},
    "narrow": {"query": "narrow"} | _KEYWORD,
    "widen": {"query": "widen"} | _KEYWORD,
    "threshold": {"keywords": "any of", "confidence": "confidence", "tpr": "TPR", "fpr": "FPR"}
    | {"best": ""},
    "related": {"query": "others also typed", "hits": "hits", "confidence": "confidence"},
    "concept": {"queries": "concept", "number": "search --concept", "hits": "hits"},
    "contrast": {"keyword": "keyword", "hits": "hits", "confidence": "confidence"} | _SIDES,
}
MARKS = {"on_hull": "on the hull", "best": "best"}


def suggest(
    words: Annotated[list[str], Argument(metavar="QUERY")],
    store: options.Store = "store",
    k: Annotated[int, Option("-k", metavar="N", min=1, help="The most of each kind.")] = 10,
    category: Annotated[
        str | None, Option(metavar="C", help="Only pages in or below this category.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="STORE", help="Compare the rules with another store's.")
    ] = None,
    against_category: Annotated[
        str | None, Option(metavar="C", help="Compare the rules with this category's.")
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
    """Suggest keywords that narrow or widen a query, its spelling, and related queries."""
    compares = against is not None or against_category is not None
    if spelling + complete + compares + roc > 1:
        raise UsageError("give only one of --spelling, --complete, --roc and a comparison")
    if complete and category:
        raise UsageError("--complete takes no --category")
    collection = webmill.open(store, conf=conf, settings=options.parse_settings(assignments))
    query = " ".join(words)
    if complete:
        found = collection.complete(query, k)
        rows = {"completion": [{"query": text, "pages": pages} for text, pages in found]}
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
            rows |= _keywords(collection, query, k, category, roc)
            rows |= _from_logs(collection, query, k, category)
    _print(rows, as_json)


def _keywords(
    collection: "Collection", query: str, k: int, category: str | None, roc: bool
) -> dict[str, list[Row]]:
    found = collection.suggest(query, k, category=category, once=True)
    print(f"{found.hits:,} {'hit' if found.hits == 1 else 'hits'}", file=sys.stderr)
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
    hits = (int(collection.matching(row["query"], category).sum()) for row in rows)
    return [row | {"hits": count} for row, count in zip(rows, hits, strict=True) if count]


def _print(rows: dict[str, list[Row]], as_json: bool) -> None:
    kinds = [kind for kind in rows if rows[kind]]
    if not (kinds or as_json):
        print("Nothing to suggest.", file=sys.stderr)
    for kind in kinds:
        if as_json:
            for row in rows[kind]:
                print_json({"kind": kind} | row)
            continue
        cells = [[_cell(field, row[field]) for field in HEADINGS[kind]] for row in rows[kind]]
        print(end="\n" * (kind != kinds[0]))
        print_columns([[*HEADINGS[kind].values()], *cells], numbers_from=1)


def _cell(field: str, value: Any) -> str:
    if field in MARKS:
        return MARKS[field] if value else ""
    if isinstance(value, tuple):
        return ", ".join(value)
    return format(value, {float: ".3f", int: ","}.get(type(value), ""))
