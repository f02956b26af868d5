"""Fetch each of the 20 Newsgroups through a search form, against the generic crawler.

The crawler gets ten of the group's posts. Every query counts, the one for nonsense too. The
defaults were chosen on every other group, from the first. To try other policies too, name them in
the environment variable POLICIES.
"""

import os
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpus
from benchmarks.newsgroups_site import Newsgroups
from benchmarks.report import Row, check, note
from benchmarks.selective import Crawl, cost_of, crawl
from tests.support import write_jsonl

SHARE, EXAMPLES = 0.7, 10
BUDGET = 240


def compare(repeats: int) -> Iterator[Row]:
    """A crawl's queries are always the same, so none is repeated."""
    with corpus.scratch() as folder, Newsgroups() as site:
        groups = sorted(set(site.groups))
        topics = {
            name: {n for n, group in enumerate(site.groups) if group == name} for name in groups
        }

        def trial(names: list[str], hidden: dict[str, object]) -> tuple[dict[str, int], Crawl]:
            def costs() -> dict[str, int | None]:
                fetched = site.fetched_by_query()
                return {name: cost_of(SHARE, topics[name], fetched) for name in names}

            posts = set().union(*map(topics.get, names))
            hidden |= {"examples": examples(site, posts, names[0], folder), "max_queries": BUDGET}
            site.log, site.is_over = [], lambda: len(names) == 1 and all(costs().values())
            done = crawl(site.url(), folder / "store", {"hidden": hidden})
            note(f"  {hidden['policy']}: {costs()}")
            return {name: cost or BUDGET for name, cost in costs().items()}, done

        generic, _ = trial(groups, {"policy": "generic"})
        check(max(generic.values()) < BUDGET, "the generic crawler gets that much of every group")
        for policy in os.environ.get("POLICIES", "yield").split():
            site.shows_groups = policy == "perfect"
            trials = [
                trial([name], {"policy": policy, "filed_under": f"Posted to {name}[.]"})
                for name in groups
            ]
            ours = {name: cost for costs, _ in trials for name, cost in costs.items()}
            for which, chosen in ("all", groups), ("held-out", groups[1::2]):
                work = f"`{policy}`: {SHARE:.0%} of a newsgroup, summed over {which} {len(chosen)}"
                sums = (sum(map(costs.get, chosen)) for costs in (generic, ours))
                yield Row(
                    work,
                    "`generic`",
                    *sums,
                    "queries",
                    times_as_fast=6 if policy == "yield" else None,
                )
            times = (sum(getattr(done, n) for _, done in trials) for n in ("seconds", "choosing"))
            yield Row("choose the next terms", "the whole crawl", *times, at_most=0.1)


def examples(site: Newsgroups, posts: set[int], name: str, folder: Path) -> str:
    chosen = random.Random(name).sample(sorted(posts), EXAMPLES)
    return str(write_jsonl(folder / "examples.jsonl", [site.posts[number] for number in chosen]))
