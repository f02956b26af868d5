"""The base of every package's settings."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict

KB = 1 << 10
MB = 1 << 20


class Section(BaseModel):
    """The settings under one heading of a configuration file, such as [crawl]."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    heading: ClassVar[str]
