"""What the search for a text's sources returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    text: str
    start: int
    end: int
    """In characters of the text that was checked."""
    source_text: str
    source_start: int
    source_end: int
    """In characters of the page's main text."""
    words: int
    verbatim_words: int
    """Those that stand in runs which the source has word for word."""


@dataclass(frozen=True)
class Source:
    id: str
    url: str | None
    title: str
    share: float
    """Of the text's words, those that it shares with this page in some passage."""
    containment: float
    """Of the text's shingles, those that the page has anywhere."""
    passages: list[Passage]


@dataclass(frozen=True)
class Findings:
    words: int
    share: float
    """Of the words, those that it shares with any page in some passage."""
    is_copied: bool
    sources: list[Source]
    """The largest first. There are none unless the text is copied."""
