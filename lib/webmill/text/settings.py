"""How text becomes terms."""

import Stemmer
from pydantic import field_validator

from webmill.section import Section


class TextSettings(Section):
    heading = "text"

    stemmer: str = "auto"
    """Each page's language chooses ("auto"); or one Snowball stemmer's name for all; or "none"."""
    language: str = "en"
    """Stands in for a page's language where that is unknown or has no stemmer."""

    @field_validator("stemmer")
    @classmethod
    def _known(cls, name: str) -> str:
        if name.lower() not in (known := ["auto", "none", *Stemmer.algorithms()]):
            raise ValueError(f"choose from {', '.join(known)}")
        return name.lower()
