"""How folders, archives and records are read."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from webmill.section import MB, ONE_OR_MANY, Section

ROLES = ("id", "url", "title", "text", "html", "links", "language")


class ReadSettings(Section):
    heading = "read"
    paths = ("paths_root",)

    base_url: str | None = Field(None, pattern=r"(?i)^https?://[^/\s]+")
    """Where a folder is published. Its pages get their URLs below this, and not file: URLs."""
    include: Annotated[list[str], ONE_OR_MANY] = Field([])
    """Read only the files of a folder or glob that match one of these patterns, such as *.html."""
    exclude: Annotated[list[str], ONE_OR_MANY] = Field(["node_modules", "__pycache__"])
    """Leave out the files and folders that match one of these patterns."""
    columns: str = ""
    """The columns of records that have other names, such as id=docno,text=abstract+body."""
    paths_root: str | None = None
    """The folder or URL that the entries of a paths file start from. By default, found from where
    that file is."""
    max_bytes: int = Field(32 * MB, ge=1)
    """The largest file, capture or record that is one page, after unpacking."""
    task_bytes: int = Field(8 * MB, ge=1)
    """How much input one task parses."""

    @field_validator("columns", mode="before")
    @classmethod
    def _check_columns(cls, given: Any) -> Any:
        if isinstance(given, dict):
            given = ",".join(f"{role}={name}" for role, name in given.items())
        if isinstance(given, str):
            _parse_columns(given)
        return given

    @property
    def named_columns(self) -> dict[str, list[str]]:
        return _parse_columns(self.columns)


def _parse_columns(written: str) -> dict[str, list[str]]:
    columns = {}
    for pair in filter(str.strip, written.lower().split(",")):
        role, _, names = (part.strip() for part in pair.partition("="))
        columns[role] = [name.strip() for name in names.split("+")]
        if role not in ROLES or not all(columns[role]):
            raise ValueError(f"write ROLE=COLUMN, where ROLE is one of {', '.join(ROLES)}")
    return columns
