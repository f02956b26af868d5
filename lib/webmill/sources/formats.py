"""Tell a file's format from its name."""

from pathlib import PurePath

PAGE_FORMATS = {
    **dict.fromkeys([".html", ".htm", ".xhtml", ".shtml"], "html"),
    **dict.fromkeys([".txt", ".text", ".md", ".markdown", ".rst"], "text"),
}
RECORD_FORMATS = {
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
}
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2"}


def compression_of(path: str) -> str | None:
    return COMPRESSIONS.get(PurePath(path).suffix.lower())


def suffix_of(path: str) -> str:
    """The last suffix that is not a compression's, in lower case."""
    name = PurePath(path)
    return PurePath(name.stem).suffix.lower() if compression_of(path) else name.suffix.lower()


def format_of(path: str) -> str | None:
    return PAGE_FORMATS.get(suffix := suffix_of(path)) or RECORD_FORMATS.get(suffix)
