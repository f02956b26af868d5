"""Decode a word's postings, with the gaps beside the numbers that they stand for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.api.reader import View
from webmill.arrays import whole
from webmill.index.decode import Decoder
from webmill.index.tables import LENGTHS, POSTINGS
from webmill.search.coded import CodedPostings
from webmill.store.parts import read_part
from webmill.text.analyser import terms_of, tokenise_texts
from webmill.text.fields import FIELD_NAMES
from webmill.text.languages import stemmers_of

LISTS = ("documents", "counts", "fields", "positions")


@dataclass(frozen=True)
class Posting:
    segment: int
    document: int
    """Its number within the segment."""
    gap: int
    """From the document before, or from 0 for a segment's first."""
    id: str
    count: int
    fields: dict[str, int]
    positions: list[int]
    """In an index at block level, the blocks; at record level, none."""
    position_gaps: list[int]


@dataclass(frozen=True)
class TermPostings:
    term: str
    df: int
    segments: int
    bytes: dict[str, int]
    """The size of each coded list, before Parquet's compression."""
    postings: list[Posting]


def postings(view: View, text: str, k: int) -> list[TermPostings]:
    languages = whole(view.read(LENGTHS.only("language"))["language"])
    words = tokenise_texts([text], is_query=True).words
    stemmers = stemmers_of(languages, view.settings.text)[1]
    stems = {term for stemmer in stemmers for term in terms_of(words, stemmer)}
    coded = CodedPostings(view.folder, POSTINGS, view.snapshot.tables[POSTINGS.name])
    # Stemming a stem can change it, so the text may also be a term as the tables list it.
    rows = coded.rows(sorted(stems), list(POSTINGS.columns)) or coded.rows(
        terms_of(words, "none"), list(POSTINGS.columns)
    )
    found = []
    for term in sorted(set(rows["term"].to_pylist())):
        ours = rows.filter(pc.field("term") == term)
        sizes = {name: pc.sum(pc.binary_length(ours[name])).as_py() or 0 for name in LISTS}
        decoded = (posting for n in range(len(ours)) for posting in _decode(view, ours[n : n + 1]))
        df = pc.sum(ours["df"]).as_py()
        found.append(TermPostings(term, df, len(ours), sizes, list(islice(decoded, k))))
    return found


def _decode(view: View, row: pa.Table) -> Iterator[Posting]:
    decoder, segment = Decoder(view.settings.postings), row["segment"][0].as_py()
    [part] = (part for part in view.snapshot.tables[LENGTHS.name] if part.partition == segment)
    ids = read_part(view.folder, part, ["id"])["id"]
    decoded = decoder.counts(row, np.array([part.rows]))
    if decoder.has_positions or decoder.block_words:
        read = decoder.positions if decoder.has_positions else decoder.blocks
        offsets, places = read(row, decoded)
    else:
        offsets, places = np.zeros(len(decoded.pages) + 1, int), np.zeros(0, int)
    gaps = np.diff(decoded.pages, prepend=0).tolist()
    for n, (document, gap) in enumerate(zip(decoded.pages.tolist(), gaps, strict=True)):
        counts = zip(FIELD_NAMES, decoded.counts[:, n].tolist(), strict=True)
        fields = {name: count for name, count in counts if count}
        positions = places[offsets[n] : offsets[n + 1]]
        steps = np.diff(positions, prepend=0).tolist()
        page, total = ids[document].as_py(), sum(fields.values())
        yield Posting(segment, document, gap, page, total, fields, positions.tolist(), steps)
