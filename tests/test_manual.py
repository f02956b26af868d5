"""Run each page's examples in order, in a folder with a store of the sample web.

Sites, buckets, clusters and schedulers are stand-ins on this machine. What a `console` block shows
is compared with what is printed.
"""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from configparser import ConfigParser
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from unittest.mock import MagicMock

import pytest

import webmill
from tests.aws import aws, bucket  # noqa: F401
from tests.cluster.conftest import apart, few_libraries  # noqa: F401
from tests.manual import CONFS, PAGES, blocks, examples, first_untrue_line
from tests.schedulers.conftest import home  # noqa: F401
from tests.support import ROOT
from webmill.cli.main import build_app
from webmill.cluster.launch import STATUS
from webmill.cluster.target import State
from webmill.engine.runners.settings import SparkSettings
from webmill.store.folder import Folder
from webmill.web.server import Server

SERVE_SAMPLE = "python sample_data/serve.py "
# Their output is that of larger stores. They are run on the sample, and nothing is compared.
ILLUSTRATIONS = re.compile(r"webmill (history|rollback|plan -s (python|postgres)|suggest -s java)")
OTHER_STORES = ("python", "postgres", "java-docs", "python-docs", "last-year")
CONCEPTS = {
    "http server --known stream": "sourdough --known flour",
    "hot standby": "tide mill",
    "row security": "rye bread",
}
FOLDERS = {
    "sample_data": "sample_data",
    "conf": "conf",
    "docs": "sample_data/mills",
    "site": "sample_data/mills",
    "archive": "sample_data/mills/tide",
    "crawl": "sample_data/mills/tide",
    "hockey-posts": "sample_data/bakery/technique",
    "home/notes": "sample_data/bakery",
}
FILES = {
    "queries.tsv": "1\trye bread\n2\ttide mill\n",
    "links.csv": "source,target\na,b\nb,c\n",
    "papers.csv": "doi,abstract,body\n10.1/a,Rye,It makes a dense loaf.\n",
    "collection.tsv": "1\tRye makes a dense loaf.\n2\tA tide mill grinds on the ebb.\n",
    "searches.tsv": "user\ttime\tquery\na\t1706745599\tmill\n",
    "home/.curlrc": "fail\nsilent\n",
}
WET = (
    "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: http://mills.test/\r\n"
    "WARC-Date: 2024-01-31T09:00:00Z\r\nContent-Type: text/plain\r\nContent-Length: 4\r\n"
    "\r\nmill\r\n\r\n"
)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from webmill.engine.runners.spark_session import started

    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    with started(SparkSettings(), 2, tmp_path_factory.mktemp("spark") / "log") as context:
        yield context


@pytest.fixture
def workplace(sample_store, bucket):  # noqa: F811
    """The working folder, with all the files that the manual takes for granted."""
    shutil.copytree(sample_store, "store", symlinks=True)
    for name in OTHER_STORES:
        Path(name).symlink_to(Path("store").resolve())
    for name, original in FOLDERS.items():
        shutil.copytree(ROOT / original, name)
    shutil.copy(ROOT / "tests/index/own_codec.py", "simple9.py")
    pages = webmill.open(sample_store).table("pages").select(["id", "text"]).to_pylist()
    records = "".join(f"{json.dumps(page)}\n" for page in pages)
    judged = f"1 0 {pages[0]['id']} 1\n2 0 {pages[1]['id']} 1\n"
    made = {"docs.jsonl": records, "posts.jsonl": records, "qrels.txt": judged}
    for name, text in (FILES | made).items():
        Path(name).write_text(text)
    Path("wet.paths.gz").write_bytes(gzip.compress(b"crawl-data/0.warc.wet.gz\n"))
    Folder(bucket).replace("crawl-data/0.warc.wet.gz", gzip.compress(WET.encode()))


@pytest.fixture
def reader(workplace, sample_web, bucket, in_process, few_libraries, monkeypatch):  # noqa: F811
    mills, grains, bakery = (sample_web[name] for name in ("mills", "grains", "bakery"))
    places = {f"https://{name}.example.org/": root for name, root in sample_web.items()} | {
        "https://archive.example.org/search": bakery,
        "https://dir.example.org/Science/": f"{grains}cereals/",
        "https://docs.example.org/manual/": mills,
        "https://docs.example.org/": mills,
        "https://news.example/": bakery,
        "https://shop.example.org/item/12": f"{bakery}recipes/baguette.html",
        "https://shop.example.org/": bakery,
        "https://wiki.example.org/people/": f"{grains}harvest/",
        "https://wiki.example.org/": grains,
        "https://www.example.org": grains.rstrip("/"),
        "s3://commoncrawl": bucket,
        "s3://my-bucket": bucket,
        "exec /opt/webmill/bin/": "",
        "~/": f"{Path.home()}/",
    }
    places |= dict.fromkeys(["/mnt/shared/", "/srv/", "$PWD/"], f"{Path.cwd()}/")
    monkeypatch.setenv("WEBMILL_TOKEN", "wS3-and-the-rest-of-it")
    monkeypatch.setattr("webmill.crawl.host.Host._keep_delay", lambda *_: None)  # all are ours
    monkeypatch.setattr("webmill.cluster.follow._follow", play_emr)
    with ExitStack() as servers:
        yield Reader(places | CONCEPTS, list(sample_web.values()), servers, monkeypatch)


