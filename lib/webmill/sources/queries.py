"""Read a file of queries: an id, a tab and the text, on each line."""

from webmill.errors import WebmillError
from webmill.sources.files import lines

ID_HEADINGS = {"id", "qid", "query_id", "query-id", "topic"}


def read_queries(path: str) -> dict[str, str]:
    """The text of each query by its id. A header line is passed over."""
    queries: dict[str, str] = {}
    for number, line in enumerate(lines(path), 1):
        if not line.strip():
            continue
        name, _, text = (cell.strip() for cell in line.partition("\t"))
        name = name.strip('"')
        if "\t" not in line or len(name.split()) != 1:
            raise WebmillError(
                f"{path}, line {number}: expected an id without spaces, a tab and a query"
            )
        if name in queries:
            raise WebmillError(f"{path}, line {number}: the id {name} is used twice")
        if queries or name.lower() not in ID_HEADINGS:
            queries[name] = text
    return queries
