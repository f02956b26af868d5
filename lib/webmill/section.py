"""The base of every package's settings."""

import os
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

KB = 1 << 10
MB = 1 << 20
ONE_OR_MANY = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class Section(BaseModel):
    """The settings under one heading of a configuration file, such as [crawl]."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    heading: ClassVar[str]
    paths: ClassVar[tuple[str, ...]] = ()
    """The settings that name files. These are made absolute, so that any later run finds them."""

    @model_validator(mode="before")
    @classmethod
    def _with_absolute_paths(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given | {name: located(given[name]) for name in cls.paths if name in given}


def located(written: Any, folder: Path = Path()) -> Any:
    """A path, or each of a list, as it is meant in this folder. A URL stays as it is."""
    if isinstance(written, list | tuple):
        return [located(one, folder) for one in written]
    if not isinstance(written, str | os.PathLike) or not written or "://" in os.fspath(written):
        return written
    # Unlike pathlib's, this leaves a name such as ~draft.txt as it is.
    return os.fspath((folder / os.path.expanduser(written)).absolute())  # noqa: PTH111
