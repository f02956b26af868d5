"""Which language a page is in, and so which stemmer reads it."""

from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pycld2
import Stemmer

from webmill.arrays import Column, buffers, encode, gather_strings, numbers
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.settings import TextSettings

SAMPLE_BYTES = 1024
# Other languages quote English titles, and have words such as "is" and "of" themselves.
ENGLISH = r"(?s)\bthe\b.*\b(the|and|that|with|this|from)\b"
OTHER_LETTER = r"[^\x00-\x7f\PL]"
PROSE = r"(( [A-Z][a-z]+)? [a-z]+,?){6}"  # German nouns have capitals
CLD2_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}  # where they are not ISO 639-1's
_STEMMED = """
    ar:arabic hy:armenian eu:basque ca:catalan cs:czech da:danish nl:dutch en:english eo:esperanto
    et:estonian fi:finnish fr:french de:german el:greek hi:hindi hu:hungarian id:indonesian ga:irish
    it:italian lt:lithuanian ne:nepali no:norwegian nb:norwegian nn:norwegian fa:persian pl:polish
    pt:portuguese ro:romanian ru:russian sr:serbian hr:serbian bs:serbian es:spanish sv:swedish
    ta:tamil tr:turkish yi:yiddish
"""
SNOWBALL = dict(pair.split(":") for pair in _STEMMED.split())
CODES = {name: code for code, name in reversed(SNOWBALL.items())}


def languages_of(texts: Column, declared: Column) -> pa.Array:
    """The declared language of each text, or else the one detected in its middle, or else null."""
    languages = declared.to_pylist()
    rows = np.flatnonzero(numbers(declared.is_null()))
    chunks = texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]
    samples = pa.chunked_array([_middles(chunk) for chunk in chunks], STRING).take(rows)
    # Most undeclared text is English or is not prose, and that much a pattern can tell at once.
    is_plain = ~_matches(samples, OTHER_LETTER, ~numbers(pc.string_is_ascii(samples)))
    is_english = _matches(samples, ENGLISH, is_plain)
    in_doubt = ~is_plain | _matches(samples, PROSE, is_plain & ~is_english)
    for row in rows[is_english].tolist():
        languages[row] = "en"
    for row, sample in zip(
        rows[in_doubt].tolist(), samples.filter(in_doubt).to_pylist(), strict=True
    ):
        languages[row] = _detect(sample)
    return pa.array(languages, STRING)


def stemmers_of(languages: Column, settings: TextSettings) -> tuple[Array, list[str]]:
    """The distinct stemmers that some pages need, and each page's number among them."""
    codes, distinct = encode(languages.fill_null(""))
    chosen = [_stemmer_for(language, settings) for language in distinct.to_pylist()]
    stemmers = sorted(set(chosen)) or [_stemmer_for("", settings)]
    return np.array([stemmers.index(name) for name in chosen], np.int64)[codes], stemmers


def language_codes(languages: Column, settings: TextSettings) -> pa.Array:
    """Each page's language as a bare code, such as en."""
    codes, distinct = encode(languages.fill_null(""))
    bare = [_code(language) or _code(settings.language) for language in distinct.to_pylist()]
    return pa.array(bare, STRING).take(codes)


def _middles(texts: pa.Array) -> pa.Array:
    data, offsets = buffers(texts)
    starts = np.maximum((offsets[:-1] + offsets[1:] - SAMPLE_BYTES) // 2, offsets[:-1])
    return gather_strings(data, starts, np.minimum(starts + SAMPLE_BYTES, offsets[1:]))


def _matches(texts: Column, pattern: str, among: Array) -> Array:
    matches = among.copy()
    matches[among] = numbers(pc.match_substring_regex(texts.filter(among), pattern))
    return matches


def _detect(sample: str) -> str | None:
    with suppress(pycld2.error):  # it refuses control characters
        is_reliable, _, [(_, code, _, _), *_] = pycld2.detect(sample, isPlainText=True)
        if is_reliable and code != "un":
            return str(CLD2_CODES.get(code, code))
    return None


def _stemmer_for(language: str, settings: TextSettings) -> str:
    if settings.stemmer != "auto":
        return settings.stemmer
    return _snowball_name(language) or _snowball_name(settings.language) or "none"


@cache
def _snowball_name(language: str) -> str | None:
    name = SNOWBALL.get(code := _code(language), code)
    return name if name in Stemmer.algorithms() else None


def _code(language: str) -> str:
    """One code for each language, whether a page says en, en-GB or English."""
    name = language.strip().lower().replace("_", "-").partition("-")[0]
    return CODES.get(name, name)
