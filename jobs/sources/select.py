"""Select documents by topic, language, host and length as they are read."""

from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pyarrow as pa
from xxhash import xxh3_64, xxh3_64_intdigest

from webmill.engine import Counters, Run, Step, Task, count_each
from webmill.errors import WebmillError
from webmill.focus.selection import judge
from webmill.focus.settings import FocusSettings
from webmill.focus.tables import EXAMPLES, FREQUENCIES, TOPIC_TERMS
from webmill.focus.terms import add_frequencies
from webmill.sources.batches import Reader
from webmill.sources.pieces import list_pieces
from webmill.sources.settings import ReadSettings
from webmill.sources.tables import SOURCES

from ..crawl import examples
from ..crawl.topic import DESCRIBE, MODEL, open_topic
from . import read

SAMPLE_DOCUMENTS = 2000


def sample_sources(sources: pa.Table, task: Task) -> dict[str, object]:
    """Learn which words are common from the files whose names hash lowest, which seldom change."""
    settings, topic, pieces = task.settings(ReadSettings), open_topic(task), []
    for location in sources["location"].to_pylist():
        with suppress(WebmillError):  # it is reported when the sources are listed in earnest
            pieces += list_pieces(location, "", 0, "", settings, lambda *_: None)
    pieces.sort(key=lambda piece: (xxh3_64_intdigest(piece.name.encode()), piece.start))
    reader, counted, left = (
        Reader(settings, lambda *_: None),
        task.read(FREQUENCIES),
        SAMPLE_DOCUMENTS,
    )
    for batch in reader.cut(pieces[:SAMPLE_DOCUMENTS]):
        documents = reader.parse(batch)
        counted = pa.table(add_frequencies(counted, pa.table(topic.read(documents).frequencies())))
        if (left := left - len(documents)) <= 0:
            break
    digest = xxh3_64(counted["pages"].to_numpy().tobytes())
    digest.update(repr(task.read(TOPIC_TERMS).to_pydict()).encode())
    task.count("_digest", digest.intdigest() >> 1)
    return {"pages": counted["pages"]}


def selecting(step: Callable[..., None], rows: pa.Table, task: Task) -> None:
    settings = task.settings(FocusSettings)
    topic = open_topic(task) if settings.has_topic else None

    def select(documents: pa.Table) -> pa.Table:
        reasons = judge(documents, settings, topic)["reason"]
        count_each(reasons.drop_null(), task, "skipped/")
        return documents.filter(reasons.is_null())

    step(rows, task, select)


SAMPLE = Step(
    "sources.select: sample",
    reads=SOURCES,
    partitions=1,
    reduce=sample_sources,
    shared=MODEL,
    writes=[FREQUENCIES],
)
READ = replace(
    read.READ, name="sources.select: read", map=partial(selecting, read.read_pieces), shared=MODEL
)
PARSE = replace(
    read.PARSE,
    name="sources.select: parse",
    map=partial(selecting, read.parse_batches),
    shared=MODEL,
)


def prepare(run: Run) -> Generator[Step, Counters, str]:
    """Make the topic, and return all that the selection depends on."""
    settings = run.settings(FocusSettings)
    if not settings.has_topic:
        return str(settings)
    if settings.examples and not run.rows(EXAMPLES):  # or else the crawl has got them
        asked = yield examples.READ.using(given={"focus.examples": settings.examples}, buckets=1)
        if asked["_urls"]:
            raise WebmillError(
                "focus.examples holds URLs, which only a crawl fetches: name saved files"
            )
    yield DESCRIBE
    return f"{settings} {(yield SAMPLE)['_digest'] if settings.examples else ''}"
