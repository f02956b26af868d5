"""Codecs: the ways in which a list of the postings can be written as bytes."""

from webmill.index.codecs.codec import Codec
from webmill.index.packing import CORRUPT

__all__ = ["CORRUPT", "Codec"]
