"""How pages are cut into segments."""

from pydantic import Field

from webmill.section import MB, Section


class IndexSettings(Section):
    heading = "index"

    segment_bytes: int = Field(64 * MB, ge=1)
    """A segment with more text and links than about this is split in two."""
