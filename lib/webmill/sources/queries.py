"""Read a file of queries: lines of id, tab and text; CSV; JSON lines; or TREC's topics."""

from collections.abc import Iterator

from webmill.errors import WebmillError
from webmill.sources.columns import column_name
from webmill.sources.delimited import DELIMITERS, find_header, split_cells
from webmill.sources.files import lines
from webmill.sources.formats import RECORD_FORMATS, format_of
from webmill.sources.records import read_records
from webmill.sources.topics import TOPIC, read_topics

ID_HEADINGS = ("id", "qid", "_id", "query_id", "query-id", "query id", "topic")
TEXT_HEADINGS = ("text", "query", "title", "question")

Query = tuple[str, str, str]
"""Where it stands, its id and its text."""


def read_queries(path: str, topic_field: str = "title") -> dict[str, str]:
    """The text of each query by its id. Of TREC's topics, that is one field."""
    queries: dict[str, str] = {}
    for place, written, text in _queries_in(path, topic_field):
        if len((name := written.strip()).split()) != 1:
            raise WebmillError(f"{place}: expected an id without spaces, a tab and a query")
        if name in queries:
            raise WebmillError(f"{place}: the id {name} is used twice")
        queries[name] = " ".join(text.split())
    if not queries:
        raise WebmillError(f"{path} holds no queries")
    return queries


def _queries_in(path: str, topic_field: str) -> Iterator[Query]:
    kind = format_of(path)
    if kind in RECORD_FORMATS and kind != "csv":
        return _from_records(path)
    written = list(lines(path))
    if TOPIC.search(whole := "\n".join(written)):
        return read_topics(path, whole, topic_field)
    # A query may be a phrase, so quotes are the spreadsheet's only if it quoted the id too.
    header = find_header(path, [ID_HEADINGS, TEXT_HEADINGS])
    if header and (header.delimiter != "\t" or len(header.names) > 2):
        return _from_records(path)
    return _from_lines(path, written, header.line if header else 0)


def _from_lines(path: str, written: list[str], header_line: int) -> Iterator[Query]:
    is_csv = format_of(path) == "csv" and not any("\t" in line for line in written)
    delimiter = max(DELIMITERS, key=lambda mark: sum(mark in line for line in written))
    delimiter = delimiter if is_csv else "\t"
    for number, line in enumerate(written[header_line:], header_line + 1):
        name, is_cut, text = line.strip(" ").lstrip(delimiter).partition(delimiter)
        if not line.strip(f'{delimiter} "') or (number == 1 and column_name(name) in ID_HEADINGS):
            continue
        text = text.rstrip(f"{delimiter} ")
        was_quoted = is_csv or name.startswith('"') or '""' in text or "\t" in text
        if was_quoted and len(cells := split_cells(text, delimiter)) == 1:
            text = cells[0]
        elif "\t" in text:
            raise WebmillError(
                f"{path}, line {number} has more than two columns: head two of them id and query"
            )
        yield f"{path}, line {number}", name.strip('"') if is_cut else "", text


def _from_records(path: str) -> Iterator[Query]:
    def refuse(item: str, reason: str, detail: str) -> None:
        raise WebmillError(f"{item}: {detail or reason}")

    for batch in read_records(path, [ID_HEADINGS, TEXT_HEADINGS], refuse):
        for record in batch if isinstance(batch, list) else batch.to_pylist():
            name, text = (
                next((str(record[key]) for key in keys if record.get(key) is not None), "")
                for keys in (ID_HEADINGS, TEXT_HEADINGS)
            )
            if name.strip() or text.strip():
                yield path, name, text
