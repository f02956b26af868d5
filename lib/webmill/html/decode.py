"""Turn bytes into text as a browser does: by byte-order mark, header, meta tag, then a guess."""

from w3lib.encoding import html_to_unicode


def decode_html(body: bytes, content_type: str | None = None) -> str:
    # w3lib panics on a short body that ends in "<meta"; a space after it does no harm.
    return html_to_unicode(content_type, body + b" " if len(body) < 2048 else body)[1]


def plain_encoding(body: bytes, content_type: str | None = None) -> str:
    """The codec of text that is not HTML, where a meta tag is only something that it quotes."""
    return html_to_unicode(content_type, body.replace(b"<m", b" m").replace(b"<M", b" M"))[0]


def decode_plain(body: bytes, content_type: str | None = None) -> str:
    return body.decode(plain_encoding(body, content_type), "replace").removeprefix("\ufeff")
