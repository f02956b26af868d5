"""A structure-driven crawl: map the site once, and from then on follow the pattern learnt."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import flatten, lists, numbers, owners
from webmill.crawl.links import link_targets
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import NAVIGATION, SCOPE, Kind
from webmill.engine import Plan, Run, Step, Task, named
from webmill.errors import UsageError, WebmillError
from webmill.focus.expressions import matching, paths_of
from webmill.focus.navigation import Navigation
from webmill.focus.routes import learn_navigation
from webmill.focus.settings import StructureSettings
from webmill.focus.tables import EXAMPLES, LIKENESS, SITE_MAP
from webmill.kernel import Array
from webmill.layout.shapes import likeness, shape_of
from webmill.sources.files import lines
from webmill.sources.listing import find_file

from .examples import get_examples
from .parse import PARSE, read_responses, requests_from
from .policy import Policy
from .sift import JUDGED, UNFOLLOWED, Selective, only_followed

EARLIER = replace(NAVIGATION, name="earlier_navigation")
MAX_PATTERN_LINES = 10_000


def compare_responses(responses: pa.Table, task: Task) -> pa.Table:
    pages, contents = read_responses(responses, task)
    task.emit(LIKENESS, {"url": pages["url"], "likeness": _likenesses(pages, task)})
    links = link_targets(pages, task.settings(CrawlSettings))
    if navigation := _navigation(task):
        is_entry = _are_entries(pages["url"], task)
        follows = navigation.follows(
            pages["url"], is_entry, links.sources, links.targets, links.codes
        )
        pages = only_followed(pages, follows, task)
    else:
        targets = lists(links.offsets, links.targets.take(links.codes))
        task.emit(SITE_MAP, {"url": pages["url"], "links": targets})
        moves = contents.requests().filter(pc.field("hops") > 0)
        task.emit(
            SITE_MAP, {"url": moves["via"], "links": lists(np.arange(len(moves) + 1), moves["url"])}
        )
    # A sitemap would lead past the pattern. One that is a seed lists what the pattern may follow.
    requests = requests_from(pages, contents, task).filter(pc.field("kind") != Kind.SITEMAP.value)
    if not navigation:
        return requests
    expressions = [one for step in (*navigation.steps, navigation.targets) for one in step]
    return requests.filter(
        matching(paths_of(requests["url"]), expressions) | (numbers(requests["hops"]) > 0)
    )


def _likenesses(pages: pa.Table, task: Task) -> Array:
    if not len(samples := task.read(EXAMPLES)):
        return np.ones(len(pages))
    if len(samples) > 1 or not samples["boxes"][0].as_py():
        raise WebmillError("structure.sample must be one HTML page")
    sample = shape_of(samples["boxes"][0].as_py())
    return np.array(
        [likeness(sample, shape_of(boxes)) for boxes in pages["boxes"].to_pylist()], float
    )


def _are_entries(urls: pa.Array, task: Task) -> Array:
    return numbers(pc.is_in(urls, task.read(SCOPE, pc.field("site") != "")["url"]))


def _navigation(task: Task) -> Navigation | None:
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
        urls, pairs >> 32, pairs & 0xFFFFFFFF, _are_entries(urls, task), is_like
    )
    _keep(learnt.as_text(), task)


def _circumstances(task: Task) -> str:
    settings, seeds = (
        task.settings(StructureSettings),
        task.read(SCOPE, pc.field("is_named") & (pc.field("site") != "")),
    )
    return " ".join([settings.sample, f"at {settings.likeness} from", *seeds["url"].to_pylist()])


def _keep(pattern: str, task: Task) -> None:
    task.emit(NAVIGATION, {"pattern": [pattern], "learnt_from": [_circumstances(task)]})
    task.count(f"_pattern {pattern}")


def judge_pages(pages: pa.Table, task: Task) -> dict[str, object]:
    navigation, least = _navigation(task), task.settings(StructureSettings).min_likeness
    assert navigation
    scores = numbers(pages["likeness"])
    reasons = np.full(len(pages), None)
    reasons[scores < least] = "not built like structure.sample"
    reasons[~navigation.are_targets(pages["url"])] = "no target of the navigation pattern"
    return {
        "url": pages["url"],
        "score": scores,
        "threshold": np.full(len(pages), least),
        "reason": list(reasons),
    }


RECALL = Step(
    "crawl.structured: recall",
    reads=EARLIER,
    partitions=1,
    reduce=recall_pattern,
    shared=[SCOPE],
    writes=[NAVIGATION],
)
COMPARE = replace(
    PARSE,
    name="crawl.structured: compare",
    map=compare_responses,
    shared=[EXAMPLES, NAVIGATION, SCOPE],
    appends=[*PARSE.appends, LIKENESS, SITE_MAP, UNFOLLOWED],
)
LEARN = Step(
    "crawl.structured: learn",
    reads=SITE_MAP,
    partitions=1,
    reduce=learn_pattern,
    shared=[LIKENESS, SCOPE],
    writes=[NAVIGATION],
)
JUDGE = Step(
    "crawl.structured: judge",
    reads=LIKENESS,
    map=judge_pages,
    shared=[NAVIGATION],
    appends=[JUDGED],
)


class Structured(Selective):
    parse = COMPARE
    unfollowed = "off the navigation pattern"

    def __init__(self, run: Run, buckets: int) -> None:
        super().__init__(run, buckets)
        self._settings, self._pattern = run.settings(StructureSettings), ""

    def prepare(self, walk: Callable[[Policy], Plan]) -> Plan:
        run, sample, file = self.run, self._settings.sample, self._settings.pattern
        run.bind(EARLIER, [] if file else run.previous(NAVIGATION))
        # By way of a step, so that a resumed run goes on as it began, whatever the file is now.
        recalled = yield RECALL.using(written=_read_pattern(file))
        self._pattern = next(iter(named("_pattern", recalled)), "")
        if not (sample or self._pattern):
            raise UsageError(f"there is no file {file}: to learn it, set structure.sample")
        try:
            yield from get_examples(self, {"structure.sample": [sample] * bool(sample)}, walk)
        except WebmillError as error:
            if not self._pattern:
                raise
            run.note(f"{error}, so every target is indexed")
        if not self._pattern:
            self.max_pages = min(self.max_pages, self._settings.map_pages)

    def judge(self) -> Plan:
        run, file = self.run, Path(self._settings.pattern)
        if not self._pattern and run.rows(SITE_MAP):
            [self._pattern] = named("_pattern", (yield LEARN))
            run.note("a navigation pattern was learnt, and later runs follow only that")
        if self._pattern and self._settings.pattern and not find_file(self._settings.pattern):
            try:
                file.write_text(self._pattern, encoding="utf-8")
            except OSError as error:
                run.alert(f"cannot write structure.pattern {file}: {error.strerror}")
        yield JUDGE
        yield from super().judge()


def _read_pattern(path: str) -> str | None:
    if not path or not find_file(path):
        return None
    text = "".join(
        f"{line}\n" for _, line in zip(range(MAX_PATTERN_LINES), lines(path), strict=False)
    )
    Navigation.parse(text, path)
    return text
