"""The steps that match identical pages, and pair up the others that have like sketches.

The page in row r of segment s, out of n, has the number r * n + s.
"""

import numpy as np
import pyarrow as pa

from webmill.arrays import buffers, from_buffers, numbers
from webmill.copies import minhash
from webmill.copies.groups import split_twins
from webmill.copies.minhash import BANDS, HASHES
from webmill.copies.settings import CopySettings
from webmill.copies.shingles import digests_of, shingle, words_of
from webmill.copies.tables import MATCHES
from webmill.engine import BYTES, STRING, Plan, Run, Step, Table, Task
from webmill.engine.settings import EngineSettings
from webmill.kernel import Array

from .texts import IDS, TEXTS, read_main_texts

SKETCHED = {"id": STRING, "digest": pa.int64(), "sketch": BYTES}
SKETCHES = Table("sketches", SKETCHED | {"row": pa.int64()}, internal=True)
"""A row for each page with words. They are kept, so a later run sketches only changed segments."""
NUMBERED = Table("numbered_sketches", SKETCHED | {"page": pa.int64()}, scratch=True)
PAIRS = Table("candidate_pairs", {"host": pa.int64(), "guest": pa.int64()}, scratch=True)
"""Two pages to compare, in the segment of the host."""


def sketch_segment(pages: pa.Table, task: Task) -> pa.Table:
    texts = read_main_texts(task)
    shingles = shingle(words_of(texts), task.settings(CopySettings).shingle_words)
    rows, sketches = np.arange(len(pages) + 1), minhash.sketch(shingles)
    columns = {
        "id": pages["id"],
        "digest": digests_of(texts),
        "sketch": from_buffers(sketches.ravel(), rows * HASHES, BYTES),
        "row": rows[:-1],
    }
    return pa.table(columns).filter(np.diff(shingles.offsets) > 0)


def number_pages(sketches: pa.Table, task: Task) -> pa.Table:
    pages = numbers(sketches["row"]) * task.params["segments"] + task.partition
    return sketches.append_column("page", [pages])


def match_twins(sketches: pa.Table, task: Task) -> pa.Table:
    """Just one of some identical pages goes on, so that they crowd no near copy out."""
    twins, distinct = split_twins(sketches)
    task.emit(MATCHES, twins)
    data, offsets = buffers(distinct["sketch"])
    matrix = data[offsets[0] : offsets[-1]].reshape(-1, HASHES)
    pages, digests = numbers(distinct["page"]), numbers(distinct["digest"])
    return minhash.bands(matrix, pages, digests, task.settings(CopySettings).threshold)


def pair_up(bands: pa.Table, task: Task) -> dict[str, Array]:
    hosts, guests = minhash.candidates(bands, task.settings(CopySettings).threshold)
    return {"host": hosts, "guest": guests}


SKETCH = Step("sketch", reads=IDS, reduce=sketch_segment, aligned=[TEXTS], writes=[SKETCHES])
NUMBER = Step("number", reads=SKETCHES, reduce=number_pages, writes=[NUMBERED])
TWINS = Step("twins", reads=NUMBERED, key="digest", reduce=match_twins, writes=[BANDS, MATCHES])
PAIR = Step("pair", reads=BANDS, key="key", reduce=pair_up, writes=[PAIRS])
STEPS = (SKETCH, NUMBER, TWINS, PAIR)


def find_pairs(run: Run, segments: int) -> Plan:
    yield SKETCH
    yield NUMBER.using(segments=segments)
    page_bytes = minhash.band_bytes(run.settings(CopySettings).threshold)
    limit = run.settings(EngineSettings).partition_bytes
    yield TWINS.using(1 + run.rows(NUMBERED) * page_bytes // limit)
    yield PAIR
    run.bind(BANDS, [])
