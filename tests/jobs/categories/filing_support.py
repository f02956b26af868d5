"""A small collection on three subjects, whose pages link to others on the same subject."""

import random

from tests.support import build, write_jsonl

WORDS = {
    "food/bread": "dough yeast crust oven loaf knead",
    "food/cheese": "curd rennet whey rind brine cellar",
    "mills": "wheel sluice millstone sails gearing leat",
}
SUBJECTS = list(WORDS)
COUNT, LABELLED = 120, 60


def subject_of(page):
    return SUBJECTS[int(page[1:]) % 3]


def records(*, telling_text=True, telling_links=True):
    chance, everything = random.Random(0), " ".join(WORDS.values())
    for n in range(COUNT):
        words = (WORDS[SUBJECTS[n % 3]] if telling_text else everything).split()
        others = range(n % 3, COUNT, 3) if telling_links else range(COUNT)
        yield {
            "id": f"p{n}",
            "title": chance.choice(words),
            "text": " ".join(
                [*chance.choices(words, k=8), *chance.choices(everything.split(), k=2)]
            ),
            "links": [f"p{other}" for other in chance.sample(others, 6)],
            "topic": SUBJECTS[n % 3] if n < LABELLED else None,
        }


def file_records(folder, rows, **settings):
    source = write_jsonl(folder / "records.jsonl", rows)
    settings = {"categories": {"column": "topic"} | settings}
    return build(source, folder / "store", only="categories", settings=settings)


def filed(collection):
    """The categories of each page that is no example, best first."""
    pages = {}
    for row in collection.table("categories").to_pylist():
        if not row["labelled"]:
            pages.setdefault(row["id"], []).append(row["category"])
    return pages


def accuracy(collection):
    pages = filed(collection).items()
    return sum(categories[0] == subject_of(page) for page, categories in pages) / (COUNT - LABELLED)
