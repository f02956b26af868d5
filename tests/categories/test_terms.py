"""What pages are described by, and how EuroSearch weighs it."""

from itertools import permutations

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from webmill.categories.bags import WORD, Bags
from webmill.categories.describing import Evidence, describe
from webmill.categories.relevance import EuroSearch, Occurrences, least_squares
from webmill.categories.tfidf import FieldedTfIdf
from webmill.html.parser import Pages
from webmill.index.forward import count_terms
from webmill.index.spans import analyse_pages
from webmill.index.tables import PAGES
from webmill.table import STRING, Table
from webmill.text.settings import TextSettings

MENTIONS = Table("mentions", dict.fromkeys(["id", "field", "text"], STRING))
PLAIN = TextSettings(stemmer="none")


def described(htmls, *fields, url="http://mill.example.edu/", mentions=()):
    parsed = Pages()
    for html in htmls:
        parsed.add_html(html, url)
    ids = [f"p{n}" for n in range(len(htmls))]
    pages = PAGES.conform(
        parsed.table().append_column("id", [ids]).append_column("url", [[url] * len(ids)])
    )
    said = pa.Table.from_pylist(
        [dict(zip(MENTIONS.columns, one, strict=False)) for one in mentions], MENTIONS.schema
    )
    terms = count_terms(analyse_pages(pages, PLAIN))[0]
    return describe(Evidence(pages, terms, said), fields, PLAIN)


def first_page(bags):
    counts = zip(bags.features.to_pylist(), bags.counts.toarray()[0].tolist(), strict=True)
    return {feature: count for feature, count in counts if count}


def test_noun_phrases_end_in_a_noun_and_cross_no_punctuation_or_verb():
    html = (
        "<p>The old water wheel, millstones. We grind coarse flour quickly</p><p>Stones are useful"
    )
    found = {name.removeprefix("phrase:") for name in first_page(described([html], "phrase"))}
    assert found == {"old water", "water wheel", "old water wheel", "coarse flour"}


def test_words_come_from_the_main_text_and_from_alt():
    html = "<nav>menu</nav><p>mill <img alt='heron'> mill</p><script>code</script>"
    assert first_page(described([html], WORD)) == {"mill": 2, "heron": 1}


def test_an_address_gives_its_parts_and_its_shape():
    found = first_page(described([""], "url", "host", "shape", url="http://a.edu/~ann/cs101/"))
    assert set(found) == {
        *("url:ann", "url:cs", "url:0", "host:a", "host:edu"),
        *("shape:depth 2", "shape:front page", "shape:personal"),
    }
    assert not first_page(described(["word"], "title", "url", url="file:///sport/1.html"))


def test_a_relevance_description():
    html = "<title>mill</title><h2>wheel</h2><p>the mill, mill"
    linked = [("p0", "linked", "wheel, wheel, sluice"), ("p0", "linked", "wheel")]
    fields = WORD, "title", "heading", "opening", "linked", "host"
    found = Occurrences(described([html], *fields, url="http://edu/", mentions=linked))
    rows = np.column_stack(list(found.descriptions(np.full(len(found.terms), 7))))
    terms = found.terms.take(found.counts.indices).to_pylist()
    length = np.log(1 + 3 + 2 + 0.5 + 1)
    assert dict(zip(terms, rows.tolist(), strict=True)) == {
        "mill": pytest.approx([1, 1, 7, length, 1, 0, 1, 0, 0, 1, 0]),
        "wheel": pytest.approx([1, 2 / 3, 7, length, 0, 1, 0, 0, 0, 1, 1]),
        "sluice": pytest.approx([1, 0.5 / 3, 7, length, 0, 0, 0, 0, 0, 0, 0.5]),
        "edu": pytest.approx([1, 1 / 3, 7, length, 0, 0, 0, 0, 1, 0, 0]),
    }


def test_the_regression_of_one_flag():
    found = least_squares(np.array([[1.0, 0], [1, 1]]), np.array([4, 4]), np.array([1, 3]))
    assert found == pytest.approx([0.25, 0.5], abs=1e-3)


def test_the_regression_learns_that_titles_tell_more(monkeypatch):
    monkeypatch.setattr("webmill.categories.relevance.QUERY_TERMS", 1)
    subjects, pairs = ["mill", "bread", "rye", "heron"], list(permutations(range(4), 2))
    htmls = [f"<title>{subjects[own]}</title>{subjects[other]}" for own, other in pairs]
    bags = described(htmls, WORD, "title")
    truth = csr_array(np.eye(4, dtype="f4")[[own for own, _ in pairs]])
    indexing = EuroSearch(frozenset(), is_probabilistic=True)
    model = indexing.learn(bags, truth)
    weights = first_page(Bags(model.features, indexing.vectors(model, bags)))
    assert weights["mill"] > 10 * weights.get("bread", 0)


def test_each_field_is_scikit_learns_tf_idf_at_its_own_length():
    bags = described(["<title>a b</title>a a c", "<title>b</title>c d", "d e e"], WORD, "title")
    indexing = FieldedTfIdf({WORD: 1, "title": 0.5})
    vectors = indexing.vectors(indexing.learn(bags, bags.counts), bags).toarray()
    for field, length in indexing.lengths.items():
        counts = bags.counts.toarray()[:, bags.is_in(field)]
        expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
        assert np.allclose(vectors[:, bags.is_in(field)], length * expected)
