from collections import Counter
from math import log, sqrt

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmill.errors import UsageError
from webmill.focus import arachnid
from webmill.focus.settings import FocusSettings
from webmill.focus.tables import FREQUENCIES
from webmill.focus.terms import Terms, add_frequencies
from webmill.focus.topic import Topic, example_terms
from webmill.html.parser import Pages
from webmill.table import STRING

WORDS = ["mill", "rye", "sail", "wheel", "oat", "stone", "tide"]
TEXTS = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9), min_size=1, max_size=5)


def pages_of(texts):
    return pa.table({"text": pa.array(texts, STRING), "title": pa.nulls(len(texts), STRING)})


def topic_of(examples=(), background=(), **given):
    chosen = FocusSettings(**given, examples=["files"] if examples else [])
    terms = example_terms(pages_of(examples), chosen, "english")
    counted = Terms(pa.array([*examples, *background], STRING), "english").frequencies()
    rows, codes, counts = terms.bags
    topic_terms = pa.table({"example": rows, "term": terms.names.take(codes), "count": counts})
    frequencies = pa.table(add_frequencies(FREQUENCIES.empty(), pa.table(counted)))
    return Topic(chosen, "english", topic_terms, frequencies)


def scores_of(topic, texts, urls=None):
    return topic.score_pages(topic.read(pages_of(texts)), pa.array(urls or texts, STRING))


def unit(weights):
    length = sqrt(sum(weight**2 for weight in weights.values())) or 1
    return Counter({word: weight / length for word, weight in weights.items()})


@settings(max_examples=40)
@given(TEXTS, TEXTS)
def test_scores_and_threshold_are_those_of_a_naive_centroid(examples, pages):
    holders = Counter(word for text in examples + pages for word in set(text))

    def vector(text):
        rarity = {word: log((len(examples + pages) + 1) / (holders[word] + 0.5)) for word in text}
        return unit({word: (1 + log(n)) * rarity[word] for word, n in Counter(text).items()})

    def cosine(text, others):
        sums = sum(map(vector, others), Counter())
        centroid = unit({word: sums[word] * sum(word in one for one in others) for word in sums})
        return sum(weight * centroid[word] for word, weight in vector(text).items())

    texts = [" the ".join(text) for text in pages]
    topic = topic_of([" ".join(text) for text in examples], texts)
    expected = [cosine(text, examples) for text in pages]
    assert scores_of(topic, texts).score == pytest.approx(expected, abs=1e-5)
    apart = [cosine(one, examples[:n] + examples[n + 1 :]) for n, one in enumerate(examples)]
    if len(examples) > 1:
        assert topic.threshold == pytest.approx(max(0.6 * np.mean(apart), 0.075), abs=1e-3)


def test_genre_and_subject_are_scored_apart_and_a_page_needs_both():
    topic = topic_of(genre="syllabus exam", words="databases")
    texts = ["syllabus exam database", "syllabus exam", "database"]
    scores = scores_of(topic, texts, ["http://a.test/x"] * 3)
    both = (sqrt(2 / sqrt(2 * 3)) + 1 / sqrt(3)) / 2
    assert scores.score == pytest.approx([0.7 * both, 0.7 / 2, 0.7 / 2], abs=1e-5)
    assert scores.is_relevant.tolist() == [True, False, False]
    named = scores_of(topic, texts[:1], ["http://a.test/databases/syllabus.html"])
    assert named.score[0] > scores.score[0]


def test_one_word_of_a_genre_is_not_enough_however_often_it_stands():
    topic = topic_of(genre="syllabus exam homework lecture instructor grading textbook course")
    texts = [
        "homework mill rye oat " * 2 + "sail " * 4,
        "syllabus exam homework grading " + "mill " * 9,
    ]
    assert scores_of(topic, texts, ["http://a.test/x"] * 2).is_relevant.tolist() == [False, True]


def test_an_anchor_counts_more_than_its_context_and_that_more_than_nothing():
    pages, filler = Pages(), "filler " * 15
    pages.add_html("<p>Élan <a href=z>rye</a>", "http://a.test/first")
    pages.add_html(
        f"<a href=a>no</a> {filler} rye <a href=b>here</a> {filler} <a href=c>rye</a> {filler}",
        "http://a.test/",
    )
    table, topic = pages.table(with_places=True), topic_of(words="rye")
    _, far, near, named = topic.score_links(topic.read(table, with_places=True), table["links"])
    assert 0 == far < near < named


def test_words_of_a_url_can_be_hidden():
    urls = pa.array(["http://rye.test/a", "http://a.test/rye/bread.html"], STRING)
    assert (topic_of(words="rye").score_urls(urls) > 0).tolist() == [False, True]
    assert not topic_of(words="rye", url_weight=0).score_urls(urls).any()


def test_a_topic_of_stop_words_is_refused():
    with pytest.raises(UsageError, match=r"focus\.words has only words that are too common"):
        topic_of(words="of the")


def test_an_agent_divides_among_the_best_links_and_a_starved_one_takes_none():
    energies = arachnid.after_visit(np.array([1.0, 1.0, 0.25]), np.array([1.75, 0.0, 0.0]))
    sources, promise = np.array([0, 0, 0, 1, 1, 2]), np.array([0.1, 0.9, 0.5, 0.2, 0.3, 1.0])
    assert arachnid.send_out(energies, sources, promise).tolist() == [0, 1.25, 1.25, 0, 0.75, 0]
