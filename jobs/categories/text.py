"""The steps that describe every page, learn from the examples' text, and apply the model."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import distinct_rows, numbers
from webmill.categories.settings import CategorySettings
from webmill.categories.tables import CATEGORY_TERMS, MODEL, MODEL_KEYS
from webmill.engine import STRING, Step, Table, Task
from webmill.index.tables import ADDRESSES, PAGE_TEXT, PAGES, SEGMENTS, TERMS
from webmill.kernel import Array
from webmill.text.settings import TextSettings

from .labels import EXAMPLES
from .mentions import MENTIONS

_NUMBERS = pa.large_list(pa.int32())
BAGS = Table(
    "bags",
    {"features": pa.large_list(STRING), "offsets": _NUMBERS, "columns": _NUMBERS}
    | {"counts": pa.large_list(pa.float32())},
    scratch=True,
)
"""One row for all the pages of a segment that are no examples."""
EXAMPLE_BAGS = replace(BAGS, name="example_bags")
CHANCES = Table(
    "chances",
    {"id": STRING, "categories": _NUMBERS, "scores": pa.large_list(pa.float64())},
    scratch=True,
)
HELD_OUT = replace(CHANCES, name="held_out_chances")
WORDS, IDS = TERMS.only("terms", "main_counts"), ADDRESSES.only("id")


def describe_pages(mentions: pa.Table, task: Task) -> None:
    from webmill.categories.bags import WORD
    from webmill.categories.describing import FROM_TEXT, Evidence, describe

    fields = set(task.params["fields"])
    columns = ["text", "blocks"] if fields & FROM_TEXT else []
    if not len(pages := task.read(PAGES.only("id", "url", "title", "language", *columns))):
        return
    # A link that every page of a site repeats says no more than one.
    order = [(name, "ascending") for name in mentions.column_names]
    mentions = distinct_rows(mentions).sort_by(order)
    evidence = Evidence(pages, task.read(WORDS) if WORD in fields else WORDS.empty(), mentions)
    bags = describe(evidence, fields, task.settings(TextSettings))
    is_example = are_examples(pages, task)
    for table, rows in (EXAMPLE_BAGS, is_example), (BAGS, ~is_example):
        if rows.any():
            task.emit(table, bags.take(np.flatnonzero(rows)).as_row())


def are_examples(pages: pa.Table, task: Task) -> Array:
    return numbers(pc.is_in(pages["id"], task.read(EXAMPLES)["id"]))


def train(bags: pa.Table, task: Task) -> pa.Table:
    from webmill.categories.bags import Bags
    from webmill.categories.examples import Examples
    from webmill.categories.filing import as_rows
    from webmill.categories.methods import descriptions, text_method
    from webmill.categories.sparse import values_at

    settings, examples = task.settings(CategorySettings), Examples.from_rows(task.read(EXAMPLES))
    model, tested, chances = text_method(settings).train(
        Bags.from_rows(bags), examples, task.threads
    )
    task.emit(MODEL_KEYS, model.keys())
    task.emit(CATEGORY_TERMS, descriptions(model, settings.description_terms))
    task.emit(HELD_OUT, as_rows(examples.ids.take(tested), chances))
    task.count("_tested", len(tested))
    task.count("_right", values_at(examples.truth[tested], chances.columns[:, :1]).sum())
    return model.rows()


def apply_model(bags: pa.Table, task: Task) -> pa.Table:
    from webmill.categories.bags import Bags
    from webmill.categories.filing import as_rows
    from webmill.categories.methods import text_method
    from webmill.categories.model import Model

    model = Model.from_tables(task.read(MODEL_KEYS), task.read(MODEL))
    chances = text_method(task.settings(CategorySettings)).chances(model, Bags.from_rows(bags))
    pages = task.read(IDS)
    return as_rows(pages["id"].filter(~are_examples(pages, task)), chances)


DESCRIBE = Step(
    "describe",
    reads=MENTIONS,
    key="id",
    ranges=SEGMENTS,
    reduce=describe_pages,
    aligned=[PAGE_TEXT, WORDS],
    shared=[EXAMPLES],
    writes=[BAGS, EXAMPLE_BAGS],
)
TRAIN = Step(
    "train",
    reads=EXAMPLE_BAGS,
    partitions=1,
    reduce=train,
    shared=[EXAMPLES],
    writes=[MODEL, MODEL_KEYS, CATEGORY_TERMS, HELD_OUT],
)
APPLY = Step(
    "apply",
    reads=BAGS,
    reduce=apply_model,
    aligned=[IDS],
    shared=[MODEL, MODEL_KEYS, EXAMPLES],
    writes=[CHANCES],
)
STEPS = (DESCRIBE, TRAIN, APPLY)
