import webmill
from webmill.text.stop_words import STOP_WORDS


def test_keywords_come_from_the_main_text_and_mean_something(sample_store):
    pages = webmill.open(sample_store).sql(
        "select terms, lower(title || ' ' || main_text) as text from baskets join pages using (id)"
    )
    keywords = {word for terms in pages["terms"].to_pylist() for word in terms}
    assert {"gluten", "wheel", "dough"} <= keywords
    assert not keywords & STOP_WORDS
    for page in pages.to_pylist():
        assert 0 < len(page["terms"]) <= 32
        assert ("gluten" in page["terms"]) <= ("gluten" in page["text"])


def test_supports_count_the_baskets(sample_store):
    checked = webmill.open(sample_store).sql(
        """select support, (select count(*) from baskets b where list_has_all(b.terms, t.terms)) n
        from termsets t"""
    )
    assert len(checked) > 100
    assert checked["support"] == checked["n"]
