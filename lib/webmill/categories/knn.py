"""k nearest neighbours: the examples most like a page vote for their categories, by cosine."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from webmill.categories.calibration import Candidates
from webmill.categories.model import Matrices, Model
from webmill.categories.results import Reason
from webmill.categories.sparse import best, products


@dataclass(frozen=True)
class NearestNeighbours:
    k: int
    trust = (2.0,)

    def fit(self, vectors: csr_array, truth: csr_array) -> Matrices:
        return {"vectors": vectors, "truth": truth}

    def candidates(self, model: Model, vectors: csr_array) -> Candidates:
        return Candidates.by_share(self._neighbours(model, vectors) @ model.matrices["truth"])

    def reasons(self, model: Model, vector: csr_array, category: int) -> list[Reason]:
        cosines = self._neighbours(model, vector).toarray()[0]
        voters = np.flatnonzero(cosines * model.matrices["truth"][:, [category]].toarray()[:, 0])
        return [Reason("example", model.examples[n].as_py(), float(cosines[n])) for n in voters]

    def _neighbours(self, model: Model, vectors: csr_array) -> csr_array:
        examples = model.matrices["vectors"]
        nearest = (best(cosines, self.k) for cosines in products(vectors, examples))
        return csr_array(vstack([batch.as_matrix(examples.shape[0]) for batch in nearest]))
