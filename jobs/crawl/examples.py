"""Get the user's example pages: files as sources are read, and URLs through the crawler."""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.crawl import tables
from webmill.crawl.messages import Request
from webmill.crawl.tables import DISCOVERED, SCOPE, Kind
from webmill.engine import Plan, Step, Task, named
from webmill.errors import WebmillError
from webmill.focus.tables import EXAMPLES
from webmill.index.tables import DOCUMENTS
from webmill.sources.batches import Reader
from webmill.sources.listing import find_file
from webmill.sources.lists import read_list
from webmill.sources.pieces import list_pieces
from webmill.sources.settings import ReadSettings

from .parse import contents_of, in_buckets, urgent
from .policy import Policy

MAX_EXAMPLES = 5000
MAX_CHARACTERS = 1 << 27


def read_examples(_: pa.Table, task: Task) -> None:
    """Read the files, and ask for the URLs."""
    addresses, count, size = [], 0, 0
    for setting, locations in task.params["given"].items():
        for location in locations:
            if urls.is_web(location):
                addresses.append(location)
            elif find_file(location) and (listed := read_list(location)) and listed[0]:
                addresses += listed[0]
            else:
                for documents in _documents(location, setting, task):
                    count, size = count + len(documents), size + documents["text"].nbytes
                    if count > MAX_EXAMPLES or size > MAX_CHARACTERS:
                        raise WebmillError(
                            f"{setting} has over {MAX_EXAMPLES:,} documents or 128 MB: ten will do"
                        )
                    emit_examples(documents, task, "counter" in setting)
    addresses = sorted(set(map(urls.seed_url, addresses)))
    task.count("_urls", len(addresses))
    task.emit(
        SCOPE,
        {"url": addresses, "site": [""] * len(addresses), "is_named": [True] * len(addresses)},
    )
    task.emit(DISCOVERED, urgent([Request(url, Kind.EXAMPLE) for url in addresses], task))


def _documents(location: str, setting: str, task: Task) -> Iterator[pa.Table]:
    """Records may have the usual columns, those of the sources, or a text with no id."""
    faults = []
    for columns in dict.fromkeys(["", task.settings(ReadSettings).columns, "id=text,text=text"]):
        settings, found = ReadSettings.model_validate({"columns": columns}), 0
        reader = Reader(settings, lambda *_: None)
        try:
            for batch in reader.cut(list_pieces(location, "", 0, "", settings, lambda *_: None)):
                yield (documents := reader.parse(batch))
                found += len(documents)
        except WebmillError as error:
            faults.append(str(error))
        else:
            faults += [f"{location} holds no document"] * (not found)
        if found:
            return
    raise WebmillError(f"{setting}: {faults[0]}")


def emit_examples(pages: pa.Table, task: Task, is_counter: bool = False) -> None:
    flags = pa.repeat(is_counter, len(pages))
    task.emit(EXAMPLES, DOCUMENTS.conform(pages).append_column("is_counter", flags))


def parse_examples(responses: pa.Table, task: Task) -> pa.Table:
    """Only their texts and redirects matter yet. They are parsed again as pages of the crawl."""
    contents, rows = contents_of(responses.filter(pc.field("kind") == Kind.EXAMPLE.value), task)
    pages = contents.pages()
    moved = pa.array([row["url"] for row in rows if row["location"]], pages["url"].type)
    emit_examples(pages.filter(pc.invert(pc.is_in(pages["url"], moved))), task)
    for row in rows:
        if row["reason"] and row["state"] != tables.State.STALE and row["reason"] != "noindex":
            task.count(f"_unread {row['url']} could not be read ({row['reason']})")
    return in_buckets(contents.requests().filter(pc.field("hops") > 0), task)


READ = Step(
    "crawl.examples: read",
    reads=EXAMPLES,
    partitions=1,
    reduce=read_examples,
    writes=[EXAMPLES, DISCOVERED],
    appends=[SCOPE],
)
PARSE = Step(
    "crawl.examples: parse",
    reads=tables.ROUND_RESPONSES,
    map=parse_examples,
    appends=[DISCOVERED, EXAMPLES],
)


class FetchingExamples(Policy):
    parse, passes_on = PARSE, False


def get_examples(
    policy: Policy, given: dict[str, list[str]], walk: Callable[[Policy], Plan]
) -> Plan:
    """Fill `example_pages` from the locations that each of some settings gives."""
    run, fetching = policy.run, FetchingExamples(policy.run, policy.buckets)
    if (yield policy.using(READ, given=given))["_urls"]:
        yield from walk(fetching)
    run.bind(DISCOVERED, [])
    faults = sorted(named("_unread", fetching.parsed))
    if any(given.values()) and not run.rows(EXAMPLES):
        raise WebmillError(f"{next(iter(given))}: {'; '.join(faults) or 'no page could be read'}")
    for fault in faults:
        run.note(f"the example {fault}")
