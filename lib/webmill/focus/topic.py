"""Score pages, links and URLs against a topic."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, flatten, numbers, owners
from webmill.errors import UsageError
from webmill.focus.profiles import ExampleProfile, GenreProfile, Profile
from webmill.focus.settings import FocusSettings
from webmill.focus.terms import Terms, whole_texts
from webmill.kernel import Array
from webmill.table import STRING

CONTEXT_WORDS = 10  # on either side of an anchor
CONTEXT_WEIGHT = 0.5
DECIMALS = 6  # beyond these, a sum depends on which pages share a batch


class Scores(NamedTuple):
    score: Array
    is_relevant: Array


class Topic:
    """A subject, a genre or both. The two are scored apart, and a page needs some of each."""

    def __init__(
        self, settings: FocusSettings, stemmer: str, topic_terms: pa.Table, frequencies: pa.Table
    ) -> None:
        self._settings, self._stemmer = settings, stemmer
        self._profiles: list[Profile] = (
            [GenreProfile(settings.genre, stemmer)] if settings.genre else []
        )
        if settings.examples:
            self._profiles.append(ExampleProfile(topic_terms, frequencies["pages"].to_numpy()))
        elif settings.words:
            self._profiles.append(Profile(settings.words, stemmer))
        usual = self._profiles[0].threshold
        self.threshold = usual if settings.threshold is None else settings.threshold

    def read(self, pages: pa.Table, with_places: bool = False) -> Terms:
        return Terms(whole_texts(pages), self._stemmer, with_places)

    def score_pages(self, texts: Terms, urls: Column) -> Scores:
        cosines = np.array([profile.cosines(texts) for profile in self._profiles])
        scores = cosines.mean(axis=0)
        if self._settings.genre:
            scores = (1 - self._settings.url_weight) * scores + self.score_urls(urls)
        scores = scores.round(DECIMALS)
        has_each = (cosines > 0).all(axis=0) | (self.threshold == 0)
        return Scores(scores, has_each & (scores >= self.threshold))

    def score_links(self, texts: Terms, links: Column) -> Array:
        """Each link by its anchor, and by the words around it."""
        flat, offsets = flatten(links)
        pages = owners(offsets)
        starts, ends = (texts.token_at(pages, numbers(flat.field(n))) for n in ("start", "end"))
        before = np.maximum(starts - CONTEXT_WORDS, texts.offsets[pages])
        after = np.minimum(ends + CONTEXT_WORDS, texts.offsets[pages + 1])
        spans = self._spans(texts, np.append(starts, before), np.append(ends, after))
        anchors, contexts = spans.reshape(2, -1)
        return np.asarray((anchors + CONTEXT_WEIGHT * contexts).round(DECIMALS))

    def score_urls(self, urls: Column) -> Array:
        """By the words after the host, times `focus.url_weight`."""
        if not self._settings.url_weight:
            return np.zeros(len(urls))
        paths = pc.replace_substring_regex(urls.fill_null(""), r"^\w+://[^/]*|\.html?$", "")
        words = Terms(paths, self._stemmer)
        scores = self._spans(words, words.offsets[:-1], words.offsets[1:])
        return np.asarray((self._settings.url_weight * scores).round(DECIMALS))

    def _spans(self, texts: Terms, starts: Array, ends: Array) -> Array:
        return np.asarray(np.mean([one.spans(texts, starts, ends) for one in self._profiles], 0))


def example_terms(examples: pa.Table, settings: FocusSettings, stemmer: str) -> Terms:
    """The topic's words count as one more example."""
    for name in ("words", "genre"):
        if (words := getattr(settings, name)) and not len(Profile(words, stemmer).terms):
            raise UsageError(f"focus.{name} has only words that are too common to mean a topic")
    texts = [*whole_texts(examples).to_pylist(), *filter(None, [" ".join(settings.words)])]
    terms = Terms(pa.array(texts, STRING), stemmer)
    if settings.examples and not len(terms.bags.terms):
        raise UsageError("focus.examples has no words")
    return terms
