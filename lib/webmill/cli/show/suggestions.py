"""Print suggestions, a table for each kind."""

from typing import Any

from webmill.cli.columns import print_columns
from webmill.cli.text import print_json, say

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


def print_suggestions(rows: dict[str, list[Row]], as_json: bool) -> None:
    kinds = [kind for kind in rows if rows[kind]]
    if not (kinds or as_json):
        say("Nothing to suggest.")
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
