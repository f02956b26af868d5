"""Bring a store up to date: a site with no change and with a few, and a folder with one."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import webmill
from benchmarks import corpus, nginx
from benchmarks.crawl import CONNECTIONS, FULL_SPEED
from benchmarks.measure import WEBMILL, peer_script, race
from benchmarks.report import Row, check


def compare(repeats: int) -> Iterator[Row]:
    yield from site(repeats)
    yield folder_of_pages(repeats)


def site(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder:
        root, store = folder / "site", folder / "store"
        shutil.copytree(corpus.site("jdk"), root, symlinks=True)
        with nginx.serve(root) as url:
            first = run(store, f"{url}index.html", *FULL_SPEED)
            asked = webmill.open(store).sql("select url, etag from urls where status is not null")
            etags = dict(zip(*asked.to_pydict().values(), strict=True))
            (folder / "requests.json").write_text(json.dumps(etags))
            edited = [root / name.removeprefix(url) for name in etags if etags[name]][::100]
            sides = {
                "aiohttp": peer_script(
                    folder, "conditional_requests.py", folder / "requests.json", str(CONNECTIONS)
                ),
                "no change": partial(run, store),
            }
            bare, calm = race(sides, repeats).values()
            [busy] = race({"1% changed": partial(edit_and_run, edited, store)}, repeats).values()
        same = int(bare.result.read_text()), calm.result["crawl"]["counters"]["unchanged"]
    check(same[0] == same[1], f"{same[0]:,} answers of 304, and {same[1]:,} unchanged pages")
    changed = busy.result["pages"]["counters"]["changed"]
    check(changed == len(edited), f"{changed} of {len(edited)} edits were seen")

    peer = "a bare aiohttp script"
    yield Row("a night without change on `jdk`", peer, bare.seconds, calm.seconds, at_most=1.5)
    later_jobs = sum(report["seconds"] for job, report in first.items() if job != "crawl")
    allowed, peer = (
        1.5 * bare.seconds + later_jobs,
        "1.5 times that script, and the first run's later jobs",
    )
    yield Row("a night with 1% of its pages changed", peer, allowed, busy.seconds, at_most=1)


def folder_of_pages(repeats: int) -> Row:
    with corpus.scratch() as folder:
        root, store = folder / "sites", folder / "store"
        for name in corpus.SITES:
            shutil.copytree(corpus.site(name), root / name, symlinks=True)
        size = sum(page.stat().st_size for page in root.rglob("*.html") if page.is_file())
        [first] = race({"first run": partial(run, store, root, "--only", "index")}, 1).values()
        night = partial(edit_and_run, [root / "python/library/os.html"], store, "--only", "index")
        [again] = race({"one file changed": night}, repeats).values()
    check(again.result["pages"]["counters"] == {"changed": 1}, "one page changed")
    work = f"`--only index` on a folder with {size / 1e9:.1f} GB of HTML, one file changed"
    return Row(work, "its first run", first.seconds, again.seconds, at_most=0.2)


def edit_and_run(pages: list[Path], store: Path, *arguments: str) -> dict[str, Any]:
    for page in pages:
        with page.open("a") as file:
            file.write("<p>Amended.")
    return run(store, *arguments)


def run(store: Path, *arguments: str | Path) -> dict[str, Any]:
    """Each job's report."""
    command = [WEBMILL, "run", "-s", store, "--json", *arguments]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return {report["job"]: report for report in map(json.loads, printed.splitlines())}
