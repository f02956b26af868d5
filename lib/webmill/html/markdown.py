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
# Inside a line these are names, as on GitHub. As tags they would hide all that follows.
_SWALLOWING = "iframe|noembed|noframes|plaintext|script|style|template|textarea|title|xmp"
_SWALLOWING_TAG = re.compile(rf"(\n[ \t]*+)?<((?:{_SWALLOWING})[\s/>])", re.IGNORECASE)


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
    return head + _SWALLOWING_TAG.sub(
        lambda tag: tag[0] if tag[1] else f"&lt;{tag[2]}", f"\n{body}"
    )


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
