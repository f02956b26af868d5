"""Read what people type as a query. What is not well-formed syntax is taken as words."""

import re
from collections.abc import Callable

from webmill.search.syntax.precedence import GroupBuilder
from webmill.search.syntax.query import IN_ORDER, Group, Query, Text
from webmill.text.stop_words import STOP_WORDS

TOKEN = re.compile(
    r"""
    (?: ( (?<![^\s(]) (?: \+ | -(?! [-\d] | [A-Za-z](?![^\s)]) ) ) )?  # not in -40, --force or -m
        (?: ([^\W\d][\w.-]{0,63}) : )?              # a field
        (?: (\()
          | (["“„] [^"“”]* ["“”]) (~\d{0,6})?
          | ([^\s()"“”„^]+) )
      | (\)) )
    (?: \^ (\d{1,6} (?:\.\d+)? | \.\d+) (?![^\s)]) )?
    """,
    re.VERBOSE,
)
OPERATORS = {"AND": "AND", "&&": "AND", "OR": "OR", "||": "OR", "NOT": "NOT"}
NEAR = re.compile(r"NEAR(?:/(\d{1,6}))?")
FLAG = re.compile(r"\s*-[A-Z]\w+\s*")  # -Wall, by itself, is something to look for
SHOUTED = re.compile(r"\s+[A-Z]{2,}\b(?!:)(?P<operator>\s+(?:AND|OR|&&|\|\|)\s)?")
DEFAULT_SLOP = 10
MAX_DEPTH = 32  # brackets inside more than so many are passed over

# Two words side by side, neither an operator nor in quotes, are what no formal query has.
_BARE = r"(?!(?:AND|OR|NOT|NEAR)\b)[^\W_]"
PROSE = re.compile(rf"(?:^|\s){_BARE}[^\s:*^]*\s+{_BARE}[^\s:*^]*(?:\s|$)")
QUOTED = re.compile(r"""["“„][^"“”]*["“”]""")
SYNTAX = re.compile(r"""["“„(:*^+-]|AND|OR|NOT|NEAR|&&|\|\|""")


def is_prose(typed: str) -> bool:
    """Whether any brackets, signs and quotes are likely to be mere punctuation."""
    return bool(PROSE.search(QUOTED.sub('""', typed)))


def parse_prose(typed: str) -> Query:
    texts = typed.replace("*", " ").split()
    return Query(Group([], [Text(text) for text in texts], []), texts)


def parse(typed: str, is_field: Callable[[str], bool]) -> Query:
    if FLAG.fullmatch(typed):
        return parse_prose(typed)
    parser = _Parser(typed, is_field)
    return Query(parser.group("", 0), parser.texts)


class _Parser:
    def __init__(self, typed: str, is_field: Callable[[str], bool]) -> None:
        self._tokens, self._is_field = TOKEN.finditer(typed), is_field
        self.texts: list[str] = []

    def group(self, outer_field: str, depth: int) -> Group:
        """Read up to the closing bracket, or to the end."""
        group, written = GroupBuilder(self.texts), ""
        for token in self._tokens:
            before, written = written, token[0]
            sign, name, opening, quoted, tilde, word, closing, boost = token.groups("")
            field = outer_field
            if name and self._is_field(name):
                field = name
            elif name and word:
                word = f"{name}:{word}"
            elif name:
                group.add(self._text(Text(name, outer_field)), sign)
            is_plain = sign or name or (word == "NOT" and self._is_jargon(before, token, group))
            if not is_plain and _takes_as_operator(word, group):
                continue
            if closing and depth:
                return group.finish(float(boost or 1))
            if word:
                group.add(self._text(Text(word, field, False, IN_ORDER, float(boost or 1))), sign)
            elif quoted:
                slop = int(tilde[1:] or DEFAULT_SLOP) if tilde else IN_ORDER
                phrase = Text(quoted[1:-1], field, True, slop, float(boost or 1))
                group.add(self._text(phrase), sign)
            elif opening and depth < MAX_DEPTH:
                group.add(self.group(field, depth + 1), sign)
        if not depth and not self.texts and group.operator_word:
            return Group([], [self._text(Text(group.operator_word))], [])  # AND alone is a word
        return group.finish(1.0)

    def _text(self, text: Text) -> Text:
        self.texts.append(text.text)
        return text

    def _is_jargon(self, before: str, token: re.Match[str], group: GroupBuilder) -> bool:
        """As in NOT NULL and IF NOT EXISTS, where there is nothing to take the word away from."""
        shouted = SHOUTED.match(token.string, token.end())
        if not shouted or group.operator or group.is_negated:
            return False
        return before.lower() in STOP_WORDS if self.texts else not shouted["operator"]


def _takes_as_operator(word: str, group: GroupBuilder) -> bool:
    if word == "NOT":
        group.is_negated = not group.is_negated
    elif word in OPERATORS:
        group.operator = OPERATORS[word]
    elif word.startswith("NEAR") and (near := NEAR.fullmatch(word)):
        group.operator, group.slop = "NEAR", int(near[1] or DEFAULT_SLOP)
    else:
        return False
    group.operator_word = word
    return True
