"""A control of a form, and the values that a browser sends for it."""

from selectolax.lexbor import LexborNode

from webmill.errors import WebmillError
from webmill.focus.markup import given, label_of

BUTTONS = ("submit", "image")
NOT_TEXT = {*BUTTONS, "button", "reset", "hidden", "checkbox", "radio", "select", "textarea"}
NOT_TEXT |= {"email", "tel", "url", "number", "range", "color", "date", "time", "month", "week"}
NOT_TEXT |= {"datetime-local"}


class Field:
    def __init__(self, node: LexborNode) -> None:
        self.node, self.name = node, given(node, "name")
        usual = {"input": "text", "button": "submit"}.get(node.tag or "")
        self.kind = (given(node, "type").lower() or usual) if usual else node.tag or ""
        is_fixed = "readonly" in node.attributes
        self.takes_text = bool(self.name) and self.kind not in NOT_TEXT and not is_fixed

    def defaults(self) -> list[str]:
        if self.kind == "select":
            chosen = self.node.css("option[selected]")
            if "multiple" not in self.node.attributes:
                chosen = chosen[-1:] or self.node.css("option:not([disabled])")[:1]
            return [_value_of(one) for one in chosen if "disabled" not in one.attributes]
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


def _value_of(option: LexborNode) -> str:
    return given(option, "value") if "value" in option.attributes else label_of(option)
