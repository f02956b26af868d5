"""A hidden-web crawl: submit a term, page through its results, fetch them, and choose again."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, first_rows, flatten, join, numbers
from webmill.crawl import tables
from webmill.crawl.messages import Request
from webmill.crawl.parameters import Parameters
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import DISCOVERED, PROBES, ROUND_RESPONSES, Kind, State
from webmill.engine import STRING, Plan, Run, Step, Task, named
from webmill.errors import UsageError, WebmillError
from webmill.focus.settings import HiddenSettings
from webmill.focus.tables import EXAMPLES, HITS, NEW_RESULTS, SESSION
from webmill.focus.vocabulary import count_words

from . import forms
from .copies import EARLIER_URLS
from .examples import emit_examples, get_examples
from .parse import PARSE, in_buckets, read_responses, urgent
from .policy import Policy, Refill
from .queries import CHOOSE
from .sift import UNFOLLOWED, Selective, only_followed


def count_results(responses: pa.Table, task: Task) -> pa.Table:
    """No link is followed: only redirects are."""
    pages, contents = read_responses(responses, task)
    settings = task.settings(HiddenSettings)
    only_followed(pages, np.zeros(len(flatten(pages["links"])[0]), bool), task)
    if not settings.examples:
        emit_examples(pages.filter(pc.field("kind") == Kind.SEED.value), task)
    results = pages.filter((pc.field("kind") == Kind.PAGE.value) & pc.field("is_shown"))
    if len(results) and settings.has_terms:
        asked = responses.select(["url", "via", "hops"]).take(
            pc.index_in(results["url"], responses["url"])
        )
        listed_as = pc.if_else(pc.greater(asked["hops"], 0), asked["via"], asked["url"])
        texts = (
            join(results["url"], results["text"], separator="\n").to_pylist()
            if settings.filed_under
            else [""] * len(results)
        )
        is_filed = [bool(re.search(settings.filed_under, text)) for text in texts]
        task.emit(NEW_RESULTS, {"url": listed_as, "is_filed": is_filed} | count_words(results))
    is_ours = pc.field("kind").isin([Kind.PAGE.value, Kind.SEED.value]) & (pc.field("hops") > 0)
    return in_buckets(contents.requests().filter(is_ours), task)


def read_lists(saved: pa.Table, task: Task) -> None:
    session, settings = forms.load(saved), task.settings(HiddenSettings)
    plain = Parameters(task.settings(CrawlSettings).drop_parameters).drop
    awaited = pc.field("url").isin(pa.array(list(session.awaited), STRING))
    requests, hits = [], []
    for answer in task.read(ROUND_RESPONSES, awaited).sort_by("url").to_pylist():
        number = session.awaited[answer["url"]].probe
        results, onward = session.read(answer, settings)
        found = [Request(plain(url), Kind.PAGE, 2, session.probes[number].url) for url in results]
        requests += onward + found
        hits += [{"url": request.url, "probe": number} for request in found]
    task.emit(HITS, pa.Table.from_pylist(hits, HITS.schema))
    task.emit(DISCOVERED, urgent(requests, task))
    task.count("_awaited", len(session.awaited))
    forms.save(session, task)


def ask_again(earlier: pa.Table, task: Task) -> pa.Table:
    """For the results of earlier runs. Those that this run has fetched are not fetched twice."""
    was_read = (
        pc.field("state").isin([State.FETCHED, State.STALE]) | pc.field("body_hash").is_valid()
    )
    pages = earlier.filter(was_read & (pc.field("kind") == Kind.PAGE.value))
    may_post = task.settings(HiddenSettings).allow_post
    rows = [row for row in pages.to_pylist() if may_post or "#" not in row["url"]]
    return urgent([Request(row["url"], Kind.PAGE, row["depth"], row["via"]) for row in rows], task)


def list_probes(saved: pa.Table, task: Task) -> pa.Table:
    probes, hits = forms.load(saved).probes, task.read(HITS).sort_by("probe")
    finders = numbers(hits["probe"])[first_rows(encode(hits["url"])[0])]
    new = np.bincount(finders, minlength=len(probes)).tolist()
    rows = [
        probe.model_dump() | {"number": n + 1, "new_results": new[n]}
        for n, probe in enumerate(probes)
    ]
    task.count("results", len(finders))
    for fault in {probe.fault for probe in probes if probe.fault}:
        task.count(f"_fault {fault}")
    return pa.Table.from_pylist(rows, PROBES.schema)


COUNT = replace(
    PARSE,
    name="crawl.hidden: count",
    map=count_results,
    appends=[*PARSE.appends, NEW_RESULTS, UNFOLLOWED, EXAMPLES],
)
READ = Step(
    "crawl.hidden: read",
    reads=SESSION,
    partitions=1,
    reduce=read_lists,
    shared=[ROUND_RESPONSES],
    writes=[SESSION],
    appends=[DISCOVERED, HITS],
)
AGAIN = Step(
    "crawl.hidden: again",
    reads=EARLIER_URLS.only("url", "kind", "depth", "via", "state", "body_hash"),
    map=ask_again,
    writes=[DISCOVERED],
)
LIST = Step("crawl.hidden: list", reads=SESSION, reduce=list_probes, shared=[HITS], writes=[PROBES])


class Hidden(Selective):
    parse = COUNT
    unfollowed = "no search listed it"

    def __init__(self, run: Run, buckets: int) -> None:
        super().__init__(run, buckets)
        self._settings = run.settings(HiddenSettings)
        self._is_done = self._is_awaiting = False

    def prepare(self, walk: Callable[[Policy], Plan]) -> Plan:
        settings = self._settings
        if not (settings.has_terms or settings.values):
            raise UsageError(
                "hidden.url needs hidden.examples, hidden.values or hidden.policy=generic"
            )
        if settings.policy == "perfect" and not settings.filed_under:
            raise UsageError(
                "hidden.policy=perfect needs hidden.filed_under, to tell the topic's pages"
            )
        given = {
            f"hidden.{name}": getattr(settings, name) for name in ("examples", "counter_examples")
        }
        yield from get_examples(self, given, walk)

    def steer(self) -> Plan:
        if self._is_awaiting:
            self._is_awaiting = (yield self.using(READ))["_awaited"] > 0

    def refill(self) -> Refill:
        if self._is_done:
            return False
        self._is_awaiting = True
        if not self.run.rows(SESSION):
            yield from self._open()
            return True
        yield from self.choose(CHOOSE)
        self._is_done = not self.counted["_asked"]
        is_broken = not self.run.rows(HITS) and not self._settings.index_answers
        if (
            self._is_done
            and self.run.rows(EARLIER_URLS)
            and (self._settings.keep_found or is_broken)
        ):
            yield self.using(AGAIN)
        return True

    def judge(self) -> Plan:
        listed = yield LIST
        if self.run.rows(PROBES) and not listed["results"] and not self._settings.index_answers:
            faults = ", ".join(sorted(named("_fault", listed)))
            hint = faults or "if it does list some, name their links in hidden.results"
            self._complain(f"{self.run.rows(PROBES)} searches gave no result ({hint})")
        if not self.run.rows(PROBES):  # the last searches still tell how the pages were found
            self.run.bind(PROBES, self.run.previous(PROBES))
        yield from super().judge()

    def _open(self) -> Plan:
        run = self.run
        run.bind(ROUND_RESPONSES, run.parts(tables.RESPONSES) + run.parts(tables.LOOSE_RESPONSES))
        yield forms.WIDEN
        opened = yield self.using(forms.OPEN)
        faults = sorted(named("_fault", opened))
        if not opened["_searches"]:
            self._complain("; ".join(faults[:3]) or "no seed is a page with a form")
        else:
            for fault in faults:
                run.note(fault)

    def _complain(self, trouble: str) -> None:
        """What earlier runs found is kept while the search is broken."""
        if not self.run.previous(PROBES):
            raise WebmillError(trouble)
        self.run.alert(trouble)
