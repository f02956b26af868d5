"""Turn bytes into text as a browser does: by byte-order mark, header, meta tag, then a guess."""

import numpy as np
from w3lib.encoding import html_encoding, html_to_unicode

from webmill.html.errors import UnreadableError
from webmill.kernel import Array, kernel

# One byte in ten of compressed data is a control character. Text has next to none.
MAX_CONTROL_SHARE, SPARE_CONTROLS = 0.01, 3
BELL, SHIFT_OUT, ESCAPE, SPACE = b"\x07\x0e\x1b "


def decode_html(body: bytes, content_type: str | None = None) -> str:
    # w3lib panics on a body that ends in "<meta"; a space after it does no harm.
    return html_to_unicode(content_type, body + b" " if body[-5:].lower() == b"<meta" else body)[1]


def plain_encoding(body: bytes, content_type: str | None = None) -> str:
    """The codec of text that is not HTML, where a meta tag is only something that it quotes."""
    return html_encoding(content_type, body.replace(b"<m", b" m").replace(b"<M", b" M"))


def decode_plain(body: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(f"text/plain; charset={plain_encoding(body, content_type)}", body)[1]


def refuse_binary(utf8: bytes) -> None:
    """Raise UnreadableError for an image, archive or program that was decoded as text."""
    controls = _count_control_runs(np.frombuffer(utf8, np.uint8))
    if controls > SPARE_CONTROLS + MAX_CONTROL_SHARE * len(utf8):
        raise UnreadableError("binary data, not text")


@kernel
def _count_control_runs(data: Array) -> int:
    """A run counts once, so that a page padded with NULs is still text."""
    runs = np.int32(0)  # narrow, so that many bytes are compared at once
    for at in range(data.size - 1):
        byte, following = data[at], data[at + 1]
        is_control = (byte < BELL) | ((byte >= SHIFT_OUT) & (byte < SPACE) & (byte != ESCAPE))
        runs = np.int32(runs + (is_control & (byte != following)))
    return int(runs)
