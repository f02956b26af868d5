"""Decide which words may be keywords. Each is judged among the pages of its own language."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, flatten, numbers, owners, sums_by
from webmill.kernel import Array
from webmill.mining.settings import TermsetSettings
from webmill.table import STRING
from webmill.text.analyser import folded
from webmill.text.stop_words import stop_words_of

# In a small collection, a tenth of the pages is hardly more than the minimum support.
SMALL_COLLECTION_DF = 30
# Three characters from a letter on, or a pair of Han or Hangul. Other scripts without spaces are
# indexed as pairs too, but those are mere syllables.
SYLLABIC = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\x{3000}-\x{30FF}\x{FF66}-\x{FF9F}"
PAIRED = r"(?:[^\P{Han}的了是在和或与與这這]|\p{Hangul})"  # a particle ends a word
WORDLIKE = rf"^[^\PL\p{{Han}}{SYLLABIC}].{{2,}}|^{PAIRED}{{2}}$"
PAGES_FOR_EACH_USE = 20_000  # keeps the candidates of a million pages small enough to share


def least_df(pages: int, settings: TermsetSettings) -> int:
    """A word of a single page leads to no other."""
    return min(max(pages // PAGES_FOR_EACH_USE, 2), settings.min_count(pages))


def most_df(pages: Array, settings: TermsetSettings) -> Array:
    relaxed = np.minimum(pages / 2, SMALL_COLLECTION_DF)
    return np.asarray(np.maximum(settings.max_share * pages, relaxed))


def count_by_language(terms: pa.Table, languages: pa.Array) -> pa.Table:
    """Given rows of `terms` and the language of each: term, language and df in the main text."""
    flat, offsets = flatten(terms["terms"])
    in_main = np.flatnonzero(numbers(flatten(terms["weights"])[0]) > 0)
    uses = {"term": flat.take(in_main), "language": languages.take(owners(offsets)[in_main])}
    return sums_by(pa.table(uses | {"df": np.ones_like(in_main)}), "term", "language")


def judge_words(
    vocabulary: pa.Table, foreign: pa.Table, pages: Mapping[str, int], settings: TermsetSettings
) -> pa.Table:
    """Turn rows of `vocabulary` into candidates.

    pages has the size of each language, the main one first; foreign counts the terms of the others.
    Terms that several stemmers made of one word are judged together.
    """
    word, words = encode(vocabulary["word"])
    sizes = np.array([*pages.values()])
    df = _df_by_language(vocabulary, word, foreign, list(pages))
    total, home = df.sum(axis=1), df.argmax(axis=1)
    # What a few pages in one language share may well be their subject.
    is_large = sizes[home] >= SMALL_COLLECTION_DF
    home_df = np.where(is_large, df.max(axis=1), total)
    home_size = np.where(is_large, sizes[home], sizes.sum())

    plain = folded(words)
    is_function_word = _is_among(plain, stop_words_of("en"))
    for n, (language, size) in enumerate(pages.items()):
        # "Die" and "war" stay keywords unless they are at home in the German pages.
        is_at_home = df[:, n] * (sizes.sum() - size) >= 2 * (total - df[:, n]) * size
        is_function_word |= _is_among(plain, stop_words_of(language)) & (is_at_home | (home == n))
    is_telling = ~is_function_word & numbers(pc.match_substring_regex(words, WORDLIKE))
    judged = {
        "idf": np.log((home_size + 1) / np.maximum(home_df, 1)),
        "is_function_word": is_function_word,
        "is_telling": is_telling,
        "is_rare": home_df <= most_df(home_size, settings),
        "is_frequent": total >= settings.min_count(int(sizes.sum())),
    }
    for name, values in judged.items():
        vocabulary = vocabulary.append_column(name, pa.array(values[word]))
    return vocabulary


def _df_by_language(
    vocabulary: pa.Table, word: Array, foreign: pa.Table, languages: list[str]
) -> Array:
    """Words by languages."""
    df = np.zeros((word.max(initial=-1) + 1, len(languages)), np.int64)
    ours = foreign.filter(pc.is_in(foreign["term"], vocabulary["term"]))
    terms = numbers(pc.index_in(ours["term"], vocabulary["term"]))
    columns = numbers(pc.index_in(ours["language"], pa.array(languages, STRING)))
    np.add.at(df, (word[terms], columns), numbers(ours["df"]))
    df[:, 0] = np.bincount(word, numbers(vocabulary["main_df"])) - df.sum(axis=1)
    return df


def _is_among(words: pa.Array, listed: frozenset[str]) -> Array:
    return numbers(pc.is_in(words, pa.array(list(listed), STRING)))
