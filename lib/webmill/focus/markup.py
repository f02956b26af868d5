"""A parsed page, for what only its elements can tell: its forms, and where its links stand."""

import re
from collections import defaultdict
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from w3lib.encoding import html_encoding

from webmill import urls
from webmill.errors import UsageError
from webmill.html.decode import decode_html
from webmill.html.extract import HtmlExtractor

CONTROLS = "input, select, textarea, button"
FORM_END = re.compile(r"(?i)(?=</form\s*>)")


class Markup:
    def __init__(self, body: bytes, content_type: str, url: str) -> None:
        """Raise UnreadableError for a page that the crawl would not parse either."""
        html = decode_html(body, content_type)
        HtmlExtractor().extract(html)
        self.encoding = html_encoding(content_type, body + b" ")
        self.url = url.partition("#")[0]
        # The tree closes a form with the table cell or <div> in which it began, but a browser
        # gives it every control up to its end tag. So the place of that tag is marked.
        self._tree = LexborHTMLParser(FORM_END.sub("<template form-end></template>", html))
        declared = (urls.resolve(self.url, given(one, "href")) for one in self.select("base[href]"))
        self._base = next(declared, None) or self.url

    def select(self, selector: str) -> list[LexborNode]:
        try:
            return self._tree.css(selector)
        except SelectolaxError:
            raise UsageError(f"{selector!r} is no CSS selector") from None

    def resolve(self, reference: str) -> str | None:
        return urls.resolve(self._base, reference)

    def controls_of(self, form: LexborNode) -> list[LexborNode]:
        return self._controls[form.mem_id]

    @cached_property
    def _controls(self) -> defaultdict[int | None, list[LexborNode]]:
        forms = self.select("form")
        named = {form.id: form.mem_id for form in reversed(forms)}
        around = {node.mem_id: form.mem_id for form in forms for node in form.css(CONTROLS)}
        controls: defaultdict[int | None, list[LexborNode]] = defaultdict(list)
        opened = None
        for node in self.select(f"form, template[form-end], {CONTROLS}"):
            if node.tag in ("form", "template"):
                opened = node.mem_id if node.tag == "form" else None
            elif name := given(node, "form"):
                controls[named.get(name)].append(node)
            else:
                controls[opened or around.get(node.mem_id)].append(node)
        return controls


def given(node: LexborNode, attribute: str) -> str:
    return node.attributes.get(attribute) or ""


def label_of(node: LexborNode) -> str:
    """What a user reads on a link or a button."""
    written = [node.text(separator=" "), *(given(image, "alt") for image in node.css("img"))]
    written += [given(node, name) for name in ("alt", "value", "aria-label", "title")]
    return next(filter(None, (" ".join(text.split()) for text in written)), "")
