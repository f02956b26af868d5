"""Run each page's examples in order, in a folder with a store of the sample web.

A block that follows a line which ends in `NAME`: is a file of that name. A `console` block is a
transcript, and is not run.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import pytest
from typer.main import get_command

import webmill
from tests.aws import aws, bucket  # noqa: F401
from tests.support import ROOT
from webmill.cli.main import app

BLOCK = re.compile(r"(?:`([\w.-]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.M | re.S)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if re.search("```(sh|python)", page.read_text())
]
# These would install software, change this machine's schedules or need a cluster, so they are only
# parsed. tests/cluster and tests/engine/runners run their like against stand-ins.
PARSED_ONLY = re.compile(
    r"^(make|pip) |webmill submit|webmill schedule.*--(install|remove|list)|--runner spark"
    r"|SparkSession|airflow|\bsubmit\("
)
SERVE = "python sample_data/serve.py "


@pytest.fixture
def workplace(sample_store, tmp_path, monkeypatch):
    shutil.copytree(sample_store, tmp_path / "store", symlinks=True)
    for name, original in {
        "sample_data": "sample_data",
        "conf": "conf",
        "docs": "sample_data/mills",
        "notes": "sample_data/bakery",
    }.items():
        shutil.copytree(ROOT / original, tmp_path / name)
    shutil.copy(ROOT / "tests/index/own_codec.py", tmp_path / "simple9.py")
    pages = webmill.open(sample_store).table("pages").select(["id", "text"]).to_pylist()
    records = "".join(f"{json.dumps(page)}\n" for page in pages)
    for name, text in {
        "docs.jsonl": records,
        "posts.jsonl": records,
        "queries.tsv": "1\trye bread\n2\ttide mill\n",
        "qrels.txt": f"1 0 {pages[0]['id']} 1\n2 0 {pages[1]['id']} 1\n",
        "links.csv": "source,target\na,b\nb,c\n",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.mark.usefixtures("workplace", "in_process")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, sample_web, request, monkeypatch):
    places = {
        "https://docs.example.org/manual/": sample_web["mills"],
        "https://docs.example.org/": sample_web["mills"],
        "https://dir.example.org/Science/": f"{sample_web['grains']}cereals/",
        "https://news.example/": sample_web["bakery"],
        "https://wiki.example.org/people/": f"{sample_web['grains']}harvest/",
        "https://wiki.example.org/": sample_web["grains"],
        "~/": f"{Path.cwd()}/",
    }
    if page.name == "s3.md":
        places["s3://my-bucket"] = request.getfixturevalue("bucket")
    monkeypatch.setattr("webmill.crawl.host.Host._keep_delay", lambda *_: None)  # all are ours
    names, blocks = {}, BLOCK.findall(page.read_text())
    for file, _, text in blocks:
        if file:
            Path(file).write_text(text)
    for _, language, written in blocks:
        text = re.sub("|".join(map(re.escape, places)), lambda place: places[place[0]], written)
        if language == "python":
            code = compile(text, page.name, "exec")
            if "import pandas" in text:  # which conftest.py hides from this process
                subprocess.run([sys.executable, "-E", "-c", text], check=True)
            elif not PARSED_ONLY.search(text):
                assert_is_local(text)
                exec(code, names)
        elif language == "sh":
            for line in filter(None, text.replace("\\\n", " ").splitlines()):
                served = f"{line} {' '.join(sample_web.values())}" if SERVE in line else line
                run_line(served.removeprefix(SERVE), monkeypatch)


def run_line(line, monkeypatch):
    program, *words = shlex.split(line.replace("$PWD", str(Path.cwd())), comments=True)
    if PARSED_ONLY.search(line):
        if program == "webmill":
            get_command(app).commands[words[0]].make_context(words[0], words[1:])
        return
    assert_is_local(line)
    if program == "export":
        monkeypatch.setenv(*words[0].split("=", 1))
    elif program != "webmill":
        subprocess.run(line, shell=True, check=True)
    else:
        with ExitStack() as stack:
            if ">" in words:
                *words, _, output = words
                stack.enter_context(redirect_stdout(stack.enter_context(Path(output).open("w"))))
            assert not app(words, prog_name="webmill", standalone_mode=False), line


def assert_is_local(example):
    assert not re.search(r"https?://(?!127\.0\.0\.1:)|s3://my-bucket", example), example
