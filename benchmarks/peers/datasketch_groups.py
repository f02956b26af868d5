"""Find near copies with datasketch, and verify its candidates as webmill does.

It gets webmill's bands, xxHash in place of its slower SHA-1, and one set of permutations for all.
"""

import re

from datasketch import MinHash, MinHashLSH
from xxhash import xxh32_intdigest

WORD = re.compile(r"[^\W_]+")
WIDTH, THRESHOLD = 5, 0.8


def shingles(text: str) -> set[bytes]:
    words = " ".join(WORD.findall(text.lower())).encode().split()
    runs = zip(*(words[start:] for start in range(min(WIDTH, len(words)))), strict=False)
    return set(map(b" ".join, runs))


def near_copies(texts: list[str]) -> list[tuple[int, int]]:
    sets = list(map(shingles, texts))
    index, pairs = MinHashLSH(num_perm=128, params=(21, 6)), []
    for page, sketch in enumerate(MinHash.generator(sets, num_perm=128, hashfunc=xxh32_intdigest)):
        if ours := sets[page]:
            for other in index.query(sketch):
                shared = len(ours & sets[other])
                if shared / (len(ours) + len(sets[other]) - shared) >= THRESHOLD:
                    pairs.append((other, page))
            index.insert(page, sketch, check_duplication=False)
    return pairs
