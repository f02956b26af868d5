"""Describe some of a site's URLs by a few regular expressions."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np
import pyarrow.compute as pc

from webmill.arrays import Column, encode, numbers
from webmill.kernel import Array

STRAY_COST = 0.25  # an expression may match four pages in vain for each that is wanted
MAX_EXPRESSIONS = 60
PARTS = r"^(?P<folder>[^?]*/)(?P<name>[^?/]*)(?P<query>.*)$"
ANY, WORD = "[^/?]+", r"[\w.]+"


def paths_of(urls: Column) -> Column:
    """What follows the host, so that a pattern outlasts a move of its site."""
    return pc.replace_substring_regex(urls, "^[^/]*//[^/]*", "", max_replacements=1)


def matching(paths: Column, expressions: list[str]) -> Array:
    """Which paths match one of the expressions from end to end."""
    if not expressions:
        return np.zeros(len(paths), bool)
    return numbers(pc.match_substring_regex(paths, f"^(?:{'|'.join(expressions)})$"))


class Describer:
    def __init__(self, paths: Column) -> None:
        parts = pc.extract_regex(paths, PARTS)
        self._parts = [encode(pc.struct_field(parts, number)) for number in range(3)]

    def describe(self, wanted: Array, unwanted: Array) -> list[str]:
        """Cover the wanted paths one expression at a time, each the best that fits one of them."""
        found: dict[str, Array] = {}
        worth = np.where(wanted, 1.0, -STRAY_COST * unwanted)
        while len(left := np.flatnonzero(worth > 0)):
            if len(found) >= MAX_EXPRESSIONS:
                worth = np.maximum(worth, 0)  # there is no rule to find, so be done
            expression, matches = self._best_for(left[len(left) // 2], worth)
            found = {one: rows for one, rows in found.items() if (rows & wanted & ~matches).any()}
            found[expression] = matches
            worth[matches] = 0
        return sorted(found)

    def _best_for(self, row: int, worth: Array) -> tuple[str, Array]:
        choices = []
        for (codes, values), widen in zip(self._parts, (_folders, _names, _queries), strict=True):
            expressions = dict.fromkeys(widen(values[codes[row]].as_py()))
            choices.append([(one, matching(values, [one])[codes]) for one in expressions])
        best = max(  # the first among equals
            product(*choices),
            key=lambda parts: worth[parts[0][1] & parts[1][1] & parts[2][1]].sum(),
        )
        pieces, matches = zip(*best, strict=True)
        return "".join(pieces), np.logical_and.reduce(matches)


# Each of these yields the expressions that fit one part of a URL, the narrowest first. But a number
# is taken to stand for any, unless the site shows otherwise.


def _folders(folder: str) -> Iterator[str]:
    names = folder.split("/")[1:-1]
    yield from _spellings(folder)
    for fixed in reversed(range(len(names))):
        start = _spellings("/".join(["", *names[:fixed], ""]))[0]
        ends = (
            [(0, "")] if fixed == len(names) - 1 else [(1, _spellings(names[-1])[0] + "/"), (0, "")]
        )
        for (kept, end), name in product(ends, (ANY, WORD)):
            if (open_names := len(names) - fixed - kept) < 3:
                yield start + f"{name}/" * open_names + end
            yield f"{start}({name}/)+{end}"


def _names(name: str) -> Iterator[str]:
    yield from _spellings(name)
    suffix = name.removeprefix(stem := re.sub(r"\.\w{1,5}$", "", name))
    words = re.split("([-_])", stem)
    if len(words) > 1:
        yield _spellings("".join(words[:2]))[0] + ANY + _escape(suffix)
        yield ANY + _spellings("".join(words[-2:]))[0] + _escape(suffix)
    if stem:
        yield from (ANY + _escape(suffix), WORD + _escape(suffix))


def _queries(query: str) -> Iterator[str]:
    yield from _spellings(query)
    pairs = [pair.partition("=") for pair in query[1:].split("&")] if query else []
    for opened in [*([n] for n in range(len(pairs))), range(len(pairs))] if pairs else ():
        yield r"\?" + "&".join(
            _escape(name + equals) + "[^&]*"
            if n in opened
            else _spellings(name + equals + value)[0]
            for n, (name, equals, value) in enumerate(pairs)
        )


def _spellings(text: str) -> list[str]:
    pieces = re.split(r"(?<![%A-Za-z\d])\d+|(?<=[a-z])\d+(?=\.|$)", text)
    return [r"\d+".join(map(_escape, pieces)), _escape(text)]


def _escape(text: str) -> str:
    return re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text).replace("'", r"\x27")
