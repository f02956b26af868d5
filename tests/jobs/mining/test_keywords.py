"""Keywords in several languages, in windows, and as phrases."""

import random
from collections import Counter

import pytest
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

from tests.support import build, write_jsonl
from webmill_jobs.mining.phrases import MIN_SHARE

pytestmark = pytest.mark.usefixtures("in_process")

FILLER = [f"{one}{other}ix" for one in "bcdfghjklm" for other in "aeiou"]
PROSE = {
    "de": "Die Pakete werden nicht mit dem Programm installiert, wenn sie schon vorhanden sind",
    "it": "Questo documento non può essere usato senza una copia della licenza che lo accompagna",
}
RARER = {"de": "jedoch während", "it": "perché tuttavia"}


def store_of(folder, records, only="termsets", **settings):
    rows = [{"text": row} if isinstance(row, str) else row for row in records]
    source = write_jsonl(folder / "in.jsonl", [{"id": f"{n:03}"} | r for n, r in enumerate(rows)])
    dotted = {key.replace("__", "."): value for key, value in settings.items()}
    return build(source, folder / "store", only=only, settings=dotted)


def words_in(store, table="baskets", column="terms"):
    return {word for words in store.table(table)[column].to_pylist() for word in words}


@pytest.mark.parametrize("declared", [{}, {"language": "en"}], ids=["detected", "misdeclared"])
def test_no_language_gives_its_function_words_or_its_commonest(declared, tmp_path):
    english = [f"The history of the {'war die' if n < 9 else 'town'} is long" for n in range(400)]
    foreign = [
        {"text": f"{PROSE[code]}. " * 2 + f"{RARER[code]} Kernel" * (n < 6)} | declared
        for code in PROSE
        for n in range(36)
    ]
    store = store_of(tmp_path, english + foreign)
    assert words_in(store) == {"kernel", "war"}  # German too, but these German pages lack it
    assert not words_in(store, "keywords", "words") & {"werden", "während", "perché", "essere"}


def test_pairs_of_kana_and_particles_are_no_keywords(tmp_path):
    texts = ["灯塔的光", "パッケージを管理します", "harbour"] * 5
    assert words_in(store_of(tmp_path, texts)) == {"灯塔", "管理", "harbour"}


def test_words_are_shown_as_written_and_weighted_by_their_tags(tmp_path):
    page = "<title>Bakeries</title><nav>bakeries menu</nav><h2>Ovens</h2><p>bakeries ovens bakery"
    store = store_of(tmp_path, [{"html": page}] * 2 + ["menu"])
    first = store.table("keywords").to_pylist()[0]
    assert (first["words"], first["weights"]) == (["bakeries", "ovens"], [5 + 2, 3 + 1])


@pytest.mark.parametrize("width", [1, 2, 5, 8])
def test_windows_equal_their_definition(width, tmp_path):
    draw = random.Random(width)
    texts = [" ".join(draw.choices(FILLER[:9], k=draw.randrange(30))) for _ in range(12)]
    limits = {"termsets__keywords": 0, "termsets__min_support": 1, "termsets__window": width}
    expected = Counter()
    for number, words in enumerate(map(str.split, texts)):
        starts = range(0, len(words), (width + 1) // 2)
        expected.update({(f"{number:03}", frozenset(words[at : at + width])) for at in starts})
    rows = store_of(tmp_path, texts, "keywords", **limits).table("baskets").to_pylist()
    assert Counter((row["id"], frozenset(row["terms"])) for row in rows) == expected


def test_windows_keep_only_the_words_that_stand_together(tmp_path):
    texts = [f"{'of ' * n}flint steel {'of ' * 12}tallow" for n in range(6)] + ["ash"] * 60
    termsets = store_of(tmp_path, texts, termsets__window=10).table("termsets")
    assert [terms for terms in termsets["terms"].to_pylist() if terms[1:]] == [["flint", "steel"]]


def test_phrases_are_the_runs_that_nltk_finds_telling(tmp_path):
    draw = random.Random(0)
    texts = [" ".join(draw.choices(FILLER, k=40)) for _ in range(60)]
    planted = ["Foreign Keys", "foreign key", "foreign key", "write-ahead log", "Bay of Biscay"]
    planted += ["flint. Steel", "of the", "see pg_class"]
    for number in range(48):
        texts[number] += f". {planted[number % len(planted)]}. "
    store = store_of(tmp_path, texts, "phrases", index__segment_bytes=4000)
    phrases = {row.pop("phrase"): row for row in store.table("phrases").to_pylist()}
    assert set(phrases) == {"foreign key", "write-ahead log", "Bay of Biscay"}

    words = " ".join(texts).lower().replace("keys", "key").translate(str.maketrans(".-_", "   "))
    finder = BigramCollocationFinder.from_words(words.split())
    pmi, score = (
        pytest.approx(finder.score_ngram(measure, "foreign", "key"))
        for measure in (BigramAssocMeasures.pmi, BigramAssocMeasures.poisson_stirling)
    )
    counts = {"terms": ["foreign", "key"], "count": 18, "pages": 18}
    assert phrases["foreign key"] == counts | {"pmi": pmi, "score": score}


def test_phrases_that_segments_propose_are_those_of_one_segment(tmp_path):
    draw = random.Random(1)
    texts = [" ".join(draw.choices(FILLER, k=20)) for _ in range(600)]
    planted = {"foreign key": range(0, 600, 10), "tide mill": range(50), "rye loaf": range(49)}
    for phrase, pages in planted.items():
        for number in pages:
            texts[number] += f". {phrase}. "
    found = []
    for segment_bytes in (1 << 20, 90_000):
        (folder := tmp_path / str(segment_bytes)).mkdir()
        settings = {"index__segment_bytes": segment_bytes, "termsets__min_support": 50}
        store = store_of(folder, texts, "phrases", **settings)
        found.append(store.table("phrases").to_pylist())
    assert 1 < len(store.files("pages")) <= 50 // MIN_SHARE
    assert found[0] == found[1]
    assert {row["phrase"]: row["pages"] for row in found[1]} == {"foreign key": 60, "tide mill": 50}


def test_a_store_without_text_has_no_phrases_or_windows(tmp_path):
    store = store_of(tmp_path, ["", "one"], ["phrases", "rules"], termsets__window=4)
    assert store.tables["phrases"] == store.tables["baskets"] == store.tables["rules"] == 0
