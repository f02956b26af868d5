"""What a store keeps."""

from pydantic import Field

from webmill.section import Section


class StoreSettings(Section):
    heading = "store"

    keep: int = Field(7, ge=1)
    """How many snapshots are kept. Each run deletes older ones, and the parts only they held."""
    also: list[str] = Field([])
    """Further jobs that every run includes. --also adds to them."""
    private: bool = False
    """`serve` asks for its token on every page. A run with `crawl.credentials` sets this, and only
    `--unset store.private` clears it."""
