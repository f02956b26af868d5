"""webmill links"""

from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option, Typer

import webmill
from webmill.cli import options
from webmill.cli.show.rows import print_table

if TYPE_CHECKING:
    import pyarrow as pa

    from webmill.graph.settings import Measure

links = Typer(help="Ask about the link graph.", no_args_is_help=True, rich_markup_mode=None)
Count = Annotated[int, Option("-k", metavar="N", min=1, help="The most rows to show.")]
NO_PAGES = "There are no pages."


@links.command()
def pagerank(
    personalise: Annotated[
        list[str] | None,
        Option(metavar="PAGE", help="Rank as seen from this id or URL; * is any text."),
    ] = None,
    without_noise: Annotated[
        bool | None, Option("--without-noise/--with-noise", help="Leave the noisy links out.")
    ] = None,
    store: options.Store = "store",
    k: Count = 10,
    as_json: options.AsJson = False,
) -> None:
    """List the pages of highest PageRank."""
    ranks = webmill.open(store).pagerank(personalise or None, without_noise=without_noise)
    print_table(_best(ranks, "pagerank", k), as_json, NO_PAGES)


@links.command()
def related(
    page: Annotated[str, Argument(metavar="PAGE", help="An id or a URL.")],
    measure: Annotated[
        str, Option(metavar="NAME", help="cocitation, coupling or amsler.")
    ] = "amsler",
    store: options.Store = "store",
    k: Count = 10,
    as_json: options.AsJson = False,
) -> None:
    """List the pages whose links are most like a page's."""
    rows = webmill.open(store).related(page, k, measure=cast("Measure", measure))
    shown = rows if as_json else rows.select(["score", "id", "title"])
    print_table(shown, as_json, "No other page shares a neighbour with it.")


@links.command()
def hits(
    words: Annotated[list[str] | None, Argument(metavar="QUERY", help="As for search.")] = None,
    hubs: Annotated[bool, Option("--hubs", help="List the best hubs.")] = False,
    store: options.Store = "store",
    k: Count = 10,
    as_json: options.AsJson = False,
) -> None:
    """List the best authorities by HITS, overall or on a query."""
    scores = webmill.open(store).hits(" ".join(words) if words else None)
    when_empty = "No page matches the query." if words else NO_PAGES
    print_table(_best(scores, "hub" if hubs else "authority", k), as_json, when_empty)


@links.command()
def hosts(
    pairs: Annotated[bool, Option("--links", help="List the links between hosts.")] = False,
    store: options.Store = "store",
    k: Count = 10,
    as_json: options.AsJson = False,
) -> None:
    """List the hosts of highest PageRank."""
    collection = webmill.open(store)
    if pairs:
        print_table(_best(collection.host_links(), "links", k), as_json, "No link leaves its host.")
    else:
        print_table(_best(collection.hosts(), "pagerank", k), as_json, NO_PAGES)


@links.command()
def bowtie(store: options.Store = "store", as_json: options.AsJson = False) -> None:
    """Count the pages and the copies in each part of the bow-tie."""
    print_table(webmill.open(store).bowtie_parts(), as_json, NO_PAGES)


@links.command()
def noise(
    each: Annotated[bool, Option("--each", help="List every noisy link.")] = False,
    store: options.Store = "store",
    k: Count = 10,
    as_json: options.AsJson = False,
) -> None:
    """List the pairs of sites with most noisy links, and why."""
    rows = webmill.open(store).noisy_links()
    if not each:
        pairs = rows.group_by(keys := ["source_site", "target_site", "reason"], use_threads=False)
        rows = _best(
            pairs.aggregate([([], "count_all")]).rename_columns([*keys, "links"]), "links", k
        )
    print_table(rows, as_json, "No link is noise.")


def _best(rows: "pa.Table", column: str, k: int) -> "pa.Table":
    return rows.sort_by([(column, "descending")]).slice(0, min(k, len(rows)))
