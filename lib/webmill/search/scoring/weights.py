"""What each scored clause of some queries weighs, under one model."""

import numpy as np

from webmill.arrays import owners
from webmill.kernel import Array
from webmill.search.model import Model, QueryTerms
from webmill.search.scoring.batch import Batch
from webmill.search.scoring.impacts import LEAST, Row, checked
from webmill.search.syntax.clauses import Bonus, Prior


def weights_of(batch: Batch, rows: list[Row], clause_df: Array, model: Model) -> Array:
    """Words with the same lists are one term, whose weight goes to its first use."""
    seen: dict[Row, int] = {}
    same = np.array([seen.setdefault(row, n) for n, row in enumerate(rows)], np.int64)
    query, df = owners(batch.starts), clause_df[batch.scored]
    counted = df.nonzero()[0]  # a bonus has no df
    keys = query[counted] * len(rows) + same[batch.scored[counted]]
    _, firsts, repeats = np.unique(keys, return_index=True, return_inverse=True)
    firsts, uses = counted[firsts], np.bincount(repeats).astype(float)
    given = checked(
        model.weights(QueryTerms(query[firsts], df[firsts], uses)), "weights", len(uses)
    )
    boosts = np.bincount(repeats, batch.boosts[counted]) / uses

    weights = np.zeros(len(df), np.float32)
    weights[firsts] = np.maximum(given * boosts, LEAST)
    if bonuses := {n: one for n, one in enumerate(batch.clauses) if isinstance(one, Bonus)}:
        is_bonus = np.isin(batch.scored, [*bonuses])
        weights[is_bonus] = batch.boosts[is_bonus]
        is_prior = np.isin(batch.scored, [n for n in bonuses if isinstance(bonuses[n], Prior)])
        words = np.bincount(query[counted], batch.boosts[counted], len(batch.starts))
        weights[is_prior] = words[query[is_prior]]
    return weights
