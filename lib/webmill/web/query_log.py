"""Append searches to a file in the format that log mining reads."""

import hmac
import logging
import os
from datetime import UTC, datetime
from pathlib import Path

from starlette.requests import Request

from webmill.errors import UsageError
from webmill.section import located
from webmill.settings import PathLike
from webmill.web.lanes import visitor_of

HEADER = "user\ttime\tquery\n"
USER_DIGITS = 16
FORMULA_SIGNS = tuple('=+-@"')


class QueryLog:
    def __init__(self, path: PathLike, key: str, store: str) -> None:
        self._path, self._key = Path(located(path)).resolve(), key.encode()
        if self._path.is_relative_to(store):
            raise UsageError(f"the server changes nothing in the store: keep {path} outside it")
        self._append("")
        with self._path.open("rb") as file:
            if self._path.is_file() and file.readline().strip() != HEADER.strip().encode():
                raise UsageError(f"{path} holds something other than a query log: name a new file")

    def add(self, visitor: str, query: str) -> None:
        """The user is a keyed hash of the visitor, which the log alone cannot undo."""
        text = " ".join("".join(c if c.isprintable() else " " for c in query).split())
        if not text:
            return
        user = hmac.new(self._key, visitor.encode(), "sha256").hexdigest()[:USER_DIGITS]
        guard = " " * text.startswith(FORMULA_SIGNS)  # so that a spreadsheet shows it as text
        try:
            self._append(f"{user}\t{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}\t{guard}{text}\n")
        except OSError as error:  # a full disk must not stop search
            logging.getLogger("webmill.web").warning("A query was not logged: %s", error)

    def _append(self, line: str) -> None:
        """Opened each time, so that the file can be rotated."""
        descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        with os.fdopen(descriptor, "ab") as file:
            file.write((line if file.tell() else HEADER + line).encode())


def log_query(request: Request, query: str) -> None:
    if log := request.app.state.query_log:
        log.add(visitor_of(request), query)
