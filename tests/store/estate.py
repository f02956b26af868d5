"""A small site and a small folder that change from night to night, for the tests of upkeep."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

import webmill
from tests.site import Site, page, redirect
from webmill.api import run
from webmill.engine.runners.local import LocalRunner
from webmill.pipeline import upkeep
from webmill.store.folder import Folder
from webmill.store.snapshot import newest_snapshot

SETTINGS = {"crawl.delay": 0, "index.segment_bytes": 2048, "termsets.min_support": 2}
DERIVED = ("pages", "links", "postings", "anchor_postings", "ranks", "vocabulary", "termsets")
WORDS = ["barley", "millet", "spelt", "sluice", "weir", "hopper", "leaven", "crust", "sieve"]


class Estate:
    def __init__(self, root, site):
        self.site, self.notes = site, root / "notes"
        self.notes.mkdir()
        self.sources = [site.url(), self.notes]
        self.night = None

    def set_night(self, night):
        """The word `night<N>` is on one page of each source, and one file comes and one goes."""
        if night == self.night:
            return
        self.night = night
        prose = [" ".join(WORDS[n % 9 :][:3]) for n in range(12)]
        self.site.routes = {
            "/": page("front", "/0", "/1", "/moved", "/private/plan"),
            "/moved": redirect("/2"),
            "/private/plan": page("xylophone zeppelin", "/3", "http://quagga.invalid/"),
            **{f"/{n}": page(prose[n], f"/{min(n + 3, 5)}", "/") for n in range(6)},
            "/1": page(f"night{night}", "/4"),
        }
        files = {f"{n}.txt": prose[n] for n in range(12)}
        files |= {"diary.txt": "marzipan quokka", f"news-{night}.txt": f"night{night}"}
        for path in self.notes.iterdir():
            if path.name not in files:
                path.unlink()
        for name, text in files.items():
            if not (self.notes / name).exists():
                (self.notes / name).write_text(text)

    def run(self, store, night=None, **settings):
        self.set_night(self.night if night is None else night)
        return webmill.run(self.sources, store, settings=SETTINGS | settings)

    @contextmanager
    def unvisited(self):
        asked = len(self.site.log)
        yield
        assert self.site.paths[asked:] == []


class LastingRunner:
    """One pool for many runs, since starting one takes longer than a small run."""

    def __init__(self):
        self._runner, self._environment, self._is_busy = None, None, False

    def start(self, *_):
        environment = os.environ.get("AWS_ENDPOINT_URL")
        if self._is_busy or environment != self._environment:
            self.stop()
        self._runner, self._environment = self._runner or LocalRunner(2, {}), environment
        return self

    def run(self, stage):
        self._is_busy = True
        yield from self._runner.run(stage)
        self._is_busy = False

    def close(self):
        if self._is_busy:
            self.stop()

    def stop(self):
        if self._runner:
            self._runner.close()
        self._runner, self._is_busy = None, False


@pytest.fixture(scope="module")
def estate(tmp_path_factory):
    runner = LastingRunner()
    with Site() as site, pytest.MonkeyPatch.context() as patch:
        for module in (run, upkeep):
            patch.setattr(module, "start_runner", runner.start)
        yield Estate(tmp_path_factory.mktemp("estate"), site)
    runner.stop()


@pytest.fixture(scope="module")
def three_nights(estate, tmp_path_factory):
    original = tmp_path_factory.mktemp("nights") / "store"
    for night in (1, 2, 3):
        estate.run(original, night)
    return original


@pytest.fixture
def store(estate, three_nights, tmp_path):
    """A store of its own for a test, with a snapshot for each of three nights."""
    estate.set_night(3)
    return Path(shutil.copytree(three_nights, tmp_path / "store", symlinks=True))


def derived(store):
    collection = webmill.open(store)
    return {name: collection.table(name).to_pylist() for name in DERIVED}


def files_of(store):
    """The bytes of every file, by its name."""
    folder = Folder(store)
    names = [name for name in folder.sizes("") if not name.startswith(("views/", "current"))]
    return {name: folder.open(name).read() for name in names}


def parts_of(store, table):
    """The files of a table in the newest snapshot."""
    return [Path(store, part.name) for part in newest_snapshot(Folder(store)).tables[table]]
