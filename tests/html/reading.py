"""Short ways to parse one page."""

import pytest

from webmill.html.parser import Pages, UnreadableError
from webmill.text.fields import Field

URL = "http://site.test/x/p"


def read(body, content_type="text/html", url=URL, directives=""):
    pages = Pages()
    pages.add(body.encode() if isinstance(body, str) else body, content_type, url, directives)
    return rows(pages)[0]


def rows(pages):
    table = pages.table()
    table.validate(full=True)
    return table.to_pylist()


def reason(body, content_type="text/html"):
    """Why a body is refused. Its neighbours in the batch must be none the worse."""
    pages = Pages()
    pages.add_html("before", URL)
    with pytest.raises(UnreadableError) as refusal:
        pages.add(body.encode() if isinstance(body, str) else body, content_type, URL)
    pages.add_html("<p>after", URL)
    assert [page["text"] for page in rows(pages)] == ["before", "after"]
    return str(refusal.value)


def targets(page):
    return [link["target"] for link in page["links"]]


def words_by_field(page):
    text, start, found = page["text"].encode(), 0, {}
    for block in page["blocks"]:
        words = text[start : block["end"]].decode().split()
        found.setdefault(Field(block["field"]).name.lower(), []).extend(words)
        start = block["end"]
    assert start == len(text)
    return {field: " ".join(words) for field, words in found.items()}
