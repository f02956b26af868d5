"""Get a navigation pattern: from its file, from the last run, or from the map of the site."""

from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import flatten, numbers, owners
from webmill.crawl.tables import NAVIGATION, SCOPE
from webmill.engine import Step, Task
from webmill.errors import WebmillError
from webmill.focus.navigation import Navigation
from webmill.focus.routes import learn_navigation
from webmill.focus.settings import StructureSettings
from webmill.focus.tables import LIKENESS, SITE_MAP
from webmill.kernel import Array
from webmill.sources.files import is_remote, lines, on_s3
from webmill.sources.listing import find_file
from webmill.urls import is_web

from .parse import HAS_SITE

EARLIER = NAVIGATION.earlier
MAX_PATTERN_LINES = 10_000


def read_pattern(path: str) -> str | None:
    if not path or not find_file(path):
        return None
    text = "".join(f"{line}\n" for line in islice(lines(path), MAX_PATTERN_LINES))
    Navigation.parse(text, path)
    return text


def write_pattern(path: str, text: str) -> None:
    if is_remote(path) and not is_web(path):
        filesystem, key = on_s3(path)
        with filesystem.open_output_stream(key) as file:
            file.write(text.encode())
    else:
        Path(path).write_text(text, encoding="utf-8")


def are_entries(urls: pa.Array, task: Task) -> Array:
    return numbers(pc.is_in(urls, task.read(SCOPE, HAS_SITE)["url"]))


def open_pattern(task: Task) -> Navigation | None:
    patterns = task.read(NAVIGATION)["pattern"].to_pylist()
    return Navigation.parse(patterns[0], "the pattern") if patterns else None


def recall_pattern(earlier: pa.Table, task: Task) -> None:
    """The user's file, or else what was learnt from this sample and these seeds."""
    known = earlier.filter(pc.field("learnt_from") == _circumstances(task))["pattern"].to_pylist()
    if pattern := task.params["written"] or next(iter(known), None):
        _keep(pattern, task)


def learn_pattern(site_map: pa.Table, task: Task) -> None:
    urls, likenesses = pc.unique(site_map["url"]).sort(), task.read(LIKENESS)
    links, offsets = flatten(site_map["links"])
    sources = numbers(pc.index_in(site_map["url"], urls)).astype(np.int64)[owners(offsets)]
    targets = numbers(pc.index_in(links, urls).fill_null(-1))
    pairs = np.unique((sources << 32 | targets)[targets >= 0])
    like = likenesses.filter(pc.field("likeness") >= task.settings(StructureSettings).likeness)
    is_like = numbers(pc.is_in(urls, like["url"]))
    if not is_like[pairs & 0xFFFFFFFF].any():
        raise WebmillError(
            f"none of the {len(likenesses):,} pages that were reached is built like "
            "structure.sample: start nearer to them, or lower structure.likeness"
        )
    learnt = learn_navigation(
        urls, pairs >> 32, pairs & 0xFFFFFFFF, are_entries(urls, task), is_like
    )
    _keep(learnt.as_text(), task)


def _circumstances(task: Task) -> str:
    settings = task.settings(StructureSettings)
    seeds = task.read(SCOPE, pc.field("is_named") & HAS_SITE)
    return " ".join([settings.sample, f"at {settings.likeness} from", *seeds["url"].to_pylist()])


def _keep(pattern: str, task: Task) -> None:
    task.emit(NAVIGATION, {"pattern": [pattern], "learnt_from": [_circumstances(task)]})
    task.count(f"_pattern {pattern}")


RECALL = Step(
    "crawl.patterns: recall",
    reads=EARLIER,
    partitions=1,
    reduce=recall_pattern,
    shared=[SCOPE],
    writes=[NAVIGATION],
)
LEARN = Step(
    "crawl.patterns: learn",
    reads=SITE_MAP,
    partitions=1,
    reduce=learn_pattern,
    shared=[LIKENESS, SCOPE],
    writes=[NAVIGATION],
)
