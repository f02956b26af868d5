"""Keep what each file of URLs listed, to build a snapshot again when the file has changed."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, numbers
from webmill.crawl.parameters import Parameters
from webmill.refresh.origins import matches
from webmill.settings import Settings
from webmill.table import STRING, Table

SEED_LISTS = Table("seed_lists", {"source": STRING, "url": STRING}, internal=True)
"""A null URL says that the file listed archives too. A store with no such file lacks the table."""

FOLDER, FOLDER_ABOVE = r"^([^?]*/).*", r"^(.+://.+/)[^/]*/$"


def fit_to_keep(listed: pa.Table, settings: Settings) -> pa.Table:
    """Without the parameters that a crawl drops, such as session ids, and what is forgotten."""
    plain = Parameters(settings.crawl.drop_parameters).drop
    seeds = pa.array([url and plain(url) for url in listed["url"].to_pylist()], STRING)
    seeds = _without_forgotten(seeds, settings.pages.forget)
    return SEED_LISTS.conform({"source": listed["source"], "url": seeds})


def _without_forgotten(seeds: Column, patterns: Sequence[str]) -> Column:
    """Such a seed still sets the scope, so its folder stays, or a forgotten folder above that."""
    folders = pc.replace_substring_regex(seeds, FOLDER, r"\1")
    seeds = pc.if_else(matches(seeds, patterns), folders, seeds)
    while True:
        above = pc.replace_substring_regex(seeds, FOLDER_ABOVE, r"\1")
        has_above = numbers(pc.not_equal(above, seeds).fill_null(False))
        if not (climbs := has_above & matches(seeds, patterns) & matches(above, patterns)).any():
            return seeds
        seeds = pc.if_else(climbs, above, seeds)
