"""A parsed page, for what only its elements can tell: its forms, and where its links stand."""

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from w3lib.encoding import html_to_unicode

from webmill import urls
from webmill.errors import UsageError
from webmill.html.decode import decode_html
from webmill.html.extract import HtmlExtractor


class Markup:
    def __init__(self, body: bytes, content_type: str, url: str) -> None:
        """Raise UnreadableError for a page that the crawl would not parse either."""
        html = decode_html(body, content_type)
        HtmlExtractor().extract(html)
        self.encoding = html_to_unicode(content_type, body + b" ")[0]
        self.url, self._tree = url.partition("#")[0], LexborHTMLParser(html)
        declared = (urls.resolve(self.url, given(one, "href")) for one in self.select("base[href]"))
        self._base = next(declared, None) or self.url

    def select(self, selector: str) -> list[LexborNode]:
        try:
            return self._tree.css(selector)
        except SelectolaxError:
            raise UsageError(f"{selector!r} is no CSS selector") from None

    def resolve(self, reference: str) -> str | None:
        return urls.resolve(self._base, reference)


def given(node: LexborNode, attribute: str) -> str:
    return node.attributes.get(attribute) or ""


def label_of(node: LexborNode) -> str:
    """What a user reads on a link or a button."""
    written = [node.text(separator=" "), *(given(image, "alt") for image in node.css("img"))]
    written += [given(node, name) for name in ("alt", "value", "aria-label", "title")]
    return next(filter(None, (" ".join(text.split()) for text in written)), "")
