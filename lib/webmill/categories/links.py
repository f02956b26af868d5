"""File pages by their links, alone or together with what their text suggests."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from webmill.categories.calibration import CANDIDATES, Calibration, Candidates
from webmill.categories.examples import Examples
from webmill.categories.sparse import Best, best, only, placed, row_batches, shares, values_at
from webmill.graph.related import jaccard, neighbourhoods
from webmill.graph.settings import Measure
from webmill.kernel import Array

# How many standard errors the gain on held-out examples must reach before links are believed.
SIGNIFICANCE = 2
PAGES_AT_ONCE = 50_000


class Knowledge(NamedTuple):
    """Both have a row for each page, and a column for each category."""

    labels: csr_array
    text: csr_array
    """The chances that the text gives, for the pages whose labels are unknown or hidden."""


Judge = Callable[[Knowledge, Iterable[Array]], Iterator[Candidates]]
"""Gives the candidates of each batch of pages."""


class Linker(Protocol):
    @property
    def trust(self) -> tuple[float, ...]: ...

    @property
    def is_on_trial(self) -> bool:
        """Whether the text alone decides, unless held-out examples show that links add to it."""

    @property
    def follows_links_out(self) -> bool:
        """Whether it needs the links that leave the collection."""

    def judge(self, links: csr_array, pages: int) -> Judge:
        """The first nodes of the graph are the pages."""


class Verdict(NamedTuple):
    chances: Best | None
    """For every page, or None if links did not help."""
    tested: int
    right: int


def file_by_links(
    linker: Linker, links: csr_array, examples: Examples, rows: Array, text: csr_array
) -> Verdict:
    """`rows` are the examples' pages. Their rows of `text` were scored while they were held out."""
    count = text.shape[0]
    judge = linker.judge(links, count)

    def knowing(known: Array) -> Knowledge:
        is_hidden = np.ones(count, bool)
        is_hidden[rows[known]] = False
        hidden = only(text, np.repeat(is_hidden, np.diff(text.indptr)))
        return Knowledge(placed(examples.truth[known], rows[known], count), hidden)

    nobody = np.zeros(0, np.int64)
    splits = list(examples.splits()) or [(nobody, nobody)]
    held_out = Candidates.joined(
        [next(judge(knowing(known), [rows[some]])) for known, some in splits]
    )
    tested = np.concatenate([some for _, some in splits])
    truth = examples.truth[tested]
    calibration = Calibration.fit(held_out, truth, linker.trust)
    both = calibration.chances(held_out), best(text[rows[tested]], CANDIDATES)
    right, right_by_text = (int(values_at(truth, one.columns[:, :1]).sum()) for one in both)
    chances = None
    if not linker.is_on_trial or (right >= right_by_text and _is_better(*both, truth)):
        batches = np.array_split(np.arange(count), count // PAGES_AT_ONCE + 1)
        found = map(calibration.chances, judge(knowing(np.arange(len(rows))), batches))
        chances = Best(*map(np.concatenate, zip(*found, strict=True)))
    return Verdict(chances, len(tested), right)


def _is_better(one: Best, other: Best, truth: csr_array) -> bool:
    """Whether the first has the smaller squared error, by more than chance would give."""
    errors = [
        (chances.as_matrix(truth.shape[1]) - truth).power(2).sum(axis=1) for chances in (one, other)
    ]
    gains = errors[1] - errors[0]
    return bool(gains.sum() > SIGNIFICANCE * np.sqrt(np.square(gains).sum()))


def either(text: csr_array, links: csr_array) -> csr_array:
    """The Bayesian network's union of two kinds of evidence: 1 - (1 - text)(1 - links)."""
    return csr_array(text + links - text.multiply(links))


@dataclass(frozen=True)
class SimilarLinks:
    """Examples vote for their categories by how like a page's their links are."""

    measure: Measure
    text_weight: float = 0.0
    link_weight: float = 1.0
    trust = (2.0,)
    is_on_trial = False

    @property
    def follows_links_out(self) -> bool:
        return self.measure != "cocitation"

    def judge(self, links: csr_array, pages: int) -> Judge:
        return partial(self._candidates, neighbourhoods(links, self.measure).sets)

    def _candidates(
        self, sets: csr_array, known: Knowledge, batches: Iterable[Array]
    ) -> Iterator[Candidates]:
        voters = np.flatnonzero(np.diff(known.labels.indptr))
        theirs, labels = sets[voters], known.labels[voters]

        def voted_on(pages: Array) -> Candidates:
            votes = self.link_weight * shares(csr_array(jaccard(sets[pages], theirs) @ labels))
            return Candidates.by_share(either(self.text_weight * shares(known.text[pages]), votes))

        for pages in batches:
            few = row_batches(len(pages), max(labels.shape))
            yield Candidates.joined([voted_on(pages[rows]) for rows in few])
