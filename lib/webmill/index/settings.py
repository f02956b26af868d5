"""How pages are cut into segments, and what their postings hold."""

from typing import Literal

from pydantic import Field

from webmill.section import MB, Section


class IndexSettings(Section):
    heading = "index"

    segment_bytes: int = Field(default=64 * MB, ge=1)
    """A segment with more text and links than about this is split in two."""


class PostingsSettings(Section):
    heading = "postings"

    codec: str = "packed"
    """How lists are coded: packed, vbyte, gamma, delta, golomb, intervals, or one of your own."""
    level: Literal["word", "block", "record"] = "word"
    """What is kept of where a term stands in a page: each position, each block, or nothing."""
    block_words: int = Field(default=64, ge=1, le=1 << 20)
    """The words in a block, at block level."""
    keep: float = Field(default=1.0, gt=0, le=1)
    """Below 1, prune: index only the best sentences of a page, up to this share of its words."""
    significance: float = Field(default=0.7, ge=0, le=1)
    """In pruning, a term speaks for a page where it scores this share of its tenth best score."""

    @property
    def is_pruned(self) -> bool:
        return self.keep < 1
