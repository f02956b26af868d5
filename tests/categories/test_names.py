import pytest

from webmill.categories.names import Names
from webmill.index.tables import PAGE_TEXT
from webmill.sources.labels import read_taxonomy
from webmill.text.settings import TextSettings

TAXONOMY = """category,language,name,synonyms,acronyms,link
computing,en,computing,software; computers,IT,
computing/java,,,,,
travel/indonesia,,,,,
travel/indonesia/java,,,,,
travel/york,,,,,
travel/new york,,,,NYC,
health/heart attack,en,heart attack,myocardial infarction,,
health/heart attack,de,Herzinfarkt,,,
health/poison,de,Gift,,,
work/computers,,,,,computing
"""


@pytest.fixture(scope="module")
def taxonomy(tmp_path_factory):
    (path := tmp_path_factory.mktemp("names") / "taxonomy.csv").write_text(TAXONOMY)
    hierarchy, rows = read_taxonomy(str(path))
    return hierarchy.categories, Names(rows, hierarchy, TextSettings())


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Java is software", ["computing/java", "travel/indonesia/java"]),
        ("en", "Java, Java and more of Indonesia", ["travel/indonesia/java", "computing/java"]),
        ("en", "A flat in New York", ["travel/new york"]),
        ("en", "York, York and NYC", ["travel/york", "travel/new york"]),
        ("en", "Two myocardial infarctions", ["health/heart attack"]),
        ("de", "Nach zwei Herzinfarkten", ["health/heart attack"]),
        ("de", "Ein Gift", ["health/poison"]),
        ("en", "A gift, and it is from the heart", []),
        ("en", "Ask IT", ["computing"]),
        ("en", "", []),
    ],
)
def test_a_page_goes_to_the_longest_path_that_it_names(taxonomy, language, text, expected):
    categories, names = taxonomy
    page = PAGE_TEXT.conform({"id": ["a"], "text": [text], "language": [language]})
    chances = names.chances(names.mentions(page))
    assert [categories[n] for n in chances.columns[0] if n >= 0] == expected
    assert chances.values.sum() == pytest.approx(1 if expected else 0)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Herzinfarkte", ["health/heart attack"]),
        ("heart attacks", ["health/heart attack"]),
        ("java software", ["computing/java"]),
        ("nyc", ["travel/new york"]),
        ("what is it", []),
    ],
)
def test_a_query_names_categories_in_any_language(taxonomy, query, expected):
    assert taxonomy[1].in_query(query) == expected
