"""One text, made ready to be compared passage by passage."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.copies.passages import RUN_WORDS, Words
from webmill.copies.shingles import codes_of, shingle, words_of
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.analyser import terms_of
from webmill.text.languages import language_codes, languages_of, stemmers_of
from webmill.text.settings import TextSettings
from webmill.text.stop_words import stop_words_of

QUERY_WORDS = 16  # so a copied passage of twice this length fills some query


class Wording(NamedTuple):
    """How to read a text, and all that it is compared with."""

    stemmer: str
    stop_words: frozenset[str]
    shingle_words: int


def wording_of(text: str, settings: TextSettings, shingle_words: int) -> Wording:
    language = languages_of(pa.array([text.encode(errors="replace")], STRING), pa.nulls(1, STRING))
    [stemmer], [code] = stemmers_of(language, settings)[1], language_codes(language, settings)
    return Wording(stemmer, stop_words_of(code.as_py()), shingle_words)


class Text:
    def __init__(self, text: str, wording: Wording) -> None:
        self._bytes, self._wording = text.encode(errors="replace"), wording
        self._tokens = tokens = words_of(pa.array([self._bytes], STRING), with_extents=True)
        self.word_count = len(tokens.spelling)
        is_telling = [word not in wording.stop_words for word in terms_of(tokens.words, "none")]
        stems = (codes_of(tokens, wording.stemmer) * np.array(is_telling, bool))[tokens.spelling]
        self.words = Words(np.arange(self.word_count), shingle(tokens, RUN_WORDS).hashes, stems)

    @cached_property
    def shingles(self) -> Array:
        return shingle(self._tokens, self._wording.shingle_words).as_sets().hashes

    def queries(self) -> list[str]:
        """Its fingerprint: every stretch of it, since any one may be all that was copied."""
        firsts = np.arange(0, self.word_count, QUERY_WORDS)
        lasts = np.minimum(firsts + QUERY_WORDS, self.word_count) - 1
        return [text for text, _, _ in self.cut(np.maximum(lasts + 1 - QUERY_WORDS, 0), lasts)]

    def cut(self, firsts: Array, lasts: Array) -> list[tuple[str, int, int]]:
        """Some ranges of words, each as its text, its first character and its end."""
        bounds = np.stack([self._tokens.extents[firsts, 0], self._tokens.extents[lasts, 1]])
        texts = [self._bytes[start:end].decode() for start, end in bounds.T.tolist()]
        return list(zip(texts, *np.searchsorted(self._characters, bounds).tolist(), strict=True))

    @cached_property
    def _characters(self) -> Array:
        return np.flatnonzero(np.frombuffer(self._bytes, np.uint8) & 0xC0 != 0x80)
