"""Print how well stores have filed their pages."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from webmill.cli.columns import print_columns
from webmill.cli.text import print_json, say

if TYPE_CHECKING:
    from webmill.categories.results import FilingScores

MEASURES = {"micro_f1": "micro F1", "macro_f1": "macro F1", "accuracy": "accuracy"}
CONFUSIONS_SHOWN = 15


def print_scores(by_store: dict[str, "FilingScores"], as_json: bool) -> None:
    for store, scores in by_store.items():
        for count, why in (scores.examples, "are examples"), (scores.unknown, "are not there"):
            if count:
                say(f"{store}: left out {count:,} pages that {why}.")
        if as_json:
            print_json({"store": store, **asdict(scores)})
    if as_json:
        return
    if len(by_store) == 1:
        _print_details(*by_store.values())
    rows = [
        [store, f"{scores.pages:,}", *(f"{getattr(scores, name):.4f}" for name in MEASURES)]
        for store, scores in by_store.items()
    ]
    print_columns([["store", "pages", *MEASURES.values()], *rows], numbers_from=1)


def _print_details(scores: "FilingScores") -> None:
    rows = [
        [one.category, f"{one.pages:,}", *(f"{x:.3f}" for x in (one.precision, one.recall, one.f1))]
        for one in scores.categories
    ]
    print_columns([["category", "pages", "precision", "recall", "F1"], *rows], numbers_from=1)
    print()
    if rows := [
        [one.category or "(none)", one.filed_in or "(none)", f"{one.pages:,}"]
        for one in scores.confusions[:CONFUSIONS_SHOWN]
    ]:
        print_columns([["confused", "with", "pages"], *rows], numbers_from=2)
        print()
