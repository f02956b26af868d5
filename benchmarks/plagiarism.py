"""Judge 95 short answers, with their five sources hidden among the 20 Newsgroups."""

from collections.abc import Iterator

from benchmarks import corpus
from benchmarks.quality import Score
from benchmarks.report import Row, note
from tests.copies.plagiarism import misjudged

DATA = corpus.SHARED / "data"
ANSWERS = 95


def compare(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder:
        posts = DATA / "categories/20newsgroups/docs.jsonl.gz"
        wrong = misjudged(DATA / "plagiarism", posts, folder / "store")
    note(f"  misjudged: {', '.join(wrong)}")
    work = "Short answers judged right, as original or with their source"
    yield Score(work, "the labels", ANSWERS, ANSWERS - len(wrong), at_least=91)
