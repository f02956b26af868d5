"""How text becomes terms."""

import Stemmer
from pydantic import field_validator

from webmill.section import Section


class TextSettings(Section):
    heading = "text"

    stemmer: str = "english"
    """A Snowball stemmer, by its language, or "none"."""

    @field_validator("stemmer")
    @classmethod
    def _known(cls, name: str) -> str:
        if name.lower() not in (known := ["none", *Stemmer.algorithms()]):
            raise ValueError(f"choose from {', '.join(known)}")
        return name.lower()
