"""How local files are read."""

from pydantic import Field

from webmill.section import MB, Section


class ReadSettings(Section):
    heading = "read"

    base_url: str | None = Field(None, pattern=r"(?i)^https?://[^/\s]+")
    """Where a folder is published. Its pages get their URLs below this, and not file: URLs."""
    max_bytes: int = Field(32 * MB, ge=1)
    """The largest file that is one page."""