def play_emr(target, say):
    """moto runs no steps. tests/cluster/test_replay.py runs a real one."""
    target.bundle.folder.replace(STATUS, b"0")
    return State("ended", has_ended=True)


class Reader:
    """Types the examples, with the stand-ins in place of what they name."""

    def __init__(self, places, roots, servers, monkeypatch):
        self.places, self.roots, self.servers, self.patch = places, roots, servers, monkeypatch
        self.names = {}
        monkeypatch.setattr(Server, "run", lambda server: self.serve_in_background(server))

    def localised(self, text):
        names = "|".join(map(re.escape, sorted(self.places, key=len, reverse=True)))
        return re.sub(names, lambda name: self.places[name[0]], text)

    def safe(self, text):
        text = self.localised(text)
        ours = tuple(place.rstrip("/") for place in self.places.values() if "://" in place)
        for address in re.findall(r"(?:https?|s3)://[^\s'\"]+", text):
            assert address.startswith(ours), f"{address} has no stand-in"
        return text

    def python(self, text):
        text = self.safe(text)
        if "import pandas" in text:  # which conftest.py hides from this process
            subprocess.run([sys.executable, "-E", "-c", text], check=True)
        elif "airflow" in text:
            for module in re.findall(r"^from (airflow\S*)", text, re.M):
                self.patch.setitem(sys.modules, module, MagicMock())
            exec(text, self.names)
            self.shell(self.names["BashOperator"].call_args.kwargs["bash_command"])
        else:  # Spark's Java keeps the working folder that it started in
            exec(text.replace('.parquet("store/', f'.parquet("{Path.cwd()}/store/'), self.names)

    def shell(self, line):
        """Return what the command printed."""
        line = self.safe(line)
        if line.startswith(SERVE_SAMPLE):
            line = shlex.join([*shlex.split(line.removeprefix(SERVE_SAMPLE)), *self.roots])
        program, *words = shlex.split(line, comments=True)
        if program == "webmill":
            return self.webmill(words)
        if program == "export":
            self.patch.setenv(*words[0].split("=", 1))
        elif program == "make":
            self.make(*words)
        elif program == "pip":  # tests/test_install.py installs
            (setup := ConfigParser()).read(ROOT / "setup.cfg")
            extras = re.fullmatch(r"install \.(?:\[(.+)\])?", " ".join(words))[1]
            assert not extras or set(extras.split(",")) <= set(setup["options.extras_require"])
        else:
            return subprocess.check_output(line, shell=True, text=True)
        return ""

    def webmill(self, words):
        if words[0] == "serve":
            words += ["--port", "0"]
        if words[0] == "submit" and any("spark://" in word for word in words):
            words += ["--dry-run"]
        if words[0] == "run" and "spark" in words:  # tests/engine runs every job on Spark
            words += ["--only", "pages"]
        with ExitStack() as stack:
            printed = output = stack.enter_context(TemporaryFile("w+", buffering=1))
            if ">" in words:
                *words, _, file = words
                output = stack.enter_context(Path(file).open("w"))
            with redirect_stdout(output), redirect_stderr(printed):
                status = build_app(words[0])(words, prog_name="webmill", standalone_mode=False)
            printed.seek(0)
            text = printed.read()
        assert not status, text
        return text

    def make(self, target):
        """Follow the demo's recipe, but for the installing. Other targets need only exist."""
        command = ["make", "--dry-run", "--no-print-directory", "-o", ".venv/.webmill", target]
        alone = os.environ | {"MAKEFLAGS": ""}
        recipe = subprocess.check_output(command, cwd=ROOT, env=alone, text=True)
        for line in recipe.splitlines() if target == "demo" else ():
            self.shell(line.replace(".venv/bin/", ""))

    def serve_in_background(self, server):
        announce, is_ready = server._when_ready, threading.Event()
        server._when_ready = lambda address: (announce(address), is_ready.set())
        thread = threading.Thread(target=super(Server, server).run)
        thread.start()
        self.servers.callback(thread.join)
        self.servers.callback(setattr, server, "should_exit", True)
        self.places["http://127.0.0.1:8000/"] = server.address
        assert is_ready.wait(600)


@pytest.mark.parametrize("page", [*filter(examples, PAGES + CONFS)], ids=lambda page: page.name)
def test_the_examples_work(page, reader, request):
    typed = " ".join(example.text for example in examples(page))
    if re.search("--runner spark|SparkSession", typed):
        reader.places["spark://master.example.org:7077"] = request.getfixturevalue("spark").master
    if re.search("webmill (rollback|genealogy)", typed):
        reader.shell("webmill run")  # they need two snapshots
    for conf in CONFS:
        for copy in (Path(conf.name), Path("conf", conf.name)):
            copy.write_text(reader.safe(re.sub(r"(?m)^#.*", "", conf.read_text())))
    for block in blocks(page):
        if block.file:
            Path(block.file).write_text(block.text)

    for language, text, shown in examples(page):
        print(text)  # a failure then shows how far the page got
        if language == "python":
            reader.python(text)
            continue
        printed = reader.shell(text)
        if not ILLUSTRATIONS.match(text):
            assert first_untrue_line(reader.localised(shown), printed) is None, printed
