"""Compare the categories that pages were filed in with their true ones."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from statistics import fmean

from webmill.categories.results import CategoryScore, Confusion, FilingScores

NOWHERE = (None,)
Outcome = tuple[Collection[str], Sequence[str]]
"""A page's true categories, and those that it was filed in, best first."""


def score_filing(outcomes: Iterable[Outcome], examples: int, unknown: int) -> FilingScores:
    true, filed, both = Counter[str](), Counter[str](), Counter[str]()
    confused, pages, right = Counter[tuple[str | None, str | None]](), 0, 0
    for truth, given in outcomes:
        missed, wrong = set(truth) - set(given), set(given) - set(truth)
        true.update(truth)
        filed.update(given)
        both.update(set(truth) - missed)
        if missed or wrong:
            confused.update(product(missed or NOWHERE, wrong or NOWHERE))
        pages += 1
        right += given[0] in truth if given else not truth
    each = [
        CategoryScore(
            name,
            true[name],
            precision=both[name] / max(filed[name], 1),
            recall=both[name] / max(true[name], 1),
            f1=2 * both[name] / (true[name] + filed[name]),
        )
        for name in sorted(true | filed)
    ]
    confusions = [Confusion(*pair, count) for pair, count in confused.items()]
    return FilingScores(
        pages,
        accuracy=right / pages,
        micro_f1=2 * both.total() / max(true.total() + filed.total(), 1),
        macro_f1=fmean([one.f1 for one in each] or [0]),
        categories=each,
        confusions=sorted(confusions, key=lambda c: (-c.pages, c.category or "", c.filed_in or "")),
        examples=examples,
        unknown=unknown,
    )
