"""A structure-driven crawl: map the site once, and from then on follow the pattern learnt."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import lists, numbers
from webmill.crawl.links import link_targets
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import NAVIGATION, SCOPE, Kind
from webmill.engine import Plan, Run, Step, Task, named
from webmill.errors import UsageError, WebmillError
from webmill.focus.expressions import matching, paths_of
from webmill.focus.settings import StructureSettings
from webmill.focus.tables import EXAMPLES, LIKENESS, SITE_MAP
from webmill.kernel import Array
from webmill.layout.shapes import likeness, shape_of
from webmill.sources.listing import find_file

from .examples import get_examples
from .parse import PARSE, read_responses, requests_from
from .patterns import EARLIER, LEARN, RECALL, are_entries, open_pattern, read_pattern, write_pattern
from .policy import Policy
from .sift import JUDGED, UNFOLLOWED, Selective, only_followed


def compare_responses(responses: pa.Table, task: Task) -> pa.Table:
    pages, contents = read_responses(responses, task)
    task.emit(LIKENESS, {"url": pages["url"], "likeness": _likenesses(pages, task)})
    links = link_targets(pages, task.settings(CrawlSettings))
    if navigation := open_pattern(task):
        is_entry = are_entries(pages["url"], task)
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


def judge_pages(pages: pa.Table, task: Task) -> dict[str, object]:
    navigation, least = open_pattern(task), task.settings(StructureSettings).min_likeness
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


COMPARE = replace(
    PARSE,
    name="crawl.structured: compare",
    map=compare_responses,
    shared=[EXAMPLES, NAVIGATION, SCOPE],
    appends=[*PARSE.appends, LIKENESS, SITE_MAP, UNFOLLOWED],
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
        recalled = yield RECALL.using(written=read_pattern(file))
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
        run, file = self.run, self._settings.pattern
        if not self._pattern and run.rows(SITE_MAP):
            [self._pattern] = named("_pattern", (yield LEARN))
            run.note("a navigation pattern was learnt, and later runs follow only that")
        if self._pattern and file and not find_file(file):
            try:
                write_pattern(file, self._pattern)
            except OSError as error:
                run.alert(f"cannot write structure.pattern {file}: {error.strerror or error}")
        yield JUDGE
        yield from super().judge()
