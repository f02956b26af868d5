"""Render Markdown as HTML, so that its headings and links are read as any page's are."""

import html
import re
from functools import cache
from typing import TYPE_CHECKING

from webmill.html.errors import TANGLED, UnreadableError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_CHARACTERS = 1_000_000  # markdown-it takes a second or two for this much prose
MAX_REPETITION = 20  # a link's definition is written out wherever it is used

# YAML between lines of ---, or TOML between lines of +++. Under a mere rule, no key follows.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=(?:#.*\n|\n)*[\w-]+[ \t]*[:=])((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
_ENTRY = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(?:[>|][+-]?$)?(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
# In a sentence these are names, as on GitHub. As tags they would hide all that follows.
_SWALLOWING_TAG = re.compile(
    r"</?(iframe|noembed|noframes|plaintext|script|style|template|textarea|title|xmp)[\s/>]", re.I
)


def markdown_to_html(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = ""
    if found := _FRONT_MATTER.match(text):
        head, text = _front_matter_to_html(found[2]), text[found.end() :]
    if len(text) > MAX_CHARACTERS:
        return f"{head}<pre>{html.escape(text)}</pre>"
    markdown = _markdown()
    try:
        tokens = markdown.parse(text)
    except RecursionError:
        raise UnreadableError(TANGLED) from None
    inlines = [child for token in tokens for child in token.children or ()]
    for child in inlines:
        if child.type == "html_inline" and _SWALLOWING_TAG.match(child.content):
            child.type = "text"
    written = sum(len(str(value)) for child in inlines for value in child.attrs.values())
    if written > MAX_CHARACTERS + MAX_REPETITION * len(text):
        raise UnreadableError(TANGLED)
    return head + str(markdown.renderer.render(tokens, markdown.options, {}))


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


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # most runs meet no Markdown

    return MarkdownIt("js-default", {"html": True})  # CommonMark with tables and strikethrough
