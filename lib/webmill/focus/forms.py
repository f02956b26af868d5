"""Read a page's forms, fill them in, and turn them into URLs as a browser would."""

import re
from collections.abc import Mapping
from urllib.parse import quote_plus

from selectolax.lexbor import LexborNode

from webmill.crawl.messages import posting
from webmill.errors import WebmillError
from webmill.focus.markup import Markup, given, label_of

QUERY = "{query}"
BUTTONS = ("submit", "image")
NOT_TEXT = {*BUTTONS, "button", "reset", "hidden", "checkbox", "radio", "select", "textarea"}
NOT_TEXT |= {"email", "tel", "url", "number", "range", "color", "date", "time", "month", "week"}
SEARCH_NAME = re.compile(r"(?i)q|s|p|qt?ext|query|.*search.*|(key)?words?|terms?|text")
SEARCH_WORD = re.compile(
    r"(?i)search|find|query|look ?up|such|recherch|busca|cerca|zoek|поиск|検索|搜"
)
PERSONAL_NAME = re.compile(r"(?i)e-?mail|user|login|comment|message")


class Field:
    def __init__(self, node: LexborNode) -> None:
        self.node, self.name = node, given(node, "name")
        usual = {"input": "text", "button": "submit"}.get(node.tag or "")
        self.kind = (given(node, "type").lower() or usual) if usual else node.tag or ""
        self.takes_text = bool(self.name) and self.kind not in NOT_TEXT

    def defaults(self) -> list[str]:
        if self.kind == "select":
            options = self.node.css("option")
            chosen = [one for one in options if "selected" in one.attributes]
            is_single = "multiple" not in self.node.attributes
            return list(map(_value_of, chosen[-1:] or options[:1] if is_single else chosen))
        if self.kind in ("checkbox", "radio"):
            return [given(self.node, "value") or "on"] * ("checked" in self.node.attributes)
        if self.kind in (*BUTTONS, "button", "reset"):
            return []
        return [self.node.text() if self.kind == "textarea" else given(self.node, "value")]

    def pressed(self) -> list[tuple[str, str]]:
        if self.kind == "image":
            return [(f"{self.name}.{axis}".lstrip("."), "1") for axis in "xy"]
        return [(self.name, given(self.node, "value"))] if self.name else []

    def code_for(self, wanted: str) -> str:
        """A choice may be named by its text."""
        options = {
            text.casefold(): _value_of(option)
            for option in self.node.css("option")
            for text in (label_of(option), _value_of(option))
        }
        if options and wanted.casefold() not in options:
            choices = ", ".join(map(label_of, self.node.css("option")))[:200]
            raise WebmillError(f"the field {self.name} offers no {wanted!r}, only {choices}")
        return options.get(wanted.casefold(), wanted)


class Form:
    def __init__(self, node: LexborNode, page: Markup) -> None:
        self._node, self._page = node, page
        self.is_post = given(node, "method").lower() == "post"
        self.action = page.resolve(given(node, "action")) if given(node, "action") else page.url
        # The parser closes a form at once where it stands between a table's rows.
        holder = node if node.child or not node.parent else node.parent
        nodes = holder.css("input, select, textarea, button")
        nodes += [one for one in page.select("[form]") if given(one, "form") == node.id]
        self._all = list(map(Field, nodes))
        self.fields = [one for one in self._all if "disabled" not in one.node.attributes]
        self.buttons = [one for one in self.fields if one.kind in BUTTONS]

    def __str__(self) -> str:
        names = dict.fromkeys(one.name for one in self.fields if one.name and one.kind != "hidden")
        return f"a form with {', '.join(names)[:100] or 'no named field'}"

    def objection(self, allow_post: bool) -> str | None:
        """Why it must not be submitted, if there is a reason."""
        if barred := sorted({one.kind for one in self._all} & {"password", "file"}):
            return f"has a {barred[0]} field"
        if not self.action:
            return "needs JavaScript"
        if self.is_post and not allow_post:
            return "is sent by POST, which needs hidden.allow_post=true"
        return None

    def likelihood(self) -> int:
        """How many signs say that it searches. Below 0, it signs up or sends a message."""
        kinds = {one.kind for one in self.fields}
        names = [one.name for one in self.fields if one.takes_text]
        about = [given(self._node, name) for name in ("role", "action", "id", "class", "name")]
        about += [label_of(button.node) for button in self.buttons]
        about += [self._label(one) for one in self.fields if one.takes_text]
        signs = ("search" in kinds) + any(map(SEARCH_NAME.fullmatch, names))
        signs += bool(SEARCH_WORD.search(" ".join(about)))
        is_personal = kinds & {"email", "textarea"} or any(map(PERSONAL_NAME.search, names))
        return signs - 2 * bool(is_personal)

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

    def url(self, values: Mapping[str, str], slot: str = "", button: Field | None = None) -> str:
        """Its submission, with {query} in the field `slot`. Other fields keep their defaults."""
        pairs: list[tuple[str, str | None]] = []
        pressed = button or next(iter(self.buttons), None)
        for one in self.fields:
            if one is pressed:
                pairs += one.pressed()
            elif one.name and one.name not in (slot, *values):
                pairs += [(one.name, value) for value in one.defaults()]
            elif one.name and one.name not in dict(pairs):  # a group of choices gets one value
                pairs.append(
                    (one.name, None if one.name == slot else one.code_for(values[one.name]))
                )
        encoding, action = self._page.encoding, self.action or ""
        sent = "&".join(
            f"{escape(name, encoding)}={QUERY if value is None else escape(value, encoding)}"
            for name, value in pairs
        )
        return posting(action, sent) if self.is_post else f"{action.partition('?')[0]}?{sent}"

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


def _value_of(option: LexborNode) -> str:
    return given(option, "value") if "value" in option.attributes else label_of(option)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
