"""Choose the term that is expected to list most pages of the topic that are still unfetched.

A site lists only so many results. So a good term is common in what is left of the topic, and rare
enough elsewhere for those pages to be among the listed.
"""

import numpy as np

from webmill.focus.evidence import Evidence
from webmill.kernel import Array

# Chosen on ten of the 20 Newsgroups.
TOPIC_PER_ROOT = 17  # of n results, 17 sqrt(n) are taken to be on the topic, and at most half
STEEPNESS = 4  # of a page's chance to be on the topic, around that rank
FEEDBACK, PASSES = 1.5, 3
SITE_PER_TOPIC = 12
LIST_PER_TOPIC = 0.15
QUERIES_PER_TERM = 10  # after 20 queries two terms are chosen at once, after 30 three


def chances(evidence: Evidence) -> Array:
    """Each page's chance to be on the topic, by Rocchio's feedback from the likeliest results."""
    count, is_result = len(evidence.is_result), evidence.is_result
    chance = evidence.is_example.astype(np.float32)
    if not is_result.any():
        return chance
    holders = evidence.holders(np.ones(count, bool))
    vectors = evidence.unit_vectors((holders > 1) * np.log((count + 1) / (holders + 0.5)) ** 0.75)
    usual = np.ones(count, np.float32) @ vectors / count + np.float32(1e-12)
    scale = 1 / np.sqrt(usual + usual[holders > 1].sum() / max((holders > 1).sum(), 1))
    own_part = evidence.with_cells(vectors.data**2) @ scale.astype(np.float32)
    examples = chance @ vectors
    examples /= max(np.linalg.norm(examples), 1e-9)
    middle_rank = min(TOPIC_PER_ROOT * np.sqrt(count), count / 2)

    likely = np.zeros(count, np.float32)
    for _ in range(PASSES):
        found = likely @ vectors
        weight = np.float32(FEEDBACK / np.maximum(np.linalg.norm(found), 1e-9))
        topic = examples + weight * found
        contrast = (topic - usual * (topic.sum() / usual.sum())) * scale
        scores = (
            vectors @ contrast.astype(np.float32) - weight * likely * own_part
        )  # none votes for itself
        ranks = np.empty(count, np.float32)
        ranks[np.argsort(np.where(is_result, -scores, np.inf), kind="stable")] = np.arange(count)
        likely = (is_result / (1 + (ranks / middle_rank) ** STEEPNESS)).astype(np.float32)
    return np.asarray(likely + chance)


def weigh(evidence: Evidence, chance: Array) -> Array:
    if not evidence.is_result.any():
        holders = evidence.holders(evidence.is_example)
        return np.asarray(
            holders * np.log1p(evidence.totals(evidence.is_example) / holders.clip(1))
        )
    # A site ranks as BM25 does, so a word counts by how much of a page it is.
    counts, lengths = evidence.counts.data, np.diff(evidence.counts.indptr)
    sizes = evidence.by_cell(0.25 + 0.75 * lengths / max(lengths.mean(), 1))
    strengths = evidence.with_cells(counts / (counts + sizes))
    # The pages that only one search has listed are most like those that none has.
    unfetched = chance / evidence.listings.astype(np.float32) ** 2
    in_unfetched, in_topic = ((rows @ strengths) / rows.sum() for rows in (unfetched, chance))
    elsewhere = ((1 - chance) @ strengths + 0.5) / ((1 - chance).sum() + 10)
    return np.asarray(in_unfetched / (in_topic + SITE_PER_TOPIC * elsewhere + LIST_PER_TOPIC))
