"""What was learnt from the examples, and the two kinds of parts that learn it."""

from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from webmill.arrays import flatten, lists, numbers, whole
from webmill.categories.bags import Bags
from webmill.categories.calibration import Candidates
from webmill.categories.results import Reason
from webmill.categories.sparse import matrix
from webmill.categories.tables import MODEL, MODEL_KEYS
from webmill.kernel import Array
from webmill.table import STRING

Matrices = dict[str, csr_array]
KINDS = ("features", "categories", "examples")
NO_KEYS = pa.array([], STRING)


@dataclass(frozen=True)
class Model:
    features: pa.Array
    matrices: Matrices
    categories: pa.Array = field(default_factory=lambda: NO_KEYS)
    examples: pa.Array = field(default_factory=lambda: NO_KEYS)

    @classmethod
    def from_tables(cls, keys: pa.Table, rows: pa.Table) -> Self:
        matrices = {}
        for name in pc.unique(rows["matrix"]).to_pylist():
            is_ours = pc.equal(rows["matrix"], name)  # they lie together, and a filter would copy
            own = rows.slice(pc.index(is_ours, True).as_py(), pc.sum(is_ours).as_py())
            (columns, offsets), values = flatten(own["columns"]), flatten(own["values"])[0]
            width = own["width"][0].as_py()
            matrices[name] = matrix(numbers(values), numbers(columns), offsets, width)
        named = {kind: whole(keys.filter(pc.field("kind") == kind)["key"]) for kind in KINDS}
        return cls(matrices=matrices, **named)

    def keys(self) -> pa.Table:
        named = ((kind, getattr(self, kind)) for kind in KINDS)
        return pa.concat_tables(
            MODEL_KEYS.conform({"kind": pa.repeat(kind, len(keys)), "key": keys})
            for kind, keys in named
        )

    def rows(self) -> pa.Table:
        return pa.concat_tables(_rows(name, cells) for name, cells in self.matrices.items())

    def adding(self, matrices: Matrices) -> Self:
        return replace(self, matrices=self.matrices | matrices)

    def vector(self, name: str) -> Array:
        """A matrix of one row."""
        return np.asarray(self.matrices[name].toarray()[0])


def as_row(values: Array) -> csr_array:
    return csr_array(np.asarray(values, np.float32)[None])


class Indexing(Protocol):
    """Turns bags of features into vectors."""

    @property
    def fields(self) -> frozenset[str]: ...

    def learn(self, examples: Bags, truth: csr_array) -> Model: ...

    def vectors(self, model: Model, bags: Bags) -> csr_array:
        """A column for each of the model's features."""


class Classifier(Protocol):
    """Learns from vectors and `truth`, which has a 1 for each category of each example."""

    @property
    def trust(self) -> tuple[float, ...]:
        """The weight of each kind of its evidence, until held-out examples show a better one."""

    def fit(self, vectors: csr_array, truth: csr_array) -> Matrices:
        """A matrix called "weights", with a row for each category, is their description."""

    def candidates(self, model: Model, vectors: csr_array) -> Candidates: ...

    def reasons(self, model: Model, vector: csr_array, category: int) -> list[Reason]: ...


def _rows(name: str, cells: csr_array) -> pa.Table:
    height, width = cells.shape
    offsets = cells.indptr.astype(np.int64)
    shape = {"matrix": pa.repeat(name, height), "width": pa.repeat(width, height)}
    entries = {"columns": lists(offsets, cells.indices), "values": lists(offsets, cells.data)}
    return MODEL.conform(shape | entries)
