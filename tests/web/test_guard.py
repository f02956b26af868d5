"""Who gets in, how much they may send, and what is kept of them."""

import json
import os
import signal
import subprocess
import sys

import httpx
import pytest
from fastapi import FastAPI

import webmill
from tests.site import Site, page
from tests.support import cli
from tests.web.support import BEARER, COPIED, PIPELINE_PAGES, PUBLIC_PAGES, TOKEN, app_of, running
from webmill.web.limits import MAX_TEXT_CHARACTERS, MAX_UPLOAD_BYTES

AS_A_BROWSER = {"Accept": "text/html"}


def api_paths(client):
    return list(client.get("/openapi.json", headers=BEARER).json()["paths"])


def test_only_known_host_names_are_answered(rich_store):
    app = app_of(rich_store, url="https://Docs.test/search", allow_hosts=["intranet:8000"])
    known = ["localhost:1", "127.0.0.1", "[::1]:80", "docs.test", "INTRANET"]
    unknown = ["other.test", "localhost.other.test", "localhost@other.test", "10.0.0.1", ""]
    with running(app) as client:
        statuses = [client.get("/", headers={"Host": host}).status_code for host in known + unknown]
        assert "https://docs.test/search/search?q=" in client.get("/opensearch.xml").text
    assert statuses == [200] * len(known) + [400] * len(unknown)


def test_the_pipeline_always_needs_the_token(client):
    paths = [path for path in api_paths(client) if "pipeline" in path]
    assert len(paths) > 5
    for path in PIPELINE_PAGES + paths:
        for headers in {}, {"Authorization": f"Bearer {TOKEN}x"}, {"Cookie": "webmill="}:
            assert client.get(path, headers=headers).status_code == 401, path
    assert {client.get(path, headers=BEARER).status_code for path in PIPELINE_PAGES} == {200}
    assert client.get(f"/api/pipeline?token={TOKEN}").status_code == 200
    assert client.get("/api/pipeline?token=é").status_code == 401


def test_the_link_moves_its_token_into_a_cookie(client):
    with httpx.Client(base_url=client.base_url, headers=AS_A_BROWSER) as visitor:
        answer = visitor.get(f"/table?token={TOKEN}&table=ranks")
        assert answer.headers["location"] == "./table?table=ranks"
        assert "HttpOnly" in answer.headers["set-cookie"]
        assert visitor.get("/pipeline").status_code == 200


def test_every_answer_has_the_policy_and_no_other_origin_may_read_it(client):
    for path in [*PUBLIC_PAGES, "/pipeline", "/absent", "/api/search?q=rye", "/static/ask.js"]:
        answer = client.get(path, headers={"Origin": "http://other.test"})
        policy = answer.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'"), path
        assert "unsafe" not in policy
        assert "access-control-allow-origin" not in answer.headers


def test_it_answers_head_and_can_be_mounted_in_another_application(rich_store):
    (outer := FastAPI()).mount("/find", app_of(rich_store))
    with running(outer) as client:
        assert client.head("/find/search?q=rye").status_code == 200
        assert "Last run" in client.get("/find/pipeline", headers=BEARER).text
        assert "error" in client.get("/find/api/pipeline").json()
        assert 'href="../static/base.css"' in client.get("/find/static/absent").text


def test_uploads_have_limits(client):
    chunks = iter([b"text=", b"a" * MAX_UPLOAD_BYTES])
    assert client.post("/copies", content=chunks).status_code == 413
    assert client.post("/api/copies", json={"text": "a" * MAX_UPLOAD_BYTES}).status_code == 413
    long = {"text": "a" * (MAX_TEXT_CHARACTERS + 1)}
    assert client.post("/copies", data=long).status_code == 400
    assert client.post("/api/copies", json=long).status_code == 422


def test_serving_changes_nothing_in_the_store(client, rich_store):
    def files():
        return {path: path.lstat().st_mtime_ns for path in rich_store.rglob("*")}

    before = files()
    with running(app_of(rich_store)) as fresh:
        for path in PUBLIC_PAGES + PIPELINE_PAGES:
            assert fresh.get(path, headers=BEARER).status_code == 200, path
    assert files() == before


def test_pages_fetched_with_credentials_need_the_token_for_everything(
    tmp_path, monkeypatch, in_process
):
    monkeypatch.setenv("LOGIN", "miller:oats")
    with Site({"/": page("the wages of the miller")}) as site:
        credentials = {"crawl.credentials": f"{site.root} basic LOGIN", "crawl.delay": 0}
        webmill.run(site.url(), tmp_path, only="index", settings=credentials)
    # The pages stay when the credentials go.
    offline = {"refresh.fetch": False}
    webmill.run([], tmp_path, only="index", settings=offline, unset=["crawl.credentials"])
    with running(app_of(tmp_path)) as client:
        others = ["/openapi.json", "/opensearch.xml", "/suggestions.json?q=wa", "/embed.js"]
        paths = [*PUBLIC_PAGES, *api_paths(client), *others, "/static/../api/search?q=wages"]
        assert {client.get(path).status_code for path in paths} == {401}
        assert client.get("/api/search?q=wages", headers=BEARER).json()["total"] == 1
    with running(app_of(tmp_path, public=True)) as client:
        assert client.get("/api/search?q=wages").json()["total"] == 1
        assert client.get("/pipeline").status_code == 401


def test_no_answer_tells_a_visitor_where_the_files_lie(tmp_path, in_process):
    (folder := tmp_path / "whereabouts").mkdir()
    for name in "abc":
        (folder / f"{name}.html").write_text(f'<p>{COPIED} <a href="c.html">eels</a>')
    (labels := tmp_path / "labels.csv").write_text("id,category\na.html,birds\n")
    webmill.run(folder, tmp_path / "store", settings={"categories.labels": str(labels)})
    asked, with_urls = {"q": "heron", "id": "a.html", "category": "birds"}, set()
    with running(app_of(tmp_path / "store", preload=False)) as client:
        for path in [*api_paths(client), "/search", "/page", "/plan", "/keywords", "/catalogue"]:
            method = "POST" if path == "/api/copies" else "GET"
            answer = client.request(method, path, params=asked, json={"text": COPIED})
            assert folder.name not in answer.text, path
            if '"url":null' in answer.text:
                with_urls.add(path.removeprefix("/api/"))
    listing = "search similar page related clusters plan category copies"
    assert with_urls == set(listing.split())


def test_the_command_prints_a_link_that_works_and_stops_quietly(rich_store):
    command = [sys.executable, "-m", "webmill", "serve", "-s", rich_store, "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"WEBMILL_TOKEN": ""}, **pipes) as server:
        try:
            started = json.loads(server.stdout.readline())
            assert started["address"].startswith("http://127.0.0.1:")
            answer = httpx.get(started["link"], headers=AS_A_BROWSER, follow_redirects=True)
            assert 'href="pipeline"' in answer.text
            taken = cli("serve", "-s", rich_store, "--port", httpx.URL(started["address"]).port)
        finally:
            server.send_signal(signal.SIGINT)
        errors = server.communicate()[1]
    assert (server.returncode, "Traceback" in errors, started["token"] in errors) == (0, 0, 0)
    assert (taken.returncode, taken.stderr.count("\n"), "--port" in taken.stderr) == (1, 1, True)


@pytest.mark.parametrize("options", [{"url": "docs.test"}, {"allow_origins": ["docs.test"]}])
def test_an_address_without_a_scheme_is_refused(rich_store, options):
    with pytest.raises(webmill.UsageError, match="not an http or https URL"):
        app_of(rich_store, **options)
