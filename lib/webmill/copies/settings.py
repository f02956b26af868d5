"""What counts as a copy."""

from pydantic import Field

from webmill.section import Section


class CopySettings(Section):
    heading = "copies"

    shingle_words: int = Field(5, ge=1, le=100)
    """Texts are compared as sets of shingles, which are runs of this many words."""
    threshold: float = Field(0.8, ge=0.5, le=1)
    """Two pages are near copies if they share this much of all their shingles."""
    replica_share: float = Field(0.5, gt=0, le=1)
    """Two sites are replicas if the larger has this share of the other's pages, by their names."""
    inherited_words: int = Field(50, ge=10, le=1000)
    """An old page is a parent of a new one if they share a run of this many words."""
