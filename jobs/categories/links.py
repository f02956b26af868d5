"""The steps that file pages by their links. One task holds the graph, as numbers."""

import numpy as np
import pyarrow as pa

from webmill.arrays import distinct_rows, encode, find_sorted, hash_strings, numbers
from webmill.categories.settings import CategorySettings
from webmill.engine import Step, Table, Task
from webmill.graph.tables import LINKS
from webmill.kernel import Array

from .labels import EXAMPLES
from .mentions import usable
from .text import CHANCES, HELD_OUT, IDS

EDGES = Table("category_edges", {"source": pa.int32(), "target": pa.int64()}, scratch=True)
"""A page is its row among all the pages. A target outside them is a negative hash."""


def number_links(links: pa.Table, task: Task) -> dict[str, Array]:
    if not task.params["keeps_outer"]:
        links = links.filter(links["is_internal"])
    links = distinct_rows(usable(links, task).select(["source", "target"]))
    ids, ends = task.read(IDS)["id"].combine_chunks(), {}
    for end in EDGES.columns:
        codes, names = encode(links[end])
        rows, hashes = find_sorted(names, ids), hash_strings(names).view(np.int64)
        ends[end] = np.where(rows >= 0, rows, hashes | np.iinfo(np.int64).min)[codes]
    return ends


def weigh_links(edges: pa.Table, task: Task) -> pa.Table:
    from webmill.categories.examples import Examples
    from webmill.categories.filing import as_matrix, as_rows
    from webmill.categories.links import file_by_links
    from webmill.categories.methods import method_of
    from webmill.graph.matrix import link_matrix

    ids, examples = task.read(IDS)["id"].combine_chunks(), Examples.from_rows(task.read(EXAMPLES))
    targets = numbers(edges["target"])
    outer, codes = np.unique(targets[targets < 0], return_inverse=True)
    targets[targets < 0] = len(ids) + codes
    links = link_matrix(numbers(edges["source"]), targets, len(ids) + len(outer))
    by_text = task.read(CHANCES)
    scored = pa.concat_tables([by_text, task.read(HELD_OUT)])
    text = as_matrix(scored, ids, len(examples.categories))
    linker = method_of(task.settings(CategorySettings)).links
    assert linker is not None
    verdict = file_by_links(linker, links, examples, find_sorted(examples.ids, ids), text)
    task.count("_tested", verdict.tested)
    task.count("_right", verdict.right)
    task.count("_believed", verdict.chances is not None)
    return by_text if verdict.chances is None else as_rows(ids, verdict.chances)


NUMBER = Step(
    "number",
    reads=LINKS.only("source", "target", "is_internal"),
    map=number_links,
    shared=[IDS],
    writes=[EDGES],
)
WEIGH = Step(
    "weigh",
    reads=EDGES,
    partitions=1,
    reduce=weigh_links,
    shared=[IDS, EXAMPLES, CHANCES, HELD_OUT],
    writes=[CHANCES],
)
STEPS = (NUMBER, WEIGH)
