import pytest
from playwright.sync_api import sync_playwright

import webmill
from tests.support import write_jsonl
from tests.web.support import COPIED, MARKUP, ODD_ID, ODD_URL, app_of, program, running


@pytest.fixture(scope="session")
def rich_store(sample_web, tmp_path_factory):
    """The sample web with categories, a query log, copies, and a page of markup."""
    folder = tmp_path_factory.mktemp("rich")
    odd = {"id": ODD_ID, "url": ODD_URL, "title": f"heron {MARKUP}"}
    odd |= {"text": f"heron {MARKUP} \x1b[2J \u202e", "topic": f"food/{MARKUP.replace('/', '')}"}
    records = [odd | {"links": ["twin-1"]}]
    records += [{"id": f"twin-{n}", "title": "Heron", "text": COPIED} for n in (1, 2)]
    records += [
        {"id": f"{topic}-{n}", "text": f"{words} number {n}", "topic": topic}
        for topic, words in {"food/bread": "rye loaf crust", "machines": "gear wheel shaft"}.items()
        for n in range(4)
    ]
    asked = ["rye", "rye bread", "sourdough", MARKUP]
    searches = (f"u{user}\t{n}\t{query}\n" for user in range(5) for n, query in enumerate(asked))
    (log := folder / "log.tsv").write_text("".join(["user\ttime\tquery\n", *searches]))
    settings = {"crawl.delay": 0, "categories.column": "topic", "logs.files": str(log)}
    sources = [*sample_web.values(), write_jsonl(folder / "records.jsonl", records)]
    webmill.run(sources, folder / "store", settings=settings | {"termsets.min_support": 4})
    return folder / "store"


@pytest.fixture(scope="session")
def collection(rich_store):
    return webmill.open(rich_store)


@pytest.fixture(scope="session")
def client(rich_store):
    with running(app_of(rich_store)) as client:
        yield client
        assert not client.cookies, "a test has left the token in the shared client"


@pytest.fixture(scope="module")
def browser():
    """It can reach nothing but loopback."""
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[only_loopback])


@pytest.fixture
def notes(tmp_path, in_process):
    """Write a folder's one note and run. Returns the store."""

    def run(text, **options):
        (tmp_path / "notes").mkdir(exist_ok=True)
        (tmp_path / "notes" / "note.txt").write_text(text)
        webmill.run(tmp_path / "notes", tmp_path / "store", **{"only": "index"} | options)
        return tmp_path / "store"

    return run
