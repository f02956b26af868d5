import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import webmill
from tests.search.stores import LIBRARY, ids, store_of
from tests.support import found, write_jsonl
from webmill import UsageError, WebmillError, why


@pytest.fixture(scope="module")
def web(sample_store):
    return webmill.open(sample_store)


def test_pages_of_hits_join_up(web):
    whole = web.search("flour", 1000)
    pages = [web.search("flour", 7, offset=offset) for offset in range(0, len(whole) + 7, 7)]
    assert [hit for page in pages for hit in page] == whole
    assert {page.total for page in pages} == {len(whole)}
    assert web.search("flour", 3, offset=3, expand=True) == web.search("flour", 6, expand=True)[3:]
    for wrong in ({"k": 0}, {"offset": -1}):
        with pytest.raises(UsageError, match="or more"):
            web.search("flour", **wrong)


def test_an_explanation_names_terms_fields_and_pagerank(web, sample_store):
    [hit] = [h for h in web.search("sourdough", explain=True) if h.id.endswith("sourdough.html")]
    shares = {(share.term, share.source): share.score for share in hit.explanation}
    assert {("sourdough", field) for field in ("title", "main", "anchor", "url")} <= set(shares)
    assert sum(shares.values()) == pytest.approx(hit.score)
    level = webmill.open(sample_store, settings={"search.pagerank_weight": 0})
    [unboosted] = level.search(f'sourdough id:"{hit.id}"')
    assert shares[None, "pagerank"] == pytest.approx(hit.score - unboosted.score, abs=1e-5) != 0


def test_site_keeps_to_one_server(web, sample_web):
    hits = web.search(f"flour site:{sample_web['mills']}", 1000)
    everywhere = web.search("flour", 1000)
    assert hits == [hit for hit in everywhere if hit.url.startswith(sample_web["mills"])] != []


def test_similar_pages_share_a_subject(web, sample_web):
    page = f"{sample_web['mills']}wheels/overshot.html"
    hits = web.similar(page, 3)
    assert ["/wheels/" in hit.id and hit.id != page for hit in hits] == [True] * 3
    library = webmill.open(store_of(LIBRARY))
    assert ids(library.similar("https://bakery.example/recipes/rye")) == ["wheat"]
    with pytest.raises(UsageError, match="no page has the id or URL nowhere"):
        web.similar("nowhere")


def test_expansion_widens_a_query_but_keeps_its_demands(web):
    assert web.search("fantail", expand=True).total > web.search("fantail").total
    for query in ("+fantail", "wheel -water", '"rye bread"', "title:mill"):
        assert sorted(ids(web.search(query, 1000, expand=True))) == found(web, query)
    [hit] = web.search("fantail", 1, expand=True, explain=True)
    assert sum(share.score for share in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


def test_why_tells_of_a_page():
    library = webmill.open(store_of(LIBRARY))
    assert library.why("rye") == why("rye", store_of(LIBRARY)) != library.why("absent")


def test_threads_get_the_same_hits(web, sample_store):
    queries = ['"rye bread"', "wheel*", "mill AND wind", "stone dressing", "title:flour"] * 8
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(webmill.open(sample_store).search, queries))
    assert together == [web.search(query) for query in queries]


def test_a_reader_that_misses_a_part_moves_to_the_newest_snapshot(tmp_path):
    store = tmp_path / "store"
    webmill.run(
        write_jsonl(tmp_path / "a.jsonl", [{"id": "1", "text": "amber"}]), store, only="index"
    )
    kept, searcher, reader = (webmill.open(store) for _ in range(3))
    old_parts = [path.resolve() for path in (store / "current").glob("p*s/*.parquet")]
    write_jsonl(tmp_path / "a.jsonl", [{"id": "1", "text": "cobalt"}])
    webmill.run(store=store, only="index")
    assert found(kept, "amber") == ["1"]
    for path in old_parts:
        path.unlink()
    assert found(searcher, "cobalt") == ["1"]
    assert reader.table("pages")["text"].to_pylist() == ["cobalt"]

    shutil.rmtree(store / "data" / "postings")
    with pytest.raises(WebmillError, match=r"missing.*webmill verify --repair"):
        webmill.open(store).search("cobalt")


def test_a_damaged_part_gives_an_error_and_never_other_hits(tmp_path):
    store = shutil.copytree(store_of(LIBRARY), tmp_path / "store", symlinks=True)
    [part] = (store / "data" / "postings").iterdir()
    sound, query = part.read_bytes(), 'a OR "rye bread" OR white OR wheels OR os.path.join'
    wanted, refused = webmill.open(store).search(query), 0
    damages = [sound[:size] for size in (0, 4, len(sound) // 2, len(sound) - 1)]
    for at in random.Random(0).sample(range(len(sound)), 250):
        damages.append(sound[:at] + bytes([sound[at] ^ 1 << at % 8]) + sound[at + 1 :])
    for damaged in damages:
        part.unlink()
        part.write_bytes(damaged)
        try:
            outcome = webmill.open(store).search(query)
        except WebmillError as error:
            outcome, refused = str(error), refused + 1
        assert outcome == wanted or "webmill verify --repair" in outcome
    assert refused > 50


def test_why_knows_of_files_that_were_left_out(tmp_path, in_process):
    (notes := tmp_path / "notes").mkdir()
    for name, content in {"a.txt": b"rye", "b.txt": b"oats", "c.png": b"\x89PNG\0"}.items():
        (notes / name).write_bytes(content)
    webmill.run(notes, tmp_path / "store", only="pages", settings={"pages.forget": "b.*"})
    collection = webmill.open(tmp_path / "store")
    stories = [collection.why(name) for name in ("a.txt", "b.txt", "c.png", "'\0\udc80")]
    assert [story.state for story in stories] == ["read", "skipped", "skipped", "unknown"]
    assert "forgotten" in stories[1].reason


def test_a_page_is_found_by_any_spelling_of_its_url():
    library = webmill.open(store_of(LIBRARY))
    assert library.similar("https://BAKERY.example:443/recipes/rye#crust") == library.similar("rye")


def test_only_search_settings_can_differ_from_the_stores(sample_store, tmp_path):
    with pytest.raises(UsageError, match=r"text\.stemmer is fixed"):
        webmill.open(sample_store, settings={"text.stemmer": "none"})
    with pytest.raises(WebmillError, match="there is no store"):
        webmill.open(tmp_path)
