"""A focused crawl: each round fetches the few links that promise most for the topic."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import lists, numbers
from webmill.crawl import frontier, tables
from webmill.crawl.columns import with_columns
from webmill.crawl.links import link_targets
from webmill.crawl.messages import as_requests
from webmill.crawl.orders import URGENT
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import DISCOVERED, URL_LOG, State
from webmill.engine import Plan, Run, Step, Task
from webmill.focus.candidates import Candidates, keys_of
from webmill.focus.selection import OFF_TOPIC, judge
from webmill.focus.settings import FocusSettings
from webmill.focus.tables import CANDIDATES, FREQUENCIES, NEW_FREQUENCIES, SCORED, TAKEN
from webmill.focus.terms import add_frequencies
from webmill.index.tables import DOCUMENTS

from .examples import get_examples
from .expand import scope_for, with_reason
from .parse import PARSE, in_buckets, read_responses, requests_from
from .policy import Policy, Refill
from .sift import JUDGED, Selective
from .topic import DESCRIBE, MODEL, open_topic

# A round is a fifth of the crawl so far, so that few are needed and early ones stay exact.
FIRST_ROUND, GROWTH, LARGEST_ROUND = 24, 5, 5000
FORGIVEN = 50  # off-topic pages for each on the topic, so that a stray one prolongs a crawl little


def score_responses(responses: pa.Table, task: Task) -> pa.Table:
    """By the model as the round found it, so that no score depends on how pages are batched."""
    pages, contents = read_responses(responses, task, with_places=True)
    topic = open_topic(task)
    texts = topic.read(pages, with_places=True)
    links = link_targets(pages, task.settings(CrawlSettings))
    keys, labels = keys_of(links.targets)[links.codes], topic.score_links(texts, pages["links"])
    scores = topic.score_pages(texts, pages["url"])
    scored = {
        "url": pages["url"],
        "via": responses["via"].take(pc.index_in(pages["url"], responses["url"])),
        "meal": scores.score * scores.is_relevant / max(topic.threshold, 1e-9),
        "links": lists(links.offsets, pa.StructArray.from_arrays([keys, labels], ["key", "label"])),
    }
    task.emit(SCORED, scored | scores._asdict())
    task.emit(NEW_FREQUENCIES, texts.frequencies())
    requests = requests_from(pages, contents, task)
    is_urgent = numbers(requests["score"]) >= URGENT
    own_scores = np.where(is_urgent, URGENT, topic.score_urls(requests["url"]))
    return with_columns(requests, score=own_scores)


def choose_links(discovered: pa.Table, task: Task) -> pa.Table:
    settings, pages = task.settings(CrawlSettings), task.read(SCORED).sort_by("url")
    candidates = Candidates(task.read(CANDIDATES), task.read(TAKEN), task.settings(FocusSettings))
    is_urgent = numbers(discovered["score"]) >= URGENT
    # Examples are fetched before anything is chosen.
    candidates.let_through(pages.select(["url", "via"]))
    is_open = is_urgent | candidates.are_new(discovered["url"])
    unsummed = settings.model_copy(update={"order": "breadth"})  # a URL's own score counts once
    found = frontier.distinct(discovered.filter(is_open), unsummed)
    # What the scope refuses goes on at once too, to be refused with its reason.
    objections = map(scope_for(found, task).objection, as_requests(found))
    goes_on = (numbers(found["score"]) >= URGENT) | np.array(list(map(bool, objections)), bool)
    candidates.let_through(found.filter(goes_on))
    candidates.add(found.filter(~goes_on))
    candidates.learn(pages)

    hosts, due = task.read(tables.HOSTS), task.read(tables.DUE)
    chosen = candidates.take(
        task.params["size"], lambda names: frontier.room_of(names, hosts, due, settings)
    )
    if len(dropped := candidates.drop_excess()):
        task.emit(URL_LOG, with_reason(dropped, State.SKIPPED, "among the least promising links"))
    task.emit(CANDIDATES, candidates.waiting)
    task.emit(TAKEN, candidates.taken)
    task.emit(FREQUENCIES, add_frequencies(task.read(FREQUENCIES), task.read(NEW_FREQUENCIES)))
    task.count("_pages", len(pages))
    task.count("_relevant", numbers(pages["is_relevant"]).sum())
    task.count("_chosen", len(chosen))
    return in_buckets(pa.concat_tables([found.filter(goes_on), DISCOVERED.conform(chosen)]), task)


def log_unchosen(waiting: pa.Table, task: Task) -> None:
    settings = task.settings(FocusSettings)
    is_near = Candidates(waiting, TAKEN.empty(), settings).are_within_reach()
    too_far = (
        "no agent took a link to it" if settings.policy == "arachnid" else "beyond focus.tunnel"
    )
    task.emit(URL_LOG, with_reason(waiting.filter(~is_near), State.SKIPPED, too_far))
    task.emit(URL_LOG, with_reason(waiting.filter(is_near), State.QUEUED, task.params["reason"]))


def judge_pages(documents: pa.Table, task: Task) -> pa.Table:
    """By the final model, which knows better than the first which words are common."""
    settings, topic = task.settings(FocusSettings), open_topic(task)
    verdicts = judge(documents, settings, topic)
    reasons = verdicts["reason"]
    if settings.keep == "all":
        reasons = pc.if_else(pc.equal(reasons, OFF_TOPIC), None, reasons)
    columns = {"url": documents["url"], "score": verdicts["score"], "reason": reasons}
    return pa.table(columns | {"threshold": np.full(len(documents), topic.threshold)})


SCORE = replace(
    PARSE,
    name="crawl.focused: score",
    map=score_responses,
    shared=MODEL,
    appends=[*PARSE.appends, SCORED, NEW_FREQUENCIES],
)
MEMORY = [CANDIDATES, TAKEN, FREQUENCIES, SCORED, NEW_FREQUENCIES]  # the last two are used up
CHOOSE = Step(
    "crawl.focused: choose",
    reads=DISCOVERED,
    partitions=1,
    reduce=choose_links,
    shared=[*MEMORY, tables.SCOPE, tables.HOSTS, tables.DUE],
    writes=[DISCOVERED, *MEMORY],
    appends=[URL_LOG],
)
LEAVE = Step("crawl.focused: leave", reads=CANDIDATES, map=log_unchosen, appends=[URL_LOG])
JUDGE = Step(
    "crawl.focused: judge", reads=DOCUMENTS, map=judge_pages, shared=MODEL, appends=[JUDGED]
)


class Focused(Selective):
    parse = SCORE

    def __init__(self, run: Run, buckets: int) -> None:
        super().__init__(run, buckets)
        self._settings = run.settings(FocusSettings)
        self._pages = self._misses = 0

    def prepare(self, walk: Callable[[Policy], Plan]) -> Plan:
        yield from get_examples(self, {"focus.examples": self._settings.examples}, walk)
        yield DESCRIBE

    def steer(self) -> Plan:
        size = min(max(FIRST_ROUND, self._pages // GROWTH), LARGEST_ROUND)
        size = self.run.settings(CrawlSettings).round_pages or size
        has_patience = self._misses < self._settings.patience
        yield from self.choose(CHOOSE, size=size * has_patience)
        pages, relevant = self.counted["_pages"], self.counted["_relevant"]
        self._pages += pages
        self._misses = max(self._misses + pages - relevant - FORGIVEN * relevant, 0)

    def refill(self) -> Refill:
        yield from self.steer()
        return self.counted["_chosen"] > 0

    def judge(self) -> Plan:
        if self._misses >= self._settings.patience:
            reason = "focus.patience ran out"
        else:
            budget = "max_pages" if self.run.rows(tables.DUE) else "max_host_pages"
            reason = f"crawl.{budget} was reached"
        yield LEAVE.using(reason=reason)
        yield JUDGE
