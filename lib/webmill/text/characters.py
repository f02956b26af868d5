"""What each Unicode character is to the analyser, and how spellings fold together."""

import re
import unicodedata
from functools import cache

import numpy as np

from webmill.kernel import Array

SEPARATOR, LETTER, MARK, UNSPACED = range(4)

# Scripts that put no spaces between words, or join endings to them, as (first, last).
UNSPACED_RANGES = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x3007),  # ideographic marks
    (0x3040, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7A3),  # Hangul
    (0xF900, 0xFAFF),  # Han compatibility forms
    (0xFF66, 0xFF9F),  # half-width kana
)
HAN_PLANES = slice(0x20000, 0x40000)
INVISIBLE = "\u00ad\u200c\u200d\u2060"  # soft hyphen and joiners
# The accents of Latin, Greek and Cyrillic. The marks of other scripts are part of the spelling.
# Cyrillic й is a letter of its own.
DROPPED = re.compile(f"(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\ufe00-\ufe0f{INVISIBLE}]")


@cache
def character_classes() -> Array:
    """The class of every code point."""
    characters = (
        np.arange(HAN_PLANES.start, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    )
    categories = "".join(map(unicodedata.category, characters))
    major = np.frombuffer(categories.encode(), "S1")[::2]
    classes = np.full(0x110000, SEPARATOR, np.uint8)
    classes[np.flatnonzero((major == b"L") | (major == b"N"))] = LETTER
    classes[np.flatnonzero(major == b"M")] = MARK
    classes[[*map(ord, INVISIBLE), 0xFF9E, 0xFF9F]] = MARK  # with half-width kana's voicing marks
    classes[HAN_PLANES] = UNSPACED
    for first, last in UNSPACED_RANGES:
        script = classes[first : last + 1]
        script[script == LETTER] = UNSPACED
    return classes


def fold(word: str) -> str:
    """Remove case, accents and compatibility forms: CRÈME gives creme, and Straße strasse."""
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", DROPPED.sub("", decomposed)).replace("ı", "i")
