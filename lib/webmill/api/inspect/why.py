"""Tell what became of a URL, and why."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from webmill import settings as configuration
from webmill import urls
from webmill.api.collection import Collection
from webmill.crawl.messages import Request
from webmill.crawl.parameters import Parameters
from webmill.crawl.robots import parse_robots, robots_text
from webmill.crawl.scope import Scope
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind, State
from webmill.settings import PathLike
from webmill.store.kept import open_newest

MAX_LISTED = 10
UNKNOWN = "unknown"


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
    collection = Collection(store, {})
    _, snapshot = open_newest(store)
    resolved = configuration.resolve(snapshot.settings)
    settings = resolved.crawl
    if resolved.hidden.is_on and settings.scope == "folder":
        settings = settings.model_copy(update={"scope": "host"})
    story = _crawled(collection, url, settings) if urls.is_web(url) else Story(url)

    name = _quoted(story.url)
    if collection.tables.get("verdicts"):
        verdict = _first(collection, f"select score, threshold from verdicts where url = {name}")
        story.score, story.threshold = verdict.get("score"), verdict.get("threshold")
    if collection.tables.get("probes"):
        asked = f"from probes where url in ({name}, {_quoted(story.via or '')})"
        search = """concat_ws(', ', nullif(query, ''), nullif("values", '')) as search"""
        story.query = _first(collection, f"select {search} {asked}").get("search")
    links = f"from links where target = {name}"
    story.link_count = _first(collection, f"select count(*) as n {links}")["n"]
    listed = f"select source, anchor {links} order by all limit {MAX_LISTED}"
    story.linked_from = collection.sql(listed).to_pylist()
    facts = "id, title, language, length(text) as characters, left(main_text, 200) as beginning"
    page = _first(collection, f"select {facts} from pages where {name} in (id, url)")
    story.indexed = page or None
    if story.state == UNKNOWN and page:
        story.state, story.reason = "read", None
    elif story.state == UNKNOWN and not story.reason:
        story.reason = "no page has this id"
    return story


def _crawled(collection: Collection, written: str, settings: CrawlSettings) -> Story:
    given = urls.seed_url(written)
    url = Parameters(settings.drop_parameters).drop(given)
    if "urls" not in collection.tables:
        return Story(url)
    spellings = (
        f"url in ({_quoted(written)}, {_quoted(given)}, {_quoted(url)}) order by length(url) desc"
    )
    if row := _first(collection, f"select * from urls where {spellings}"):
        story = Story(
            **{known.name: row[known.name] for known in fields(Story) if known.name in row}
        )
    else:
        is_seed = f"kind = '{Kind.SEED}' or via is null and kind != '{Kind.EXAMPLE}'"
        seeds = collection.sql(f"select url from urls where {is_seed}")
        objection = Scope(seeds["url"].to_pylist(), settings).objection(Request(url, Kind.PAGE))
        story = Story(url, reason="no followed link, redirect or sitemap leads to it")
        if objection:
            story.reason = f"{story.reason}, and one would be skipped: {objection}"
    if story.state in (State.SKIPPED, UNKNOWN):
        story.rule = _rule_against(collection, story.url)
    return story


def _rule_against(collection: Collection, url: str) -> str | None:
    robots = _quoted(f"{urls.origin_of(url)}/robots.txt")
    stored = _first(collection, f"select body from responses where url = {robots} order by body")
    rules = parse_robots(robots_text(stored.get("body") or b""))
    return None if rules.allows(url) else rules.rule_against(url)


def _first(collection: Collection, query: str) -> dict[str, Any]:
    return next(iter(collection.sql(f"{query} limit 1").to_pylist()), {})


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
