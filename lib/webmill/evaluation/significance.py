"""Whether one system's scores differ from another's by more than chance."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

from webmill.evaluation.measures import Scores


def paired_t_test(scores: Scores, baseline: Scores) -> float:
    """The two-sided p value. It is 1 where there is no evidence: one query, or no difference."""
    differences = scores - baseline
    if len(differences) < 2 or not differences.any():
        return 1.0
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    if not error:
        return 0.0
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust for testing several systems, one of which would otherwise win by luck."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(adjusted.tolist())
