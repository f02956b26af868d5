"""Seeded texts, and what plain sets of words say of them."""

import random
import re
from itertools import combinations

import igraph

WORDS = [f"w{number}" for number in range(3000)]


def prose(seed, count):
    return " ".join(random.Random(f"prose {seed}").choices(WORDS, k=count))


def edited(text, edits, seed):
    words, chance = text.split(), random.Random(seed)
    for _ in range(edits):
        words[chance.randrange(len(words))] = chance.choice(WORDS)
    return " ".join(words)


def families(count):
    """Texts by their ids: identical, a little changed, and changed past the threshold."""
    chance = random.Random(count)
    texts = [
        edited(prose(family, 150), edits, chance.random())
        for family in range(count)
        for edits in chance.choices(range(6), k=chance.randint(1, 7))
    ]
    texts += ["", "", "...", "...", "Oak", "oak!", "oak ash"]
    chance.shuffle(texts)
    return {str(number): text for number, text in enumerate(texts)}


def shingle_set(text, width=5):
    words = re.findall(r"[a-z0-9]+", text.lower())
    starts = range(max(len(words) - width + 1, bool(words)))
    return {tuple(words[start : start + width]) for start in starts}


def resemblance(ours, theirs):
    return len(ours & theirs) / (len(ours | theirs) or 1)


def expected_copies(texts, threshold=0.8, width=5):
    """The rows of the table `copies`, from all the pairs."""
    ids = sorted(texts, key=lambda name: (len(name), name))
    sets = [shingle_set(texts[name], width) for name in ids]
    scores = {(a, b): resemblance(sets[a], sets[b]) for a, b in combinations(range(len(ids)), 2)}
    pairs = [pair for pair, score in scores.items() if score >= threshold]
    rows = [
        {
            "id": ids[page],
            "group_id": ids[min(group)],
            "group_size": len(group),
            "exact_id": next(name for name in ids if texts[name] == texts[ids[page]]),
            "resemblance": max(scores[pair] for pair in pairs if page in pair),
        }
        for group in igraph.Graph(len(ids), pairs).connected_components()
        for page in group
        if len(group) > 1
    ]
    return sorted(rows, key=lambda row: row["id"])
