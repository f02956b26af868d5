"""How soon each page appears in Chromium on the largest real site, and wrk across a re-index."""

import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

import webmill
from benchmarks import corpus, nginx, queries
from benchmarks.measure import webmill_run
from benchmarks.report import BenchmarkError, Row, check, note
from benchmarks.serving import CONNECTIONS, WEBMILL, load_of, searched, start_wrk, webmill_serve

SITE = "rust"
LIMIT_MS = 1000
QUERIES = ["iterator adapter", "borrow checker", "hash map", "async trait", "thread pool"]
LOADED = "performance.getEntriesByType('navigation')[0].loadEventEnd"
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def compare(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder, nginx.serve(corpus.site(SITE)) as url:
        fast = ("--set", "crawl.delay=0", "--set", "crawl.connections=16")
        store = webmill_run(folder, url, *fast)()
        file_by_folder(store, url, folder / "labels.csv")
        yield from pages(store, repeats)
        across_a_reindex(store, queries.draw([SITE]), folder)


def file_by_folder(store: Path, url: str, labels: Path) -> None:
    """Give the catalogue something to show: every 20th page is labelled with its top folder."""
    ids = webmill.open(store).table("ranks")["id"].to_pylist()[::20]
    paths = {id: id.removeprefix(url).split("/") for id in ids}
    rows = (f'"{id}",{path[0]}\n' for id, path in paths.items() if len(path) > 1)
    labels.write_text("".join(["id,category\n", *rows]))
    webmill.run([], store, settings={"categories.labels": str(labels)})


def pages(store: Path, repeats: int) -> Iterator[Row]:
    """The slowest visit counts, and the first is to a server that has just started."""
    if not (chromium := shutil.which("chromium")):
        raise BenchmarkError("chromium is missing. Install it with: sudo apt-get install chromium")
    collection, slowest = webmill.open(store), dict[str, float]()
    best = [collection.search(query, k=1)[0].id for query in QUERIES[:repeats]]
    texts = [collection.page(id).main_text[:5000] for id in best]
    with webmill_serve(store) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[ONLY_LOOPBACK])
        tab = browser.new_page(base_url=server.address)
        tab.goto(f"/docs?token={server.token}")
        for query, id, text in zip(QUERIES, best, texts, strict=False):
            for name, milliseconds in visits(tab, query, id, text):
                note(f"  {name}: {milliseconds:.0f} ms")
                slowest[name] = max(slowest.get(name, 0), milliseconds)
    for name, milliseconds in slowest.items():
        yield Row(
            f"{name} in Chromium, on {SITE}", "the limit", LIMIT_MS, milliseconds, "ms", at_most=1
        )


def visits(tab: Page, query: str, id: str, text: str) -> Iterator[tuple[str, float]]:
    addresses = [f"/{name}?{urlencode({'q': query})}" for name in ("search", "keywords", "plan")]
    addresses += [f"/page?{urlencode({'id': id})}", "/catalogue", "/pipeline", "/crawl", "/links"]
    for address in [*addresses, "/words", "/tables", "/table?table=pages", "/copies"]:
        if not tab.goto(address).ok:
            raise BenchmarkError(f"{address} failed: {tab.inner_text('main')}")
        yield address.partition("?")[0], tab.evaluate(LOADED)
    tab.fill("textarea", text)
    with tab.expect_navigation():
        tab.click("button")
    check(tab.locator(".sides mark").count() > 0, "the copy checker found the text's page")
    yield "/copies, checking a text", tab.evaluate(LOADED)


def across_a_reindex(store: Path, pool: list[str], folder: Path) -> None:
    """Another codec replaces every file of postings, and gc then deletes the old ones."""
    with webmill_serve(store) as server:
        wrk = start_wrk(server.address, pool, 3600, folder)
        try:
            for command in ["run", "--set", "postings.codec=vbyte"], ["gc", "--keep", "1"]:
                subprocess.run([WEBMILL, *command, "-s", store], check=True, capture_output=True)
            newest = webmill.open(store).snapshot
            while searched(server.address, "mill")["snapshot"] != newest:
                time.sleep(0.5)
            time.sleep(2)
        finally:
            wrk.send_signal(signal.SIGINT)
        load = load_of(wrk)
    finding = f"{load.failures} of {load.requests:,} requests on {CONNECTIONS} connections failed"
    check(not load.failures, f"across a re-index and a gc, {finding}")
