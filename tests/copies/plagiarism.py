"""Hide the five sources of the short answers among other pages, and judge each answer."""

import csv
from pathlib import Path

import webmill


def misjudged(data: Path, haystack: Path, store: Path) -> list[str]:
    """A copied answer must get its true source first, and any other none."""
    webmill.run([data / "sources", haystack], store, only="postings")
    collection, wrong = webmill.open(store), []
    for label in csv.DictReader((data / "labels.csv").read_text().splitlines()):
        sources = collection.copies_in_file(data / "answers" / label["file"]).sources
        expected = [] if label["kind"] == "non" else [label["source"]]
        if [source.id for source in sources[:1]] != expected:
            wrong.append(label["file"])
    return wrong
