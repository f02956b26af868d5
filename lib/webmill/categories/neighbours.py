"""The default method's evidence from links: what is known or believed of a page's neighbours.

In some collections linked pages are alike, as papers and their references are. In others they are
of different kinds, as courses and their teachers are. There is evidence here for both.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from webmill.categories.calibration import CANDIDATES, Candidates, log_odds
from webmill.categories.links import Judge, Knowledge
from webmill.categories.sparse import (
    best,
    best_product,
    scaled_rows,
    shares,
    values_at,
    with_values,
)
from webmill.kernel import Array

HOPS = 6
FROM_NEIGHBOURS = 0.8  # the share of a page's belief that each hop takes from its neighbours
FLOOR = 0.02

_product = partial(best_product, k=CANDIDATES)


@dataclass(frozen=True)
class Neighbours:
    trust = (0.0, 1.0) + (0.0,) * 9  # only the text
    is_on_trial = True
    follows_links_out = False

    def judge(self, links: csr_array, pages: int) -> Judge:
        outward = links.astype(np.float32)
        inward = csr_array(outward.T)
        both = csr_array(outward + inward)
        # A link counts for less, the more links its two ends have.
        damping = (1 / np.sqrt(np.maximum(np.diff(both.indptr), 1))).astype(np.float32)
        both = scaled_rows(with_values(both, damping[both.indices]), damping)
        return partial(_candidates, outward, inward, both)


def _candidates(
    outward: csr_array,
    inward: csr_array,
    both: csr_array,
    known: Knowledge,
    batches: Iterable[Array],
) -> Iterator[Candidates]:
    labels = shares(known.labels)
    beliefs = csr_array(labels + shares(known.text))
    prior = (labels.sum(axis=0) + 1) / (labels.sum() + labels.shape[1])
    spreads = [_spread(both, start) for start in (beliefs, labels)]
    hints = [(links, _hints(links, labels, beliefs)) for links in (outward, inward)]
    # Coupling and co-citation: what else cites the pages that one cites, and the reverse.
    ways = (outward, inward), (inward, outward)
    fellows = [(there, _product(back, beliefs)) for there, back in ways]
    for pages in batches:
        own, around = known.text[pages], both[pages]
        far = [shares(_product(around, spread)) for spread in spreads]
        columns = best(csr_array(own + far[0]), CANDIDATES).columns
        text = values_at(own, columns)
        evidence = [
            log_odds(text),
            np.log(text + 1e-4),
            np.log(prior[columns]),  # which the text and the neighbours would each count
            *(np.log(values_at(heard, columns) + FLOOR) for heard in far),
            *(values_at(_product(around, near), columns) for near in (beliefs, labels)),
            *(_lift(_product(links[pages], hinted), columns, prior) for links, hinted in hints),
            *(_others(links[pages], sums, beliefs[pages], columns) for links, sums in fellows),
        ]
        yield Candidates(columns, np.stack(evidence, axis=2))


def _hints(links: csr_array, labels: csr_array, beliefs: csr_array) -> csr_array:
    """For each page, the categories of the examples that have links to pages of its kind."""
    by_target = shares(_product(csr_array(_product(links, labels).T), labels))
    return _product(beliefs, by_target)


def _others(links: csr_array, sums: csr_array, own: csr_array, columns: Array) -> Array:
    """The beliefs that meet at the far ends of a page's links, less its own."""
    echo = np.diff(links.indptr)[:, None] * values_at(own, columns)
    return np.asarray(np.log(np.maximum(values_at(_product(links, sums), columns) - echo, 0) + 0.3))


def _lift(votes: csr_array, columns: Array, prior: Array) -> Array:
    """How much likelier a category is for a page with such neighbours than for any page."""
    lifted = values_at(votes, columns) / prior[columns]
    return np.asarray(np.log((lifted + 1) / (votes.sum(axis=1)[:, None] + 1)))


def _spread(links: csr_array, start: csr_array) -> csr_array:
    spread = start
    for _ in range(HOPS - 1):
        spread = FROM_NEIGHBOURS * _product(links, spread) + (1 - FROM_NEIGHBOURS) * start
    return csr_array(spread)
