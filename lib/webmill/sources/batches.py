"""From pieces to documents, in two moves: cut them into batches, and parse each batch.

The first move must run through a file from its start. The second, which costs more, can be
made anywhere.
"""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, Self

import pyarrow as pa

from webmill.refresh.origins import stamp
from webmill.sources import trec
from webmill.sources.archives import read_archive
from webmill.sources.captures import captures_as_documents, captures_in
from webmill.sources.columns import Roles, has_columns
from webmill.sources.delimited import read_delimited
from webmill.sources.files import ContentError, Skip, printable, read_head, reading
from webmill.sources.formats import (
    LEFT_OUT,
    PAGE_TYPES,
    SNIFFED_BYTES,
    format_by_content,
    suffix_of,
)
from webmill.sources.json_lines import parse_line, split_lines
from webmill.sources.page_files import files_as_documents, read_page_files
from webmill.sources.record_documents import is_plain, records_as_documents
from webmill.sources.records import (
    Batch,
    check_lines,
    in_batches,
    parse_blocks,
    read_parquet,
)
from webmill.sources.settings import ReadSettings
from webmill.sources.tables import Piece

BLOCK_PARSERS = {"jsonl": parse_line, "trec": trec.parse_document}


class Unparsed(NamedTuple):
    piece: Piece
    """Where the rows come from. For files that are a page each, the first of them."""
    rows: Batch

    def to_row(self) -> dict[str, Any]:
        """As a row of the table `batches`."""
        rows = self.rows if isinstance(self.rows, pa.Table) else pa.Table.from_pylist(self.rows)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, rows.schema) as writer:
            writer.write_table(rows)
        return self.piece._asdict() | {"rows": sink.getvalue().to_pybytes()}

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        rows = pa.ipc.open_stream(row.pop("rows")).read_all()
        is_columnar = row["format"] in ("csv", "parquet")
        return cls(Piece(**row), rows if is_columnar else rows.to_pylist())


class Reader:
    def __init__(self, settings: ReadSettings, skip: Skip) -> None:
        self._settings, self._skip = settings, skip
        self._roles = Roles(settings.named_columns)

    def cut(self, pieces: Iterable[Piece]) -> Iterator[Unparsed]:
        """The batches of one source's pieces, in order. Neighbouring pages share a batch."""
        known = filter(None, map(self._identify, pieces))
        for are_pages, run in groupby(known, lambda piece: piece.format in PAGE_TYPES):
            if are_pages:
                files = read_page_files(run, self._settings.max_bytes, self._skip)
                for rows in in_batches(files, self._settings.task_bytes):
                    yield Unparsed(rows[0]["piece"], rows)
            else:
                for piece in run:
                    yield from self._cut_collection(piece)

    def is_worth_sharing(self, batch: Unparsed) -> bool:
        piece, rows = batch
        return piece.is_bulky and piece.format not in PAGE_TYPES and not is_plain(rows, self._roles)

    def parse(self, batch: Unparsed) -> pa.Table:
        """The batch as rows of `documents`."""
        documents, piece = self._documents(batch), batch.piece
        return stamp(documents, piece.source, documents["origin"].fill_null(piece.origin))

    def _documents(self, batch: Unparsed) -> pa.Table:
        piece, rows = batch
        path, settings, skip = printable(piece.path), self._settings, self._skip
        if piece.format in PAGE_TYPES:
            return files_as_documents(rows, piece.prefix, settings.base_url, skip)
        if piece.format == "archive":
            return captures_as_documents(rows, path, skip)
        roles = Roles({}) if piece.format == "trec" else self._roles
        if parser := BLOCK_PARSERS.get(piece.format or ""):
            rows = parse_blocks(rows, parser, path, roles.wanted, skip)
        return records_as_documents(rows, roles, path, piece.prefix, skip)

    def _identify(self, piece: Piece) -> Piece | None:
        """The piece with its format, unless it is nothing to index."""
        path, kind = os.fsdecode(piece.path), piece.format
        try:
            with reading(path):
                kind = kind or format_by_content(read_head(path, SNIFFED_BYTES))
                if kind == "text" and suffix_of(path) == ".json" and self._has_records(piece):
                    kind = "jsonl"
        except ContentError as error:
            self._skip(printable(path), "unreadable file", str(error))
            return None
        if kind in LEFT_OUT:
            self._skip(printable(path), LEFT_OUT[kind], "")
            return None
        return piece._replace(format=kind)

    def _has_records(self, piece: Piece) -> bool:
        """The suffix .json is given to records, and to much else."""
        lines = split_lines(os.fsdecode(piece.path), self._settings.max_bytes, lambda *_: None)
        try:
            return piece.is_named or has_columns(
                parse_line(next(lines)["block"]), self._roles.wanted
            )
        except (StopIteration, ValueError):
            return False

    def _cut_collection(self, piece: Piece) -> Iterator[Unparsed]:
        """A file that was asked for and gives nothing is an error. Other damage is reported."""
        path, has_given = os.fsdecode(piece.path), piece.start > 0
        try:
            with reading(path):
                for rows in self._rows_of(piece, path):
                    has_given = True
                    yield Unparsed(piece, rows)
        except ContentError as error:
            if piece.is_named and not has_given:
                raise
            reason = "rest of a damaged file" if has_given else "unreadable file"
            self._skip(printable(path), reason, str(error))

    def _rows_of(self, piece: Piece, path: str) -> Iterator[Batch]:
        size, limit = self._settings.task_bytes, self._settings.max_bytes
        wanted, skip = self._roles.wanted, self._skip
        match piece.format:
            case "parquet":
                return read_parquet(path, wanted, 2 * size, piece.start, piece.end)
            case "csv":
                return read_delimited(path, wanted, size, limit, skip)
            case "jsonl":
                return in_batches(check_lines(split_lines(path, limit, skip), path, wanted), size)
            case "trec":
                return in_batches(trec.split_documents(path, limit, skip), size)
        records = read_archive(path, limit, skip, piece.start, piece.end)
        return in_batches(captures_in(records, printable(path), limit, skip), size)
