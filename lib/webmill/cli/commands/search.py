"""webmill search"""

import re
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import one_line, print_json
from webmill.errors import UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from webmill.search.searcher import Hit


def search(
    words: Annotated[list[str] | None, Argument(metavar="[QUERY]")] = None,
    store: options.Store = "store",
    k: Annotated[int, Option("-k", metavar="N", help="The most hits for a query.")] = 10,
    model: Annotated[
        str, Option(metavar="NAME", help="default (BM25F with PageRank) or bm25.")
    ] = "default",
    queries: Annotated[
        str | None, Option(metavar="FILE", help="Lines of id, tab, query. Prints a TREC run.")
    ] = None,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the pages that best match a query."""
    if bool(words) == bool(queries):
        raise UsageError("give either a QUERY or --queries FILE")
    collection = webmill.open(store, conf=conf, settings=options.parse_settings(assignments))
    if queries:
        from webmill.sources.queries import read_queries

        texts = read_queries(queries)
        ranked = collection.search_many(list(texts.values()), k, model=model)
        _print_run(ranked, list(texts), model, as_json)
    elif hits := collection.search(" ".join(words or ()), k, model=model):
        for rank, hit in enumerate(hits, 1):
            print_json(asdict(hit)) if as_json else _print_hit(rank, hit)
    elif not as_json:
        print("No page matches.", file=sys.stderr)


def _print_hit(rank: int, hit: "Hit") -> None:
    address = hit.url or hit.id
    lines = [
        f"{rank:2}. {hit.title or hit.id}  ({hit.score:.2f})",
        f"    {address}",
        f"    {hit.snippet}",
    ]
    print(*map(one_line, lines), sep="\n", end="\n\n")


def _print_run(ranked: "pa.Table", names: list[str], model: str, as_json: bool) -> None:
    for batch in ranked.to_batches(1 << 16):
        for query, rank, page, score in zip(*batch.to_pydict().values(), strict=True):
            if as_json:
                print_json({"query": names[query], "rank": rank, "id": page, "score": score})
            else:  # a run's columns are split at white space
                name = re.sub(r"\s", lambda space: quote(space[0]), page)
                print(one_line(f"{names[query]} Q0 {name} {rank} {score:.6f} webmill-{model}"))
