"""Read a segment's main texts, and its whole texts only if some page needs that in their place."""

from webmill.arrays import Column
from webmill.copies.shingles import main_texts
from webmill.engine import Task
from webmill.index.tables import PAGES

IDS, TEXTS = PAGES.only("id"), PAGES.only("id", "text", "main_text")


def read_main_texts(task: Task) -> Column:
    """The step must have TEXTS aligned."""
    pages = task.read(TEXTS.only("main_text"))
    if not pages["main_text"].null_count:
        return pages["main_text"]
    return main_texts(pages.append_column("text", task.read(TEXTS.only("text"))["text"]))
