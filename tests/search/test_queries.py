"""The query language, on a handful of records."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.stores import LIBRARY, collection_of, ids
from tests.support import found
from webmill import UsageError


@pytest.fixture(scope="module")
def library():
    return collection_of(LIBRARY)


def table(text):
    return [tuple(cell.strip() for cell in line.split("=>")) for line in text.strip().splitlines()]


EXPECTED = """
    rye wheels                      => mill rye wheat
    rye and wheels                  => mill rye wheat
    rye AND wheat                   => wheat
    rye && wheat || starter         => rye wheat
    starter OR wheat AND wheels     => mill rye
    (starter OR wheat) AND wheels   => mill
    +wheat rye                      => mill wheat
    wheat -rye                      => mill
    wheat starter NOT title:rye     => mill wheat
    wheat AND NOT (rye OR os)       => mill
    NOT rye AND wheat               => mill
    NOT site:docs.example           => mill rye wheat
    wheat -"rye bread"              => mill wheat
    "rye bread" wheels              => rye
    "rye bread" OR "wheat bread"    => rye wheat
    "bread dense"                   =>
    "rye bread"~3                   => rye wheat
    "rye bread"~2                   => rye
    rye NEAR/3 bread                => rye wheat
    wheat NEAR/2 rye                =>
    wheat NEAR rye                  => wheat
    "join join"~4                   => parts
    whe*                            => mill wheat
    configurat*                     => mill
    loaves*                         => rye
    pg_stat_act*                    => stat
    "os pat*"                       => join parts
    title:bread                     => rye
    Title:(loaf OR water)           => mill wheat
    title:"wheat bread"             =>
    title:wh*                       => wheat
    text:rye                        => wheat
    url:recipes                     => rye
    wheat title:bread               => rye
    site:bakery.example             => rye wheat
    wheat site:Bakery.Example       => wheat
    site:https://bakery.example/recipes/  => rye
    site:bakery.example/recipes     => rye
    site:notbakery.example:8080     => mill
    site:notbakery.example:80800    =>
    wheat -site:bakery.example      => mill
    bread (site:x.example OR year:1999)  => rye
    lang:fr                         => cheval
    os lang:en                      => join parts
    lang:en-gb                      => join
    id:rye                          => rye
    id:wh*                          => wheat
    author:meunier                  => rye wheat
    author:"emile meunier"          => rye
    author:"meunier meunier"        =>
    author:fr*                      => wheat
    author:=Anon                    => mill
    year:2005                       => wheat
    year:>2005                      => mill
    year:<=2005.5                   => rye wheat
    year:2000..2020                 => mill wheat
    year:..2000                     => rye
    year:soon                       =>
    sold:true                       => rye
    day:>=2021-01-01                => wheat
    os.path.join                    => join parts
    +os.path.join                   => join
    path -os.path.join              => parts
    activity                        => stat
    std::vector                     => stat
    nothing:vector                  => stat
    -Wall                           => stat
    -os                             => cheval mill rye stat wheat
    starter OR "" OR ""             => rye
    IS NOT NULL                     => stat
    NOT NULL flag                   => stat
    flag IS NOT NULL                => stat
    flag AND NOT NULL               =>
    NOT                             => stat
    NOT RYE AND wheat               => mill
    wheat NOT RYE                   => mill
    (wheat OR it) NOT RYE           => mill
    wheat -lang:it NOT RYE          => mill
    NOT TITLE:rye                   => cheval join mill parts stat wheat
    starter -a                      => join rye
    starter NOT a                   =>
    rye) (wheels                    => mill rye wheat
    OR starter AND                  => rye
    cheval                          => cheval
    "cheval blanc"                  => cheval
    "blanc cheval"~0                => cheval
    text:cheval                     => cheval
    chevau*                         => cheval
    cheval AND creme                => cheval
"""


@pytest.mark.parametrize(("query", "wanted"), table(EXPECTED))
def test_a_query_matches(library, query, wanted):
    assert found(library, query) == wanted.split()
    assert library.search(query, 1, model="bm25").total == len(wanted.split())


def test_an_identifier_ranks_above_its_scattered_parts(library):
    assert ids(library.search("os.path.join")) == ["join", "parts"]
    assert ids(library.search("os.path.join", model="bm25")) == ["parts", "join"]


def test_a_boost_multiplies_its_part_of_the_score(library):
    [plain] = library.search("starter")
    for query in ("starter^3", "(starter^2)^1.5", '"starter"^3'):
        assert library.search(query)[0].score == pytest.approx(3 * plain.score)


def test_a_filter_adds_nothing_to_a_score(library):
    assert library.search("starter year:1999") == library.search("starter")
    assert [hit.score for hit in library.search("year:1999")] == [0]


def test_a_batch_takes_prose_as_words_and_formal_queries_as_such(library):
    def matches(queries, **options):
        hits = library.search_many(queries, **options).to_pylist()
        return [sorted(h["id"] for h in hits if h["query"] == n) for n in range(len(queries))]

    queries = ['what of "sour loaves" (say) -wheels', "rye AND wheat", '"rye bread"', ""]
    for model in ("default", "bm25"):
        assert matches(queries, model=model) == [["mill", "rye"], ["wheat"], ["rye"], []]
    assert matches(queries, operators=True)[0] == []
    assert matches(queries, operators=False)[2] == ["rye", "wheat"]
    assert matches([]) == []


PIECES = [
    *'()"“*^~:+-/\\.[]{}?\0 \n',
    *["AND", "OR", "NOT", "NEAR", "NEAR/2", "rye", "bread", "灯", "é", "1", "..", ">", "^0"],
]
PIECES += [
    "title:",
    "site:",
    "year:",
    "author:",
    "lang:",
    "id:",
    "sold:",
    "day:",
    " ",
    " ",
    "\udc80",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_nothing_typed_is_an_error(library, query):
    hits = library.search(query, explain=True)
    assert len(hits) == hits.total
    assert library.spelling(query) != query


def test_limits(library):
    assert found(library, "(" * 5000 + "starter" + ")" * 5000) == ["rye"]
    assert found(library, "(" * 30 + "starter" + ")^999999" * 30) == ["rye"]
    assert found(library, "year:>" + "9" * 5000) == []
    for model in ("default", "bm25"):
        with pytest.raises(UsageError, match="5,000 words; the limit is 4,096"):
            library.search_many(["rye " * 5000], model=model)


@pytest.mark.parametrize("level", ["record", "block"])
def test_only_phrases_need_positions(level):
    bare = collection_of(LIBRARY, only=["index"], postings__level=level, postings__codec="vbyte")
    assert found(bare, "title:bread OR configurat*") == ["mill", "rye"]
    assert found(bare, "+pg_stat_activity sour starter") == ["stat"]
    for query in ('"rye bread"', "rye NEAR bread", '"no such words"'):
        with pytest.raises(UsageError, match=r"need positions.*postings\.level=word"):
            bare.search(query)
