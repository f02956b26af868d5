"""Render Markdown as HTML, so that its headings and links are read as any page's are."""

import html
import re
import time
from functools import cache
from typing import TYPE_CHECKING, Any

from webmill.html.errors import TANGLED, UnreadableError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_CHARACTERS = 1_000_000  # markdown-it takes two or three seconds for this much prose
MAX_NESTING = 100  # markdown-it drops what lies deeper
# Of processor time. Some runs of brackets take a hundred times as long as prose.
SPARE_SECONDS, SECONDS_PER_CHARACTER = 2.0, 20 / MAX_CHARACTERS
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
    deadline = time.thread_time() + SPARE_SECONDS + SECONDS_PER_CHARACTER * len(text)
    try:
        tokens = markdown.parse(text, {"deadline": deadline})
    except RecursionError:
        raise UnreadableError(TANGLED) from None
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise UnreadableError(TANGLED)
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

    # CommonMark with tables and strikethrough.
    markdown = MarkdownIt("js-default", {"html": True, "maxNesting": MAX_NESTING})
    markdown.block.ruler.before("table", "deadline", _check_deadline)
    markdown.inline.ruler.before("text", "deadline", _check_deadline)
    return markdown


def _check_deadline(state: Any, *_: Any) -> bool:
    """A rule that matches nothing."""
    if time.thread_time() > state.env["deadline"]:
        raise UnreadableError(TANGLED)
    return False
