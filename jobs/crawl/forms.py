"""Begin a hidden-web crawl: find out from the seeds' pages how each site is searched."""

from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.crawl.messages import Request
from webmill.crawl.scope import Scope
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import DISCOVERED, ROUND_RESPONSES, SCOPE, Kind
from webmill.engine import Step, Task
from webmill.errors import WebmillError
from webmill.focus import searches
from webmill.focus.markup import Markup
from webmill.focus.searches import NoFormError, Search, Values
from webmill.focus.session import Session
from webmill.focus.settings import HiddenSettings
from webmill.focus.tables import SESSION
from webmill.html.errors import UnreadableError
from webmill.sources.records import read_records

from .parse import HAS_SITE, scope_rows, urgent


def widen_scope(scope: pa.Table, task: Task) -> None:
    """A form's results are seldom in its page's folder, so the scope is at least its host."""
    settings, template = task.settings(CrawlSettings), task.settings(HiddenSettings).url
    seeds = scope.filter(HAS_SITE)["url"].to_pylist()
    roots = sorted({f"{urls.origin_of(seed)}/" for seed in seeds})
    task.emit(SCOPE, scope_rows(roots, False, settings))
    if template:
        task.emit(
            SCOPE, scope_rows([urls.seed_url(f"{urls.origin_of(template)}/")], True, settings)
        )


def open_session(responses: pa.Table, task: Task) -> None:
    settings = task.settings(HiddenSettings)
    session = Session(rows=_read_values(settings))
    if settings.url:
        session.searches.append(searches.from_template(settings, session.rows))
    seeds = responses.filter((pc.field("kind") == Kind.SEED.value) & pc.field("location").is_null())
    for seed in seeds.sort_by("url").to_pylist() if not settings.url else ():
        try:
            search = _search_on(seed, session.rows, task)
            if search.templates not in [known.templates for known in session.searches]:
                session.searches.append(search)
        except NoFormError as error:
            task.count(f"_fault {error}")
    task.count("_searches", len(session.searches))
    task.emit(DISCOVERED, urgent(session.ask_nonsense(settings), task))
    save(session, task)


def _search_on(seed: dict[str, Any], rows: Values, task: Task) -> Search:
    named = task.read(SCOPE, HAS_SITE)["url"].to_pylist()
    scope = Scope(named, task.settings(CrawlSettings))
    try:
        if seed["body"] is None:
            raise UnreadableError(seed["reason"])
        page = Markup(seed["body"], seed["content_type"], seed["url"])
    except UnreadableError as error:
        raise NoFormError(f"{seed['url']} could not be read ({error})") from None
    return searches.from_page(
        page,
        task.settings(HiddenSettings),
        rows,
        lambda url: scope.objection(Request(url, Kind.QUERY)),
    )


def _read_values(settings: HiddenSettings) -> Values:
    if not settings.values:
        return [{}]

    def refuse(item: str, reason: str, _: str) -> None:
        raise WebmillError(f"hidden.values: {item}: {reason}")

    batches = read_records(settings.values, [], refuse)
    records = chain.from_iterable(b.to_pylist() if isinstance(b, pa.Table) else b for b in batches)
    filled = (
        {
            name: text
            for name, cell in record.items()
            if cell is not None and (text := str(cell).strip())
        }
        for record in records
    )
    if not (rows := list(islice(filter(None, filled), settings.max_queries))):
        raise WebmillError(f"hidden.values: {settings.values} has no row below its header")
    columns = dict.fromkeys((name for row in rows for name in row), "")
    return list({tuple((full := columns | row).values()): full for row in rows}.values())


def load(rows: pa.Table) -> Session:
    return Session.model_validate_json(rows["json"][0].as_py())


def save(session: Session, task: Task) -> None:
    task.emit(SESSION, {"json": [session.model_dump_json()]})


WIDEN = Step("crawl.forms: widen", reads=SCOPE, partitions=1, reduce=widen_scope, appends=[SCOPE])
OPEN = Step(
    "crawl.forms: open",
    reads=ROUND_RESPONSES,
    partitions=1,
    reduce=open_session,
    shared=[SCOPE],
    writes=[SESSION, DISCOVERED],
)
