"""What other codecs would make of the index."""

from collections import Counter
from typing import Any

from webmill.api.reader import View
from webmill.errors import WebmillError
from webmill.index.codecs.registry import codec_names
from webmill.index.codecs.trial import lists_of, try_codec
from webmill.index.decode import Decoder
from webmill.index.tables import LENGTHS, POSTINGS
from webmill.store.parts import read_part

SAMPLED_SEGMENTS = 3

Row = dict[str, Any]


def compare_codecs(view: View) -> list[Row]:
    """What each codec would make of the index, or of a few evenly spaced segments of it."""

    folder, snapshot = view.folder, view.snapshot
    if not (parts := [part for part in snapshot.tables.get(POSTINGS.name, []) if part.rows]):
        raise WebmillError("the pages have no words, so there are no postings to code")
    settings = view.settings.postings
    page_counts = {part.partition: part.rows for part in snapshot.tables[LENGTHS.name]}
    count = min(len(parts), SAMPLED_SEGMENTS)
    totals = {name: Counter[str]() for name in codec_names()}
    for part in (parts[(2 * n + 1) * len(parts) // (2 * count)] for n in range(count)):
        rows = read_part(folder, part)
        for lists in lists_of(Decoder(settings), rows, page_counts[part.partition]):
            for name, total in totals.items():
                total.update(try_codec(name, lists))
    sample = {"sampled_segments": count, "segments": len(parts)}
    return [
        {"codec": name, "in_use": name == settings.codec} | _rates(total) | sample
        for name, total in totals.items()
    ]


def _rates(total: Counter[str]) -> Row:
    def bits(kind: str) -> float | None:
        return total[f"{kind} bits"] / total[kind] if total[kind] else None

    return {
        "postings": total["documents"],
        "document_bits": bits("documents"),
        "count_bits": bits("counts"),
        "position_bits": bits("positions"),
        "bits_per_posting": 8 * total["bytes"] / total["documents"],
        "compressed_bits_per_posting": 8 * total["compressed"] / total["documents"],
        "values_per_second": 1e9 * total["values"] / total["nanoseconds"],
    }
