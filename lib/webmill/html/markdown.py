"""Render Markdown as HTML."""

from markdown_it import MarkdownIt


def markdown_to_html(text: str) -> str:
    return str(MarkdownIt("commonmark").enable("table").render(text))
