"""What to crawl, and how gently."""

import re
from typing import Literal

from pydantic import Field, field_validator

from webmill.section import MB, Section


class CrawlSettings(Section):
    heading = "crawl"

    delay: float = Field(1.0, ge=0)
    """Seconds from one request to a host to the next. A longer Crawl-delay wins."""
    connections: int = Field(1, ge=1, le=256)
    """The most requests to one host at a time."""
    contact: str = Field("", pattern=r"^[ -~]*$")
    """A URL or e-mail address for the User-Agent, so that a site's owner can reach you."""
    scope: Literal["folder", "host"] = "folder"
    """Follow links that stay in a seed's folder, or on its host."""
    include: list[str] = Field([])
    """Regular expressions. If there are any, a link must match one."""
    exclude: list[str] = Field([])
    """Regular expressions that a link must not match."""
    max_depth: int | None = Field(None, ge=0)
    """The most links between a seed and a page. By default there is no limit."""
    max_pages: int = Field(1_000_000, ge=1)
    """Stop when this many pages are fetched."""
    max_bytes: int = Field(32 * MB, ge=1)
    """The largest body, after unpacking."""
    timeout: float = Field(30.0, gt=0)
    """Seconds for a whole response."""
    retries: int = Field(2, ge=0)
    """Further attempts after a server error, a 429 or a lost connection."""
    max_wait: float = Field(300.0, ge=0)
    """A host that asks for a longer pause than this many seconds is left for the next run."""
    round_seconds: float = Field(10.0, gt=0)
    """A round starts no request after this, so a slow host holds up no other."""
    domains_per_bucket: int = Field(1000, ge=1)
    """One task fetches from about this many registered domains at once."""

    @field_validator("include", "exclude", mode="before")
    @classmethod
    def _one_or_many(cls, patterns: object) -> object:
        return [patterns] if isinstance(patterns, str) else patterns

    @field_validator("include", "exclude")
    @classmethod
    def _compile(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"{pattern!r} is no regular expression: {error}") from None
        return patterns
