"""Read a day as people and their software write it."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

# How the names begin in English, French, German, Italian, Portuguese and Spanish.
_MONTHS = """jan|jän|ene|gen feb|f[eé]v m[aä]r a[pbv]r ma[yig] jun|juin|giu jul|juil|lug aug|aoû|ago
    se[pt] o[ckut]t nov d[eéi][cz]""".split()  # noqa: SIM905

_YEAR, _DAY = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>\d\d?)"
_NUMBER, _NAME = r"(?P<month>\d\d?)", rf"\b(?P<month>{'|'.join(_MONTHS)})[^\W\d]*\.?"
_ORDINAL = r"(?:st|nd|rd|th|er|\.)?"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.年년] ?{_NUMBER}[-/.月월] ?{_DAY}",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}{_ORDINAL}[ -](?:de |of )?{_NAME},?[ -](?:de )?{_YEAR}",
        rf"{_NAME} {_DAY}{_ORDINAL},? {_YEAR}",
        rf"{_DAY}\. ?{_NUMBER}\. ?{_YEAR}",
        # 03/04/2021 may be either of two days, so only a day that is no month is read.
        rf"(?P<day>1[3-9]|[23]\d)/{_NUMBER}/{_YEAR}",
        rf"{_NUMBER}/(?P<day>1[3-9]|[23]\d)/{_YEAR}",
    )
]


@lru_cache(maxsize=1024)  # a generated site has one date on every page
def day_in(text: str) -> date | None:
    """The first day that a text names."""
    text = " ".join(text.split())
    matches = filter(None, (form.search(text) for form in _FORMS))
    for found in sorted(matches, key=lambda match: match.start()):
        with suppress(ValueError):
            return date(int(found["year"]), _month(found["month"]), int(found["day"]))
    return None


def _month(written: str) -> int:
    named = (n for n, names in enumerate(_MONTHS, 1) if re.match(names, written, re.IGNORECASE))
    return next(named, None) or int(written)
