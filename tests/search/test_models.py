"""The ranking models against worked values, and users' own models."""

import math
from importlib.metadata import EntryPoint

import pytest

import webmill
from tests.search.stores import LIBRARY, collection_of, ids, store_of
from webmill import UsageError, WebmillError, plugins

TOY = {"d1": "a b a", "d2": "b c", "d3": "c c c d"}
COUNTING = """
from webmill.search.model import Model

class Counting(Model):
    def impacts(self, postings):
        return {impacts}

    def weights(self, terms):
        return terms.uses

MODEL = Counting
"""


def scores(query, model, records=TOY, **settings):
    chosen = {f"search.{key}": value for key, value in settings.items()}
    hits = webmill.open(store_of(records), settings=chosen).search(query, model=model)
    return {hit.id: hit.score for hit in hits}


@pytest.mark.parametrize(
    ("model", "wanted"), [("bm25", (1.3486, 0.5442, 0.6893)), ("vector", (0.9166, 0.2448, 0.2120))]
)
def test_worked_values(model, wanted):
    assert scores("a c", model) == pytest.approx(dict(zip(TOY, wanted, strict=True)), abs=1e-4)


def test_the_cosine_of_a_page_with_its_own_text_is_one():
    for name, text in TOY.items():
        assert scores(text, "vector")[name] == pytest.approx(1)


def test_dirichlet_is_the_log_likelihood_plus_a_constant():
    query, mu, everything = ["a", "c", "c"], 4, " ".join(TOY.values()).split()

    def likelihood(page):
        smoothed = (page.count(word) + mu * everything.count(word) / 9 for word in query)
        return sum(math.log(count / (len(page) + mu)) for count in smoothed)

    ours = scores("a c c unknown", "dirichlet", mu=mu)
    constants = [ours[name] - likelihood(text.split()) for name, text in TOY.items()]
    assert constants == pytest.approx([constants[0]] * 3, abs=1e-5)


def test_mondou_counts_a_title_five_times():
    def term(x):
        return math.log(1 + 5.5 / 2.5) * x * 2.2 / (x + 1.2)

    assert scores("bread", "mondou", LIBRARY, b=0) == pytest.approx(
        {"rye": term(5), "wheat": term(1)}
    )
    assert scores("bread", "mondou", LIBRARY, b=0, title_weight=2)["rye"] == pytest.approx(term(2))


def test_a_field_without_weight_is_searched_only_by_name():
    assert list(scores("bread", "default", LIBRARY, title_weight=0)) == ["wheat"]
    assert list(scores("title:bread", "default", LIBRARY, title_weight=0)) == ["rye"]


def test_the_stop_list_is_a_setting():
    def share(word, model, **settings):
        full = scores(word, model, stop_words="none")["d1"]
        return round(scores(word, model, **settings)["d1"] / full, 4)

    assert (share("a", "default"), share("b", "default"), share("a", "bm25")) == (0.05, 1, 1)
    assert share("a", "bm25", stop_words="english") == 0.05
    assert [share(word, "default", stop_words=["B"]) for word in "ab"] == [1, 0.05]


def test_a_pruned_index_scores_with_the_df_of_the_whole():
    texts = {
        f"{n:02}": f"Mill mill mill{' filler' * n}. The rest{' word' * 40} mill." for n in range(12)
    }
    texts |= {f"x{n}": f"Rare{n} thing{n} here{n}. Padding{' word' * 40} mill." for n in range(6)}
    hits = collection_of(texts, postings__keep=0.05).search("mill", 20, model="bm25", explain=True)
    assert 0 < len(hits) < len(texts)
    assert max(hit.score for hit in hits) < 2.2 * math.log(1 + 0.5 / 18.5)


def test_a_model_comes_from_a_file_or_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "counting.py").write_text(COUNTING.format(impacts="postings.tf"))
    wanted = {"d3": 3, "d1": 2, "d2": 1}
    assert scores("a c", str(tmp_path / "counting.py")) == wanted

    monkeypatch.syspath_prepend(tmp_path)
    entry = EntryPoint("counting", "counting:MODEL", "webmill.models")
    monkeypatch.setattr(plugins, "installed", {"webmill.models": {"counting": entry}}.get)
    assert scores("a c", "counting") == wanted
    assert ids(collection_of(TOY).search('"c c" OR a^3', model="counting")) == ["d1", "d3"]


def test_a_wrong_model_is_refused(tmp_path):
    (tmp_path / "negative.py").write_text(COUNTING.format(impacts="-postings.tf"))
    (tmp_path / "empty.py").write_text("")
    with pytest.raises(WebmillError, match="impacts must be one number each, from 0"):
        scores("a", str(tmp_path / "negative.py"))
    for name, message in [
        (tmp_path / "empty.py", "defines no MODEL"),
        (tmp_path / "absent.py", "there is no model file"),
        ("bm26", "did you mean bm25"),
    ]:
        with pytest.raises(UsageError, match=message):
            scores("a", str(name))
