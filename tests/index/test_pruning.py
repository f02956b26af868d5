import random
from collections import Counter

import pytest

from tests.index.indexing import plain, postings_of, read_back, segment_of
from webmill.index.pruning import STRETCH, prune
from webmill.index.settings import PostingsSettings
from webmill.text.fields import Field

WORDS = [f"{start}{end}" for start in "bdkmz" for end in ("a", "el", "ib", "ox", "um")]


def naive_pruning(pages, keep, significance):
    """The numbers of the sentences that each page keeps. A page is a list of lists of words."""
    counts = [Counter(word for sentence in page for word in sentence) for page in pages]
    average = sum(tf.total() for tf in counts) / len(pages)
    scores = [
        {word: n / (n + 1.2 * (1 - 0.75 + 0.75 * tf.total() / average)) for word, n in tf.items()}
        for tf in counts
    ]
    best = {word: sorted(page[word] for page in scores if word in page)[-10:] for word in WORDS}
    for page, tf, score in zip(pages, counts, scores, strict=True):
        significant = {word for word in score if score[word] >= significance * best[word][0]}
        picked, uncovered = [], significant
        while sum(len(page[n]) for n in picked) < keep * tf.total():
            left = [n for n in range(len(page)) if n not in picked]
            if not any(uncovered & set(page[n]) for n in left):
                uncovered = significant
            picked.append(max(left, key=lambda n: len(uncovered & set(page[n]))))
            uncovered = uncovered - set(page[picked[-1]])
        yield picked


@pytest.mark.parametrize("seed", range(12))
def test_the_kept_sentences_are_indexed_at_their_positions_with_the_unpruned_df(seed):
    rng = random.Random(seed)
    pages = [
        [rng.choices(WORDS, range(1, 26), k=rng.randint(1, 9)) for _ in range(rng.randint(1, 12))]
        for _ in range(rng.choice([3, 60]))
    ]
    texts = [
        "".join(" ".join(words) + rng.choice([". ", "? ", "! ", "\n", "。"]) for words in page)
        for page in pages
    ]
    chosen = {"keep": rng.choice([0.01, 0.4, 0.9]), "significance": rng.choice([0.7, 1])}
    df = Counter(word for page in pages for word in set().union(*page))
    expected = {word: {} for word in df}
    for number, picked in enumerate(naive_pruning(pages, **chosen)):
        words = [(word, n) for n, sentence in enumerate(pages[number]) for word in sentence]
        for position, (word, sentence) in enumerate(words):
            if sentence in picked:
                counts, places = expected[word].setdefault(number, ([0] * len(Field), []))
                counts[Field.MAIN] += 1
                places.append(position)

    chosen["codec"] = ["packed", "golomb"][seed % 2]
    rows = postings_of(segment_of(plain(*texts)), **chosen)
    assert read_back(rows, len(pages), **chosen) == expected
    assert {row["term"]: row["df"] for row in rows.to_pylist()} == df


def test_a_title_is_kept_and_a_term_that_is_wholly_pruned_keeps_its_row():
    pages = [("ba", [(Field.HEADING, "da"), (Field.MAIN, "ka ma za. bel")])]
    chosen = {"keep": 0.5, "level": "block", "block_words": 2}
    index = read_back(postings_of(segment_of(pages), **chosen), 1, **chosen)
    blocks = {term: [at for _, at in postings.values()] for term, postings in index.items()}
    assert blocks == {"ba": [[0]], "da": [], "ka": [[1]], "ma": [[2]], "za": [[2]], "bel": []}


def test_a_long_page_keeps_its_share_of_every_stretch():
    segment = segment_of(plain("ba. " * 3 * STRETCH))
    is_kept = prune(segment, PostingsSettings(keep=0.25)).is_kept
    assert is_kept.reshape(3, -1).mean(axis=1).tolist() == [0.25] * 3
