import pyarrow as pa
import pytest

from tests.support import build, found, write_jsonl
from webmill.table import STRING
from webmill.text.languages import languages_of

PAGES = {
    "english": "The old houses of the town stand close to the river, and the gates are open.",
    "german": "Die alten Häuser der Stadt stehen nahe am Fluss, und die Kinder spielen im Garten.",
    "french": "Les chevaux de la ferme mangeaient du foin pendant que les enfants jouaient dehors.",
    "russian": "Старые мельницы стоят на берегу реки, и каждую осень туда привозят зерно.",
    "chinese": "港口灯塔开放，游客可以在傍晚登上塔顶观看日落。",
    "japanese": "水車は川の流れを利用して石臼を回し、小麦を粉にします。",
    "thai": "โรงสีข้าวตั้งอยู่ริมแม่น้ำและเปิดทำงานทุกวัน",
}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    records = [{"id": name, "text": text} for name, text in PAGES.items()]
    records.append({"id": "declared", "html": '<html lang="es-MX"><p>molinos gat'})
    return build(write_jsonl(folder / "pages.jsonl", records), folder / "store", only="index")


def test_a_language_is_declared_or_detected(collection):
    languages = collection.sql("select language from pages order by id")["language"].to_pylist()
    assert languages == ["zh", "es", "en", "fr", "de", "ja", "ru", "th"]


def test_an_english_title_does_not_make_a_text_english():
    texts = [
        "The Voice is een programma dat elke week op de televisie wordt uitgezonden voor kinderen.",
        "Mijn zus heeft The Lord of the Rings gelezen, en zij vindt dat het een heel mooi boek is.",
    ]
    assert languages_of(pa.array(texts, STRING), pa.nulls(2, STRING)).to_pylist() == ["nl", "nl"]


@pytest.mark.parametrize(
    ("query", "page"),
    [
        ("house", "english"),
        ("Kindern", "german"),
        ("cheval", "french"),
        ("мельница", "russian"),
        ("molino", "declared"),
        ("灯塔", "chinese"),
        ("石臼", "japanese"),
        ("แม่น้ำ", "thai"),
    ],
)
def test_a_word_is_found_in_another_form_in_its_own_language(collection, query, page):
    assert found(collection, query) == [page]


def test_one_language_s_stem_does_not_match_another_s_word(collection):
    # German's stemmer makes "gat" of "gatern".
    assert found(collection, "gatern") == []


def test_texts_may_lie_in_any_number_of_pieces():
    for pieces in ([], [[]], [[PAGES["german"]], [], [None, PAGES["english"]]]):
        texts = pa.chunked_array(pieces, STRING)
        languages = languages_of(texts, pa.nulls(len(texts), STRING))
        assert languages.to_pylist() == ["de", None, "en"][: len(texts)]
