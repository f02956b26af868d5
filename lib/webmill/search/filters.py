"""Find the pages that meet a condition on their site, language, category or own columns."""

import re
from contextlib import suppress
from functools import lru_cache, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import buffers, encode, numbers, owners
from webmill.errors import UsageError
from webmill.kernel import Array
from webmill.search.facets import Groups
from webmill.search.index import Index
from webmill.search.syntax.clauses import TEXT_FIELDS, Bonus, Filter
from webmill.table import STRING
from webmill.text.analyser import terms_of, tokenise, tokenise_texts
from webmill.urls import normalise

BUILT_IN = ("site", "lang", "language", "id")
COMPARISON = re.compile(r"(<=|>=|<|>|=)(.+)|(.*?)\.\.(.*)", re.DOTALL)
COMPARE = {
    "<": pc.less,
    "<=": pc.less_equal,
    ">": pc.greater,
    ">=": pc.greater_equal,
    "=": pc.equal,
}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Filters:
    def __init__(self, index: Index) -> None:
        self._index, self.groups = index, Groups(index)
        self._built_in = (*BUILT_IN, "category") if self.groups.has_categories else BUILT_IN
        self.within = lru_cache(64)(self._within)
        self.pages = lru_cache(256)(self._pages)
        self._column = lru_cache(16)(index.pages.column)

    def is_filter(self, name: str) -> bool:
        return name.lower() in self._built_in or self._own_column(name) is not None

    def is_field(self, name: str) -> bool:
        return name.lower() in TEXT_FIELDS or self.is_filter(name)

    def _within(self, category: str | None, site: str | None) -> Bonus | None:
        """The pages that are both in the category and on the site, if either is given."""
        choices = (category, self.groups.in_category), (site, self.groups.on_site)
        if not (given := [pages_of(name) for name, pages_of in choices if name]):
            return None
        pages = reduce(np.intersect1d, given)
        return Bonus("within", pages, np.zeros(len(pages)))

    def _own_column(self, name: str) -> str | None:
        columns = self._index.pages.own_columns
        return name if name in columns else {c.lower(): c for c in columns}.get(name.lower())

    def _pages(self, condition: Filter) -> Array:
        """Ascending. A record's own column comes before a built-in name."""
        name, value = condition.name.lower(), condition.value.encode(errors="replace").decode()
        if column := self._own_column(condition.name):
            meets = _meets(self._column(column), value)
        elif name == "site":
            meets = pc.match_substring_regex(self._column("url"), _site_pattern(value))
        elif name == "category":
            with suppress(UsageError):  # no query is an error
                return self.groups.in_category(value)
            return np.zeros(0, np.uint32)
        elif name == "id":
            ids = self._index.ids
            meets = pc.starts_with(ids, value[:-1]) if value.endswith("*") else pc.equal(ids, value)
        else:
            pattern = f"(?i)^{_escaped(value)}($|[-_])"
            meets = pc.match_substring_regex(self._index.languages, pattern)
        return np.flatnonzero(numbers(meets.fill_null(False))).astype(np.uint32)


def _site_pattern(site: str) -> str:
    """A host with its subdomains, and perhaps a port and the first folders of a path."""
    address = normalise(site if "://" in site else f"http://{site.lstrip('*.')}")
    host, _, path = (address or site).partition("://")[2].partition("/")
    folders = rf"/{_escaped(path.rstrip('/*'))}($|[/?.])" if path.strip("/*") else "($|[/?])"
    return rf"^[^/]*//([^/]*[.@])?(?i:{_escaped(host)})(:\d+)?{folders}" if host else "$.^"


def _escaped(text: str) -> str:
    return "".join(rf"\x{{{ord(character):x}}}" for character in text[:2048])


def _meets(column: pa.Array, value: str) -> pa.Array:
    tests = [("=", value)]
    if found := COMPARISON.fullmatch(value):
        tests = [(found[1], found[2])] if found[1] else [(">=", found[3]), ("<=", found[4])]
    elif column.type == STRING:
        return _has_words(column, value)
    try:
        results = [COMPARE[sign](column, _typed(text, column.type)) for sign, text in tests if text]
    except (ValueError, KeyError, OverflowError):
        results = []
    return reduce(pc.and_, results) if results else pa.nulls(len(column), pa.bool_())


def _typed(text: str, kind: pa.DataType) -> pa.Scalar:
    if kind == STRING:
        return pa.scalar(text, STRING)
    if pa.types.is_boolean(kind):
        return pa.scalar(TRUTHS[text.lower()])
    is_whole = pa.types.is_integer(kind) and text.lstrip("-").isdigit()
    return pa.scalar(int(text) if is_whole else float(text))


def _has_words(column: pa.Array, value: str) -> pa.Array:
    """Whether each text has the value's words in a row, whatever their case and accents."""
    asked = tokenise_texts([value])
    wanted = terms_of([asked.words[n] for n in asked.spelling], "none")
    if not wanted:
        return pc.equal(column, value)
    codes, distinct = encode(column.fill_null(""))
    tokens = tokenise(*buffers(distinct))
    folded, owner = pa.array(terms_of(tokens.words, "none"), STRING), owners(tokens.offsets)
    firsts = np.arange(max(len(owner) - len(wanted) + 1, 0))
    firsts = firsts[owner[firsts] == owner[firsts + len(wanted) - 1]]
    for place, word in enumerate(wanted):
        is_prefix = value.endswith("*") and place == len(wanted) - 1
        is_word = numbers(pc.starts_with(folded, word) if is_prefix else pc.equal(folded, word))
        firsts = firsts[is_word[tokens.spelling[firsts + place]]]
    return pa.array(np.isin(codes, owner[firsts]))
