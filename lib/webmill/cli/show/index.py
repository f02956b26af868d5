"""Print what the index holds: postings, the laws of its words, and what codecs make of it."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from webmill.api.units import counted, size
from webmill.cli.columns import print_columns, print_section
from webmill.cli.text import print_line

if TYPE_CHECKING:
    from webmill.api.inspect.laws import Laws
    from webmill.api.inspect.postings import TermPostings

MAX_POSITIONS = 8
BITS = {
    "document": "document_bits",
    "count": "count_bits",
    "position": "position_bits",
    "posting": "bits_per_posting",
    "after zstd": "compressed_bits_per_posting",
}


def print_postings(terms: Sequence["TermPostings"]) -> None:
    for number, term in enumerate(terms):
        print(end="\n" * (number > 0))
        _print_term(term)
    if not terms:
        print("No page has this word.")


def _print_term(term: "TermPostings") -> None:
    sizes = ", ".join(f"{name} {size(count)}" for name, count in term.bytes.items())
    print_line(
        f"{term.term}: {counted(term.df, 'page')} in {counted(term.segments, 'segment')}; {sizes}"
    )
    rows = (
        [
            *map(str, (p.segment, p.document, f"+{p.gap}")),
            ", ".join(f"{field} {count}" for field, count in p.fields.items()),
            _first(map(str, p.positions)),
            _first(f"+{gap}" for gap in p.position_gaps),
            p.id,
        ]
        for p in term.postings
    )
    print_section(["segment", "document", "gap", "counts", "positions", "their gaps", "id"], rows)


def print_laws(found: "Laws") -> None:
    print_line(f"{counted(found.tokens, 'token')} and {counted(found.terms, 'term')}")
    print_line(
        f"{found.singletons:,} terms occur once, and {found.half:,} make up half of the text"
    )
    for name, law, formula in (
        ("Zipf", found.zipf, "count = {0.constant:,.0f} / rank^{0.exponent:.3f}"),
        ("Heaps", found.heaps, "terms = {0.constant:.3g} * tokens^{0.exponent:.3f}"),
    ):
        fit = f"{formula.format(law)}, R² {law.r_squared:.3f}" if law else "too little text"
        print_line(f"{name}: {fit}")
    words = (
        [w.word, f"{w.count:,}", f"{w.count / found.tokens:.2%}", f"{w.pages:,}"]
        for w in found.commonest
    )
    print_section(["word", "count", "share", "pages"], words, 1)


def print_codecs(rows: Sequence[dict[str, Any]]) -> None:
    lines = [
        [
            row["codec"] + " (in use)" * row["in_use"],
            *("-" if row[key] is None else f"{row[key]:.2f}" for key in BITS.values()),
            f"{row['values_per_second'] / 1e6:,.0f}",
        ]
        for row in rows
    ]
    print_columns([["bits for each", *BITS, "decoded, M values/s"], *lines], numbers_from=1)
    sample = "{sampled_segments} of {segments} segments".format(**rows[0])
    print_line(f"From {rows[0]['postings']:,} postings, in {sample}.")


def _first(values: Iterable[str]) -> str:
    listed = list(values)
    return " ".join(listed[:MAX_POSITIONS]) + " …" * (len(listed) > MAX_POSITIONS)
