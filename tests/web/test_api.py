"""The JSON API gives what Python gives, and holds to its own description."""

import json
from dataclasses import asdict
from xml.etree import ElementTree

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis.specs.openapi import checks

from tests.web.support import BEARER, COPIED, ODD_ID, ODD_URL, app_of, running


def as_json(value):
    """The odd page's URL is none that the API gives."""
    return json.loads(json.dumps(asdict(value)).replace(f'"{ODD_URL}"', "null"))


@pytest.mark.parametrize(
    "options",
    [{}, {"k": 3, "offset": 2}, {"model": "bm25"}, {"category": "food"}, {"expand": True}],
    ids=str,
)
def test_search_gives_the_hits_of_python(client, collection, options):
    answer = client.get("/api/search", params={"q": "rye heron", **options}).json()
    hits = collection.search("rye heron", **options)
    assert (answer["total"], answer["hits"]) == (hits.total, [*map(as_json, hits)])
    assert hits


def test_facets_lead_to_as_many_hits_as_they_count_and_shares_add_up(client):
    answer = client.get("/api/search?q=rye+gear&facets=true&explain=true").json()
    for kind, name in ("sites", "site"), ("categories", "category"):
        facet = answer["facets"][kind][-1]
        narrowed = client.get("/api/search", params={"q": "rye gear", name: facet["value"]})
        assert narrowed.json()["total"] == facet["count"] < answer["total"]
    best = answer["hits"][0]
    assert sum(share["score"] for share in best["explanation"]) == pytest.approx(best["score"])


def test_the_other_answers_are_those_of_python(client, collection):
    for path, parameters, expected in [
        ("page", {"id": ODD_ID}, collection.page(ODD_ID)),
        ("suggest", {"q": "flour"}, collection.suggest("flour")),
        ("plan", {"q": "loaf", "known": "rye, oven"}, collection.plan("loaf", ["rye", "oven"])),
        ("category", {"category": "food"}, collection.category("food")),
        ("pipeline/crawl", {}, collection.crawl_summary()),
        ("pipeline/laws", {}, collection.laws()),
        ("pipeline/layout", {"table": "links"}, collection.layout("links")),
    ]:
        answer = client.get(f"/api/{path}", params=parameters, headers=BEARER)
        assert answer.json() == as_json(expected), path
    found = client.post("/api/copies", json={"text": COPIED}).json()
    assert (found, found["is_copied"]) == (as_json(collection.copies_in(COPIED)), True)
    assert client.get("/api/spelling?q=rye+braed").json() == {"corrected": "rye bread"}
    related = client.get("/api/related-queries?q=rye").json()
    assert {"rye bread", "sourdough"} < {one["query"] for one in related["queries"]}
    assert " AND " in related["concepts"][0]["narrower"]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/api/search", 422, "q: Field required"),
        (f"/api/search?q={'a' * 1001}", 422, "at most 1000"),
        (f"/api/search?q={'a*+' * 9}", 400, "up to 8 words"),
        (f"/api/search?q={'a.*+' * 9}", 400, "up to 8 words"),
        ("/api/search?q=a&k=101", 422, "k: "),
        ("/api/search?q=a&offset=10001", 422, "offset: "),
        ("/api/search?q=a&model=own.py", 422, "model: "),
        ("/api/search?q=a&category=fod", 400, "food"),
        ("/api/page?id=absent", 404, "no page has"),
        ("/api/pipeline/rows?table=absent", 400, "unknown table"),
        ("/api/absent", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_request_gets_one_line(client, path, status, words):
    answer = client.get(path, headers=BEARER)
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert words in answer.json()["error"]


def test_opensearch_leads_to_hits_and_suggestions(client):
    description = ElementTree.fromstring(client.get("/opensearch.xml").content)
    templates = {url.get("type"): url.get("template") for url in description.findall("{*}Url")}
    assert "<mark>" in client.get(templates["text/html"].format(searchTerms="quern")).text
    suggested = client.get(templates["application/x-suggestions+json"].format(searchTerms="sourd"))
    assert suggested.json() == ["sourd", ["sourdough"]]


def test_a_store_that_lacks_tables_names_the_commands_that_build_them(notes):
    with running(app_of(notes("a lone heron"))) as client:
        assert "Catalogue" not in client.get("/").text
        client.headers.update(BEARER)
        assert "<mark>heron</mark>" in client.get("/search?q=heron").text
        for path in "/page?id=note.txt", "/pipeline", "/crawl", "/tables", "/suggestions.json?q=a":
            assert client.get(path).status_code == 200, path
        for path, command in {
            "/words": "--also terms",
            "/links": "--also pagerank",
            "/catalogue": "--set categories.labels",
            "/copies": "--also copies",
            "/keywords?q=heron": "--also keywords",
        }.items():
            assert f"<code>webmill run {command}" in client.get(path).text, path
        answer = client.get("/api/complete?q=her")
        assert (answer.status_code, "--also terms" in answer.json()["error"]) == (409, True)


def test_generated_requests_get_answers_that_fit_the_description(client):
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    wanted = [
        schemathesis.checks.not_a_server_error,
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_schema_conformance,
    ]
    statuses = set()
    for result in schema.get_all_operations():

        @settings(max_examples=8, phases=[Phase.generate])
        @given(result.ok().as_strategy())
        def check(case):
            answer = case.call_and_validate(str(client.base_url), headers=BEARER, checks=wanted)
            statuses.add(answer.status_code)

        check()
    assert {200, 400, 404} <= statuses
