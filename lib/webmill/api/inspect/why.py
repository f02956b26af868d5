"""Tell what became of a URL, and why."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

import pyarrow as pa

from webmill import urls
from webmill.api.reader import View
from webmill.crawl.messages import Request
from webmill.crawl.parameters import Parameters
from webmill.crawl.robots import parse_robots, robots_text
from webmill.crawl.scope import Scope
from webmill.crawl.tables import Kind, State
from webmill.settings import PathLike
from webmill.store.kept import open_newest
from webmill.table import STRING

MAX_LISTED = 10
UNKNOWN = "unknown"

URL = "select * from urls where url in ($1, $2, $3) order by length(url) desc"
SEEDS = f"""
    select url from urls where kind = '{Kind.SEED}' or via is null and kind != '{Kind.EXAMPLE}'
"""
ROBOTS = "select body from responses where url = $1 order by body"
VERDICT = "select score, threshold from verdicts where url = $1"
SEARCH = """
    select concat_ws(', ', nullif(query, ''), nullif("values", '')) as search
    from probes where url in ($1, $2)
"""
LINK_COUNT = "select count(*) as count from links where target = $1"
FIRST_LINKS = f"select source, anchor from links where target = $1 order by all limit {MAX_LISTED}"
PAGE_ID = "select id from addresses where $1 in (id, url) order by id != $1, id"
PAGE = """
    select id, title, language, length(text) as characters, left(main_text, 200) as beginning
    from pages where id = $1
"""
SKIPPED = "select reason from skipped where item = $1 or ends_with(item, '/' || $1) order by item"


@dataclass
class Story:
    url: str
    """As the crawl spells it."""
    state: str = UNKNOWN
    reason: str | None = None
    rule: str | None = None
    """The line of robots.txt that forbids it."""
    kind: str | None = None
    status: int | None = None
    fetched_at: datetime | None = None
    depth: int | None = None
    via: str | None = None
    """The page, redirect or sitemap through which the crawl came to it."""
    location: str | None = None
    """Where it redirects to."""
    canonical: str | None = None
    needs_script: bool | None = None
    score: float | None = None
    """How well it fits the topic, or how like the sample it is built."""
    threshold: float | None = None
    query: str | None = None
    """The search that it answers, or that listed it first."""
    link_count: int = 0
    linked_from: list[dict[str, str]] = field(default_factory=list)
    """The source and anchor of the first few links."""
    indexed: dict[str, Any] | None = None
    """The page's id, title, language, count of characters and beginning."""


def why(url: str, store: PathLike = "store") -> Story:
    """Explain a URL, or the id of a page that was read from files."""
    return story_of(View(*open_newest(store), {}), url)


def story_of(view: View, written: str) -> Story:
    written = written.encode(errors="replace").decode()
    story = _crawled(view, written) if urls.is_web(written) else Story(written)
    if view.snapshot.rows("verdicts"):
        verdict = _first(view, VERDICT, story.url)
        story.score, story.threshold = verdict.get("score"), verdict.get("threshold")
    if view.snapshot.rows("probes"):
        story.query = _first(view, SEARCH, story.url, story.via or "").get("search")
    story.link_count = _first(view, LINK_COUNT, story.url)["count"]
    story.linked_from = view.sql(FIRST_LINKS, story.url).to_pylist()
    if page := _first(view, PAGE_ID, story.url):
        story.indexed = _first(view, PAGE, page["id"])
    if story.state == UNKNOWN:
        story.state, story.reason = ("read", None) if page else _absence(view, story)
    return story


def _crawled(view: View, written: str) -> Story:
    settings = view.settings.crawl
    if view.settings.hidden.is_on and settings.scope == "folder":
        settings = settings.model_copy(update={"scope": "host"})
    given = urls.seed_url(written)
    url = Parameters(settings.drop_parameters).drop(given)
    if not view.snapshot.rows("urls"):
        return Story(url)
    if row := _first(view, URL, written, given, url):
        story = Story(**{one.name: row[one.name] for one in fields(Story) if one.name in row})
    else:
        story = Story(url, reason="no followed link, redirect or sitemap leads to it")
        scope = Scope(view.sql(SEEDS)["url"].to_pylist(), settings)
        if objection := scope.objection(Request(url, Kind.PAGE)):
            story.reason = f"{story.reason}, and one would be skipped: {objection}"
    if story.state in (State.SKIPPED, UNKNOWN):
        story.rule = _rule_against(view, story.url)
    return story


def _absence(view: View, story: Story) -> tuple[str, str]:
    """The state and the reason of what was neither met by a crawl nor indexed."""
    if patterns := view.settings.pages.forget:
        from webmill.refresh.origins import matches  # most stores forget nothing

        if matches(pa.array([story.url], STRING), patterns).any():
            return State.SKIPPED.value, "it is forgotten: webmill forget lists the patterns"
    if skipped := _first(view, SKIPPED, story.url):
        return State.SKIPPED.value, skipped["reason"]
    return UNKNOWN, story.reason or "no page has this id or URL"


def _rule_against(view: View, url: str) -> str | None:
    stored = _first(view, ROBOTS, f"{urls.origin_of(url)}/robots.txt")
    rules = parse_robots(robots_text(stored.get("body") or b""))
    return None if rules.allows(url) else rules.rule_against(url)


def _first(view: View, query: str, *parameters: str) -> dict[str, Any]:
    return next(iter(view.sql(f"{query} limit 1", *parameters).to_pylist()), {})
