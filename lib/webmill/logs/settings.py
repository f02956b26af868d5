"""Which query logs are mined, and how."""

from typing import Annotated

from pydantic import Field, field_validator

from webmill.section import ONE_OR_MANY, Section

COLUMNS = {
    "user": ("user", "user_id", "userid", "user id", "anonid", "ip", "session", "session_id"),
    "time": ("time", "timestamp", "querytime", "query_time", "datetime", "date"),
    "query": ("query", "q", "search", "search_term", "search term"),
}


class LogSettings(Section):
    heading = "logs"
    paths = ("files",)

    files: Annotated[list[str], ONE_OR_MANY] = Field([])
    """The query logs: CSV, TSV or access logs, as files, folders or globs."""
    columns: str = ""
    """Columns that have other names, such as user=visitor,query=terms. Without a header, user=1."""
    time_format: str | None = None
    """A format of strptime, or "seconds" or "days". Unset, the usual forms of times are read."""
    parameters: Annotated[list[str], ONE_OR_MANY] = Field(["q", "query", "search"], min_length=1)
    """In an access log, the parameters of a URL that hold a query."""
    path: str = ""
    """In an access log, only requests whose path begins so are searches."""
    session_seconds: int = Field(600, ge=0, le=10**9)
    """A session is one user's queries within so long of the first."""
    max_session_queries: int = Field(10, ge=2, le=100)
    """A session with more distinct queries is a robot's, and is left out."""
    min_users: int = Field(3, ge=1)
    """A query that fewer users typed is neither stored nor suggested."""
    min_sessions: int | None = Field(None, ge=1)
    """Two queries are related if so many sessions have both. Unset, it is logs.min_users."""
    concept_confidence: float = Field(0.1, ge=0, le=1)
    """The least confidence of the rules that join related queries into a concept."""

    @field_validator("files")
    @classmethod
    def _not_on_the_web(cls, files: list[str]) -> list[str]:
        if any(file.lower().startswith(("http://", "https://")) for file in files):
            raise ValueError("a log is on disk or on S3")
        return [file for file in files if file]

    @field_validator("columns")
    @classmethod
    def _check_columns(cls, written: str) -> str:
        if not all(role in COLUMNS and name for role, name in _named(written).items()):
            raise ValueError(f"write ROLE=COLUMN, where ROLE is one of {', '.join(COLUMNS)}")
        return written

    @property
    def column_names(self) -> list[tuple[str, ...]]:
        """What the user's, the time's and the query's column may be called."""
        named = _named(self.columns)
        return [(named[role],) if role in named else usual for role, usual in COLUMNS.items()]

    @property
    def min_support(self) -> int:
        return self.min_sessions or self.min_users


def _named(written: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in written.lower().split(",") if pair.strip())
    return {role.strip(): name.strip() for role, _, name in pairs}
