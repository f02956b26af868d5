"""Undo gzip and deflate, without ever holding more than a given size."""

from zlib_ng import zlib_ng as zlib

GZIP_MAGIC = b"\x1f\x8b"
GZIP, ZLIB, RAW_DEFLATE = 31, 15, -15
MAX_LAYERS = 4
MAX_MEMBERS = 1000  # each costs a copy of the rest


class UnpackError(Exception):
    """Its message is the reason to store."""


class TooLargeError(UnpackError):
    pass


def unpack(body: bytes, content_encoding: str, limit: int) -> bytes:
    codings = content_encoding.lower().replace(",", " ").split()
    if len(codings) > MAX_LAYERS:
        raise UnpackError("unknown Content-Encoding")
    for coding in reversed(codings if body else []):
        if coding in ("gzip", "x-gzip"):
            body = _inflate(body, GZIP, limit)
        elif coding == "deflate":  # servers disagree on whether it has zlib's header
            has_header = body[:1] and body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
            body = _inflate(body, ZLIB if has_header else RAW_DEFLATE, limit)
        elif coding not in ("identity", "none", "utf-8"):  # the last two are common mistakes
            raise UnpackError("unknown Content-Encoding")
    return body


def _inflate(packed: bytes, form: int, limit: int) -> bytes:
    members = []
    for _ in range(MAX_MEMBERS):
        stream = zlib.decompressobj(form)
        try:
            members.append(stream.decompress(packed, limit + 1))
        except zlib.error:
            break
        if (limit := limit - len(members[-1])) < 0:
            raise TooLargeError
        if not stream.eof:
            raise UnpackError("body cut short")
        if not (packed := stream.unused_data).startswith(GZIP_MAGIC):
            return b"".join(members)
    raise UnpackError("damaged compression")
