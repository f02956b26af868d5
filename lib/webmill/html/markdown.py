"""Render Markdown as HTML, so that its headings and links are read as any page's are."""

import html
import re

from webmill.html.errors import TANGLED, UnreadableError

MAX_CHARACTERS = 4_000_000
SPARE_CHARACTERS, MAX_GROWTH = 1_000_000, 10  # of the HTML; that of prose is a third longer

# Each line takes time for every quote and list around it, and this many marks could open hundreds.
_DEEP_NESTING = re.compile(r"^[ \t>*+\d.)-]{1000}", re.MULTILINE)
# YAML between lines of ---, or TOML between lines of +++. Under a mere rule, no key follows.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=(?:#.*\n|\n)*[\w-]+[ \t]*[:=])((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
_ENTRY = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(?:[>|][+-]?$)?(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
# These hide what follows them. In a sentence, or if never closed, they are names, as on GitHub.
_SWALLOWING = "iframe|noembed|noframes|plaintext|script|style|template|textarea|title|xmp"
_OUTSIDE_SENTENCE = r"(?:\n[ \t]*+|>)"
_ELEMENT = rf"{_OUTSIDE_SENTENCE}<({_SWALLOWING})[\s/>](?:(?!{_OUTSIDE_SENTENCE}<\1|</\1).)*+</\1"
_ELEMENT_OR_NAME = re.compile(rf"{_ELEMENT}|<(?=(?:{_SWALLOWING})[\s/>])", re.I | re.DOTALL)


def markdown_to_html(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = ""
    if found := _FRONT_MATTER.match(text):
        head, text = _front_matter_to_html(found[2]), text[found.end() :]
    if len(text) > MAX_CHARACTERS or _DEEP_NESTING.search(text):
        return f"{head}<pre>{html.escape(text)}</pre>"
    body = _rendered(text)
    if len(body) > SPARE_CHARACTERS + MAX_GROWTH * len(text):
        raise UnreadableError(TANGLED)
    return head + _ELEMENT_OR_NAME.sub(lambda found: found[0] if found[1] else "&lt;", f"\n{body}")


def _rendered(text: str) -> str:
    import pyromark  # most runs meet no Markdown

    options = pyromark.Options
    return pyromark.html(text, options=options.ENABLE_TABLES | options.ENABLE_STRIKETHROUGH)


def _front_matter_to_html(matter: str) -> str:
    """The title and language are used as such. The other values stay findable, as template."""
    entries = {name.lower(): _unquoted(value.strip()) for name, value in _ENTRY.findall(matter)}
    title = html.escape(entries.pop("title", ""))
    language = html.escape(entries.pop("lang", "") or entries.pop("language", ""))
    others = "<br>".join(map(html.escape, entries.values()))
    return f'<html lang="{language}"><title>{title}</title><nav>{others}</nav>'


def _unquoted(value: str) -> str:
    if value[:1] == value[-1:] == '"':
        return value[1:-1].replace('\\"', '"')
    return value[1:-1].replace("''", "'") if value[:1] == value[-1:] == "'" else value
