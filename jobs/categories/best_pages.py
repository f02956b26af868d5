"""The steps by which each category takes its best pages, whatever else they are filed in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, flatten, group_into_lists, owners
from webmill.categories.settings import CategorySettings
from webmill.categories.tables import LABELS
from webmill.engine import STRING, Step, Table, Task

from .mentions import outside_directory
from .text import CHANCES

PAIRS = Table(
    "chosen_pages", {"id": STRING, "category": pa.int32(), "score": pa.float64()}, scratch=True
)


def as_pairs(chances: pa.Table, task: Task) -> dict[str, pa.Array]:
    chances = outside_directory(chances, "id", task)
    chances = chances.filter(pc.invert(pc.is_in(chances["id"], task.read(LABELS.only("id"))["id"])))
    (categories, offsets), scores = flatten(chances["categories"]), flatten(chances["scores"])[0]
    return {"id": chances["id"].take(owners(offsets)), "category": categories, "score": scores}


def keep_best(pairs: pa.Table, task: Task) -> pa.Table:
    order = [("category", "ascending"), ("score", "descending"), ("id", "ascending")]
    categories = (pairs := pairs.sort_by(order))["category"].to_numpy()
    places = np.arange(len(pairs)) - np.searchsorted(categories, categories)
    return pairs.filter(places < (task.settings(CategorySettings).per_category or 0))


def by_page(pairs: pa.Table, task: Task) -> dict[str, pa.Array]:
    pairs = pairs.sort_by([("id", "ascending"), ("score", "descending"), ("category", "ascending")])
    pages, ids = encode(pairs["id"])
    categories, scores = (
        group_into_lists(pairs[n], pages, len(ids)) for n in ("category", "score")
    )
    return {"id": ids, "categories": categories, "scores": scores}


CHOOSE = Step(
    "choose",
    reads=CHANCES,
    map=as_pairs,
    combine=keep_best,
    key="category",
    reduce=keep_best,
    shared=[LABELS],
    writes=[PAIRS],
)
REGROUP = Step("regroup", reads=PAIRS, key="id", reduce=by_page, writes=[CHANCES])
STEPS = (CHOOSE, REGROUP)
