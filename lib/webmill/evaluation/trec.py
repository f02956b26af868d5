"""Read judgements and runs in TREC's layouts."""

import math
import re
from collections.abc import Iterator
from urllib.parse import quote

from webmill.errors import WebmillError
from webmill.sources.delimited import split_cells
from webmill.sources.files import lines

Qrels = dict[str, dict[str, int]]
"""The grade of each judged document, by query."""
Ranking = dict[str, dict[str, float]]
"""The score of each document found, by query."""

MAX_GRADE = 1000
SPACE = re.compile(r"\s")
COMMENT = re.compile(r"\s*#+(\s|$)")


def trec_id(name: str) -> str:
    """A document's id as a run has it, whose columns are split at white space."""
    return SPACE.sub(lambda space: quote(space[0]), name)


def read_qrels(path: str) -> Qrels:
    """Lines of query, 0, document and grade; or, as in BEIR, without the second column."""
    qrels: Qrels = {}
    for place, cells in _rows(path, {4: 3, 3: 2}, "a query, 0, a document and a grade"):
        query, document, grade = cells[0], trec_id(cells[-2]), _number(cells[-1])
        if grade is None or not grade.is_integer() or abs(grade) > MAX_GRADE:
            raise WebmillError(
                f"{place}: a grade is a whole number up to {MAX_GRADE}, not {cells[-1]}"
            )
        if qrels.setdefault(query, {}).setdefault(document, int(grade)) != grade:
            raise WebmillError(f"{place}: {document} has two grades for query {query}")
    if not qrels:
        raise WebmillError(f"{path} holds no judgements")
    return qrels


def read_run(path: str) -> Ranking:
    """Lines of query, Q0, document, rank, score and name. As in trec_eval, scores set the order."""
    ranking: Ranking = {}
    for place, cells in _rows(path, {6: 4, 5: 4}, "a query, Q0, a document, rank, score and name"):
        scores, document = ranking.setdefault(cells[0], {}), trec_id(cells[2])
        if (score := _number(cells[4])) is None:
            raise WebmillError(f"{place}: a score is a number, not {cells[4]}")
        if document in scores:
            raise WebmillError(f"{place}: {document} is listed twice for query {cells[0]}")
        scores[document] = score
    if not ranking:
        raise WebmillError(f"{path} holds no hits")
    return ranking


def _rows(path: str, layouts: dict[int, int], wanted: str) -> Iterator[tuple[str, list[str]]]:
    """Rows that all have one of these widths, each given with its column of numbers.

    A first row with no digit there, or in its query, is a header.
    """
    width = 0
    for number, line in enumerate(lines(path), 1):
        if not line.strip(' \t,;"\x1a') or COMMENT.match(line):
            continue
        cells = _cells(line, [width] if width else list(layouts))
        if cells is None:
            like = f" in {width} columns, as above" if width else ""
            raise WebmillError(f"{path}, line {number}: expected {wanted}{like}")
        is_header = not width and not re.search(r"\d", cells[0] + cells[layouts[len(cells)]])
        width = len(cells)
        if not is_header:
            yield f"{path}, line {number}", cells


def _cells(line: str, widths: list[int]) -> list[str] | None:
    """Split at tabs if that fits, so that ids may hold spaces; else at spaces; else as CSV."""
    for delimiter in ("\t", " ", ";", ","):
        if delimiter in line or delimiter == " ":
            spaced = " ".join(line.split()) if delimiter == " " else line.rstrip(f"{delimiter} ")
            cut = split_cells(spaced, delimiter) if '"' in line else spaced.split(delimiter)
            if len(cells := [cell.strip() for cell in cut]) in widths:
                return cells if all(cells) else None
    return None


def _number(cell: str) -> float | None:
    try:
        return value if math.isfinite(value := float(cell)) else None
    except ValueError:
        return None
