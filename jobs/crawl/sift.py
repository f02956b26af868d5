"""End a selective crawl: keep the pages that are not wanted out of the index, and say why."""

from dataclasses import replace
from time import monotonic

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, first_rows, flatten, group_into_lists, owners, whole
from webmill.crawl import frontier
from webmill.crawl.links import follow_links
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import DISCOVERED, URL_LOG, VERDICTS, State
from webmill.engine import Counters, Plan, Run, Step, Task
from webmill.focus.selection import judge
from webmill.focus.settings import FocusSettings
from webmill.index.tables import DOCUMENTS
from webmill.kernel import Array
from webmill.refresh.origins import matches
from webmill.refresh.settings import PageSettings

from .expand import with_reason, with_state
from .policy import Policy

JUDGED = replace(VERDICTS, name="judged", scratch=True)
UNFOLLOWED = replace(DISCOVERED, name="unfollowed")
FIRST_LOG = replace(URL_LOG, name="first_log")


def only_followed(pages: pa.Table, is_followed: Array, task: Task) -> pa.Table:
    """The pages with just these of their links. The others are noted for the table `urls`."""
    links, offsets = flatten(pages["links"])
    followed, others = (
        pages.drop_columns("links").append_column(
            "links", group_into_lists(links.filter(chosen), owners(offsets)[chosen], len(pages))
        )
        for chosen in (is_followed, ~is_followed)
    )
    task.emit(UNFOLLOWED, follow_links(others, 0, task.settings(CrawlSettings)).requests)
    return followed


def log_unfollowed(links: pa.Table, task: Task) -> pa.Table:
    distinct = frontier.distinct(links, task.settings(CrawlSettings))
    return with_reason(distinct, State.SKIPPED, task.params["reason"])


def apply_filters(documents: pa.Table, task: Task) -> pa.Table:
    verdicts = judge(documents, task.settings(FocusSettings), None)
    return verdicts.append_column("url", documents["url"]).filter(pc.field("reason").is_valid())


def list_verdicts(judged: pa.Table, task: Task) -> pa.Table:
    judged = judged.sort_by([("url", "ascending"), ("reason", "ascending")])  # a refusal first
    judged = judged.take(first_rows(encode(judged["url"])[0]))
    return judged.filter(~matches(judged["url"], task.settings(PageSettings).forget))


def drop_unwanted(documents: pa.Table, task: Task) -> pa.Table:
    is_ours = pc.field("url").isin(whole(documents["url"]))
    unwanted = task.read(VERDICTS.only("url", "reason"), is_ours).drop_null()
    task.emit(URL_LOG, with_state(unwanted, State.SKIPPED))
    return documents.filter(pc.invert(pc.is_in(documents["url"], unwanted["url"])))


PASS_OVER = Step(
    "crawl.sift: pass over", reads=UNFOLLOWED, key="url", reduce=log_unfollowed, writes=[FIRST_LOG]
)
FILTER = Step("crawl.sift: filter", reads=DOCUMENTS, map=apply_filters, appends=[JUDGED])
LIST = Step("crawl.sift: list", reads=JUDGED, key="url", reduce=list_verdicts, writes=[VERDICTS])
DROP = Step(
    "crawl.sift: drop",
    reads=DOCUMENTS,
    map=drop_unwanted,
    shared=[VERDICTS],
    writes=[DOCUMENTS],
    appends=[URL_LOG],
)


class Selective(Policy):
    """Follows every link, and keeps the pages that pass the filters of [focus]."""

    passes_on = False
    unfollowed = ""
    """The reason to give for the links that it did not follow."""

    def __init__(self, run: Run, buckets: int) -> None:
        super().__init__(run, buckets)
        self.counted: Counters = Counters()
        self._started, self._choosing = monotonic(), 0.0

    def choose(self, step: Step, **params: object) -> Plan:
        """Run a step that chooses what comes next, on the clock."""
        started = monotonic()
        self.counted = yield self.using(step, **params)
        self._choosing += monotonic() - started

    def judge(self) -> Plan:
        """Fill `judged`."""
        if self.run.settings(FocusSettings).has_filters:
            yield FILTER

    def conclude(self) -> Plan:
        run = self.run
        if self._choosing:
            share = self._choosing / (monotonic() - self._started)
            run.note(f"choosing what to fetch took {share:.1%} of the time")
        if run.rows(UNFOLLOWED):
            yield PASS_OVER.using(reason=self.unfollowed)
            run.bind(URL_LOG, run.parts(FIRST_LOG) + run.parts(URL_LOG))  # any other row overrules
        yield from self.judge()
        if run.rows(JUDGED):
            yield LIST
            yield DROP
