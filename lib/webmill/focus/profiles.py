"""Weighted terms, with which texts are compared by cosine."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, encode, numbers
from webmill.focus.terms import Terms, rows_of
from webmill.kernel import Array
from webmill.table import STRING

# The share of the examples' own score that a page needs; and the least, and that of one example.
SHARE_OF_TYPICAL, LEAST_THRESHOLD, LONE_THRESHOLD = 0.6, 0.075, 0.15


class Profile:
    """A few words. Texts are weighed by their counts alone, so a score never shifts."""

    threshold = 0.1
    damping = 2.0
    """Added to a span's squared length, so that one lucky word does not make a perfect anchor."""

    def __init__(self, words: list[str], stemmer: str) -> None:
        self.terms = Terms(pa.array(words, STRING), stemmer).names[1:]
        self._weights = np.ones(len(self.terms)) / np.sqrt(max(len(self.terms), 1))

    def cosines(self, texts: Terms) -> Array:
        rarity, wanted = self._weigh(texts)
        rows, terms, counts = texts.bags
        weights = self._dampen(counts) * rarity[terms]
        lengths = np.sqrt(np.bincount(rows, weights**2, texts.size))
        products = np.bincount(rows, weights * wanted[terms], texts.size)
        return np.asarray(products / np.maximum(lengths, 1e-9))

    def spans(self, texts: Terms, starts: Array, ends: Array) -> Array:
        """About the cosines of some short runs of tokens."""
        rarity, wanted = self._weigh(texts)
        products, squares = (
            np.append(0, np.cumsum(values[texts.codes])) for values in (rarity * wanted, rarity**2)
        )
        lengths = np.sqrt(squares[ends] - squares[starts] + self.damping)
        return np.asarray((products[ends] - products[starts]) / lengths)

    def _weigh(self, texts: Terms) -> tuple[Array, Array]:
        rows = numbers(pc.index_in(texts.names, self.terms).fill_null(-1))
        rarity = self._rarity(texts.names)
        rarity[0] = 0
        return rarity, np.append(self._weights, 0)[rows]

    def _rarity(self, terms: Column) -> Array:
        return np.ones(len(terms))

    def _dampen(self, counts: Array) -> Array:
        return counts


class GenreProfile(Profile):
    """A genre shows in many of its words together. A page that repeats one is about that word."""

    threshold = 0.15

    def cosines(self, texts: Terms) -> Array:
        """The geometric mean of the cosine and the share of the words that a text holds."""
        is_ours = self._weigh(texts)[1][texts.bags.terms] > 0
        held = np.bincount(texts.bags.texts[is_ours], minlength=texts.size)
        return np.asarray(np.sqrt(super().cosines(texts) * held / len(self.terms)))


class ExampleProfile(Profile):
    """The centroid of some examples by TF-IDF, in which a term counts once more for each example
    that holds it: what they share is the topic, and the rest is each one's own business."""

    damping = 20.0

    def __init__(self, topic_terms: pa.Table, frequencies: Array) -> None:
        self._frequencies = frequencies
        examples = encode(topic_terms["example"])[0]
        codes, self.terms = encode(topic_terms["term"])
        weights = self._dampen(numbers(topic_terms["count"])) * self._rarity(self.terms)[codes]
        weights /= np.sqrt(np.bincount(examples, weights**2))[examples]
        sums, holders = np.bincount(codes, weights), np.bincount(codes)
        centroid = sums * holders
        self._weights = centroid / np.linalg.norm(centroid)

        # Each example is scored against the centroid of the others.
        others = (sums[codes] - weights) * (holders[codes] - 1)
        squares = centroid @ centroid + np.bincount(examples, others**2 - centroid[codes] ** 2)
        typical = np.bincount(examples, weights * others) / np.sqrt(np.maximum(squares, 1e-9))
        learnt = max(SHARE_OF_TYPICAL * typical.mean(), LEAST_THRESHOLD)
        self.threshold = round(learnt, 6) if len(typical) > 1 else LONE_THRESHOLD

    def _rarity(self, terms: Column) -> Array:
        pages = self._frequencies[-1]
        holders = np.minimum(self._frequencies[rows_of(terms)], pages)
        return np.asarray(np.log((pages + 1) / (holders + 0.5)))

    def _dampen(self, counts: Array) -> Array:
        return np.asarray(1 + np.log(counts))
