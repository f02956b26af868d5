"""Read a page's forms, fill them in, and turn them into URLs as a browser would."""

import re
from collections.abc import Mapping
from copy import copy
from urllib.parse import quote_plus

from selectolax.lexbor import LexborNode

from webmill.crawl.messages import posting
from webmill.focus.fields import BUTTONS, Field
from webmill.focus.markup import Markup, given, label_of

QUERY = "{query}"
SEARCH_NAME = re.compile(r"(?i)q|s|p|qt?ext|query|.*search.*|(key)?words?|terms?|text")
SEARCH_WORD = re.compile(
    r"(?i)search|find|query|look ?up|such|recherch|busca|cerca|zoek|поиск|検索|搜"
)
PERSONAL_NAME = re.compile(r"(?i)e-?mail|user|login|comment|message")
DEED = re.compile(
    r"(?i)subscribe|\b(sign|log) ?(up|in)|\b(register|join|add|buy|vote|save|delete)\b"
)


class Form:
    """A form as one of its buttons submits it: by default the first, as the Enter key does."""

    def __init__(self, node: LexborNode, page: Markup) -> None:
        self._node, self._page = node, page
        self._all = list(map(Field, page.controls_of(node)))
        self.fields = [one for one in self._all if "disabled" not in one.node.attributes]
        self.buttons = [one for one in self.fields if one.kind in BUTTONS]
        self._button = next(iter(self.buttons), None)
        self.encoding = "utf-8" if "utf" in given(node, "accept-charset").lower() else page.encoding

    def by(self, button: Field) -> "Form":
        form = copy(self)
        form._button = button
        return form

    @property
    def is_post(self) -> bool:
        return self._overruled("method").lower() == "post"

    @property
    def action(self) -> str | None:
        written = self._overruled("action").strip()
        return self._page.resolve(written) if written else self._page.url

    def __str__(self) -> str:
        names = dict.fromkeys(one.name for one in self.fields if one.name and one.kind != "hidden")
        return f"a form with {', '.join(names)[:100] or 'no named field'}"

    def objection(self, allow_post: bool) -> str | None:
        """Why it must not be submitted, if there is a reason."""
        if barred := sorted({one.kind for one in self._all} & {"password", "file"}):
            return f"has a {barred[0]} field"
        if not self.action or self._overruled("method").lower() == "dialog":
            return "needs JavaScript"
        if self.is_post and not allow_post:
            return "is sent by POST, which needs hidden.allow_post=true"
        return None

    def likelihood(self) -> int:
        """How many signs say that it searches. Below 0, it signs up, buys or sends a message."""
        kinds = {one.kind for one in self.fields}
        names = [one.name for one in self.fields if one.takes_text]
        about = [given(self._node, name) for name in ("role", "action", "id", "class", "name")]
        about += [label_of(button.node) for button in self.buttons]
        about += [self._label(one) for one in self.fields if one.takes_text]
        signs = ("search" in kinds) + any(map(SEARCH_NAME.fullmatch, names))
        signs += bool(SEARCH_WORD.search(" ".join(about)))
        is_personal = kinds & {"email", "textarea"} or any(map(PERSONAL_NAME.search, names))
        is_deed = self._button and DEED.search(label_of(self._button.node))
        return signs - 2 * bool(is_personal or is_deed)

    def text_field(self, taken: Mapping[str, str], named: str = "") -> str | None:
        """The field for a term, among those that no column fills."""
        if named:
            return next((one.name for one in self.fields if one.name == named), None)
        free = [one for one in self.fields if one.takes_text and one.name not in taken]
        free.sort(key=lambda one: (one.kind != "search", not SEARCH_NAME.fullmatch(one.name)))
        return free[0].name if free else None

    def match(self, columns: list[str]) -> dict[str, str]:
        """The column for each field: the one that shares most words with its name or label."""
        overlaps = [
            (-len(_words(column) & words) / len(_words(column) | words), place, column, one.name)
            for place, one in enumerate(self.fields)
            if one.name and one.kind not in (*BUTTONS, "hidden")
            for words in (_words(one.name), _words(self._label(one)))
            for column in columns
            if _words(column) & words
        ]
        matched: dict[str, str] = {}
        for _, _, column, name in sorted(overlaps):
            if name not in matched and column not in matched.values():
                matched[name] = column
        return matched

    def url(self, values: Mapping[str, str], slot: str = "") -> str:
        """Its submission, with {query} in the field `slot`. Other fields keep their defaults."""
        pairs: list[tuple[str, str | None]] = []
        for one in self.fields:
            if one is self._button:
                pairs += one.pressed()
            elif one.name and one.name not in (slot, *values):
                pairs += [(one.name, value) for value in one.defaults()]
            elif one.name and one.name not in dict(pairs):  # a group of choices gets one value
                pairs.append(
                    (one.name, None if one.name == slot else one.code_for(values[one.name]))
                )
        encoding, action = self.encoding, self.action or ""
        sent = "&".join(
            f"{escape(name, encoding)}={QUERY if value is None else escape(value, encoding)}"
            for name, value in pairs
        )
        return posting(action, sent) if self.is_post else f"{action.partition('?')[0]}?{sent}"

    def _overruled(self, attribute: str) -> str:
        """A button's formaction and formmethod go before the form's own."""
        own = given(self._button.node, f"form{attribute}") if self._button else ""
        return own or given(self._node, attribute)

    def _label(self, field: Field) -> str:
        """Its <label>, else what it says of itself, else the text before it."""
        node = field.node
        labels = [one for one in self._page.select("label[for]") if given(one, "for") == node.id]
        written = [*map(label_of, labels), given(node, "aria-label"), given(node, "placeholder")]
        while not any(written) and node.mem_id != self._node.mem_id and node.parent:
            if not (before := node.prev):
                node = node.parent
            elif before.tag in ("input", "select", "textarea"):
                break
            else:
                written.append((node := before).text(separator=" ").strip()[-60:])
        return next(filter(None, written), "")


def escape(text: str, encoding: str) -> str:
    return quote_plus(
        text, encoding="utf-8" if "utf" in encoding else encoding, errors="xmlcharrefreplace"
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
