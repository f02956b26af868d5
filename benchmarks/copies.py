"""Group near copies, on one core, against datasketch and against exact Jaccard similarity."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator

import igraph
import numpy as np
import pyarrow as pa

from benchmarks import corpus
from benchmarks.measure import race
from benchmarks.peers.datasketch_groups import THRESHOLD, near_copies, shingles
from benchmarks.quality import Score
from benchmarks.report import Row, versioned
from webmill.copies.groups import find_copies
from webmill.copies.settings import CopySettings
from webmill.table import STRING

EDITED_COPIES = 4000
MOST_EDITED = 0.05  # of the words, which spreads the resemblances from 0.6 to 1


def compare(repeats: int) -> Iterator[Row]:
    texts = with_edited_copies(corpus.newsgroup_posts())
    ids, column = pa.array(map(str, range(len(texts))), STRING), pa.array(texts, STRING)
    find_copies(ids[:99], column[:99], CopySettings())  # loads the compiled kernels
    sides = {
        "datasketch": lambda: near_copies(texts),
        "webmill": lambda: find_copies(ids, column, CopySettings())[0],
    }
    theirs, ours = race(sides, repeats).values()
    peer = versioned("datasketch")
    work = (
        f"Near copies among {len(texts):,} newsgroup posts, {EDITED_COPIES:,} of them edited copies"
    )
    yield Row(work, peer, theirs.seconds, ours.seconds, times_as_fast=10)

    joined = zip(
        *(map(int, ours.result[name].to_pylist()) for name in ("id", "group_id")), strict=True
    )
    truth = grouped(exact_pairs(texts), len(texts))
    found = [grouped(pairs, len(texts)) for pairs in (theirs.result, list(joined))]
    precisions = (len(pairs & truth) / len(pairs) for pairs in found)
    yield Score("Precision of the pairs in one group", peer, *precisions, at_least=0.98)
    recalls = (len(pairs & truth) / len(truth) for pairs in found)
    yield Score(f"Recall of the {len(truth):,} true ones", peer, *recalls, at_least=0.98)


def with_edited_copies(posts: list[str]) -> list[str]:
    """The posts' own copies are few, and seldom near the threshold, where errors happen."""
    chance, copies = random.Random(0), []
    for post in chance.choices(posts, k=EDITED_COPIES):
        words = post.split()
        for _ in range(round(chance.uniform(0, MOST_EDITED) * len(words))):
            words[chance.randrange(len(words))] = chance.choice(words)
        copies.append(" ".join(words))
    return posts + copies


def exact_pairs(texts: list[str]) -> list[tuple[int, int]]:
    """Two sets that reach the threshold share one of the rarest fifth of each one's members."""
    sets = list(map(shingles, texts))
    uses, holders, pairs = (
        Counter(member for ours in sets for member in ours),
        defaultdict(list),
        [],
    )
    for page, ours in enumerate(sets):
        repeated = sorted((uses[member], member) for member in ours if uses[member] > 1)
        rarest = int(np.ceil((1 - THRESHOLD) * len(ours))) + 1 - (len(ours) - len(repeated))
        lists = [holders[member] for _, member in repeated[: max(rarest, 0)]]
        for other in set().union(*lists):
            if len(ours & sets[other]) / len(ours | sets[other]) >= THRESHOLD:
                pairs.append((other, page))
        for holding in lists:
            holding.append(page)
    return pairs


def grouped(pairs: list[tuple[int, int]], count: int) -> set[tuple[int, int]]:
    groups = igraph.Graph(count, pairs).connected_components()
    return {(one, other) for group in groups for one in group for other in group if one < other}
