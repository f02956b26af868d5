"""KeyGraph against its worked example, and against its definition in plain Python."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from webmill.assist.keygraph import key_values, keygraph


def best(scores, count):
    return sorted((k for k in scores if scores[k]), key=lambda k: (-scores[k], k))[:count]


def reached(start, edges):
    found, size = {start}, 0
    while len(found) > size:
        size = len(found)
        found |= {term for edge in edges if found & set(edge) for term in edge}
    return found


def naive(sentences):
    def co(a, b):
        return sum(min(s.count(a), s.count(b)) for s in sentences)

    def based(word, group):
        return sum(s.count(word) * sum(t in group and t != word for t in s) for s in sentences)

    counts = Counter(term for sentence in sentences for term in sentence)
    frequent = best(counts, 30)
    pairs = {(i, j): co(a, b) for (i, a), (j, b) in combinations(enumerate(frequent), 2)}
    edges = {(frequent[i], frequent[j]) for i, j in best(pairs, 29)}
    on_cycles = {edge for edge in edges if edge[1] in reached(edge[0], edges - {edge})}
    groups = {frozenset(reached(term, on_cycles)) for term in frequent}
    around = {group: sum(based(word, group) for word in counts) or 1 for group in groups}
    key = {w: 1 - math.prod(1 - Fraction(based(w, g), around[g]) for g in groups) for w in counts}
    strengths = Counter()
    for column in {frozenset([a, b]) for a in best(key, 12) for b in frequent if a != b}:
        strengths.update(dict.fromkeys(column, co(*column)))
    return groups, [(term, strengths[term]) for term in best(strengths, 12)]


def test_a_rare_term_that_joins_two_foundations_has_the_highest_key():
    sentences = ["ab", "ab", "abx", "cd", "cd", "cdx"]
    tokens = [("abcdx".index(term), n) for n, sentence in enumerate(sentences) for term in sentence]
    assert key_values(*np.array(tokens).T, [[0, 1], [2, 3]]) == pytest.approx(
        [0.375] * 4 + [0.4375]
    )


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 44), min_size=1, max_size=7), max_size=40))
@example([[0], [0], [1]])
@example([[n % 45, n * n % 43, n % 7, n % 5] for n in range(60)])
def test_it_agrees_with_the_definition(sentences):
    terms = np.array([term for sentence in sentences for term in sentence], int)
    graph = keygraph(terms, np.repeat(np.arange(len(sentences)), [*map(len, sentences)] or 0))
    assert ({*map(frozenset, graph.foundations)}, [*graph.keywords.items()]) == naive(sentences)
