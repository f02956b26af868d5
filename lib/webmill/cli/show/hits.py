"""Print hits: for people, as JSON, or as a TREC run."""

import os
import sys
from itertools import chain, pairwise
from pathlib import Path
from shutil import get_terminal_size
from textwrap import fill, indent
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from webmill.cli.text import one_line, print_json, print_line, say

if TYPE_CHECKING:
    import pyarrow as pa

    from webmill.search.hits import Facets, Hit, Hits

BOLD, PLAIN = "\x1b[1m", "\x1b[0m"
INDENT = "    "
CATEGORIES_SHOWN = 8


def print_hits(hits: "Hits", offset: int, explain: bool, as_json: bool) -> None:
    if as_json:
        for hit in hits:
            print_json(_as_record(hit, explain))
        return
    for rank, hit in enumerate(hits, offset + 1):
        _print_hit(rank, hit)
    say(_summary(hits, offset))
    if largest := hits.facets.categories[:CATEGORIES_SHOWN]:
        say(f"In categories: {', '.join(f'{path} ({size:,})' for path, size in largest)}")


def print_trec_run(ranked: "pa.Table", names: list[str], model: str, as_json: bool) -> None:
    from webmill.evaluation.trec import trec_id

    tag = quote(f"webmill-{Path(model).stem}")
    for batch in ranked.to_batches(1 << 16):
        for query, rank, page, score in zip(*batch.to_pydict().values(), strict=True):
            if as_json:
                print_json({"query": names[query], "rank": rank, "id": page, "score": score})
            else:
                print_line(f"{names[query]} Q0 {trec_id(page)} {rank} {score:.6f} {tag}")


def _as_record(hit: "Hit", explain: bool) -> dict[str, Any]:
    record = {name: value for name, value in vars(hit).items() if name != "explanation"}
    return record | ({"explanation": [s._asdict() for s in hit.explanation]} if explain else {})


def print_facets(facets: "Facets", as_json: bool) -> None:
    for kind, counts in (("category", facets.categories), ("site", facets.sites)):
        for value, count in counts:
            if as_json:
                print_json({kind: value, "count": count})
            else:
                print_line(f"{count:9,}  {kind:8}  {value}")


def _summary(hits: "Hits", offset: int) -> str:
    if hits:
        return f"Hits {offset + 1:,} to {offset + len(hits):,} of {hits.total:,}."
    return f"The hits end at {hits.total:,}." if hits.total else "No page matches."


def _print_hit(rank: int, hit: "Hit") -> None:
    print_line(f"{rank:2}. {hit.title or hit.id}  ({hit.score:.2f})")
    print_line(f"    {hit.url or hit.id}")
    print(_wrapped(highlighted(hit)))
    for term, source, score in hit.explanation:
        print_line(f"    {score:+8.3f}  {f'{term} in {source}' if term else source}")
    print()


def _wrapped(snippet: str) -> str:
    if not sys.stdout.isatty():
        return INDENT + snippet
    width = max(get_terminal_size().columns - len(INDENT), 1)
    return indent(fill(snippet, width, break_long_words=False), INDENT)


def highlighted(hit: "Hit") -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return one_line(hit.snippet)
    cuts = pairwise([0, *chain(*hit.highlights), len(hit.snippet)])
    pieces = [one_line(hit.snippet[start:end]) for start, end in cuts]
    return "".join(BOLD + piece + PLAIN if n % 2 else piece for n, piece in enumerate(pieces))
