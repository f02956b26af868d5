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
BUDGETS = (24, 60, 200)  # a crawl with a larger budget begins with the same queries


def compare(repeats: int) -> Iterator[Row]:
    """A crawl's queries are always the same, so none is repeated."""
    with corpus.scratch() as folder, Newsgroups() as site:
        groups = sorted(set(site.groups))
        topics = {
            name: {n for n, group in enumerate(site.groups) if group == name} for name in groups
        }
        everything = examples(site, set(range(len(site.posts))), "any", folder)
        run(site, folder, {"policy": "generic", "examples": everything, "max_queries": 220})
        generic = {name: cost_of(SHARE, topics[name], site.fetched_by_query()) for name in groups}
        check(all(generic.values()), f"the generic crawler needs {generic}")

        for policy in os.environ.get("POLICIES", "yield").split():
            site.shows_groups, costs, crawls = policy == "perfect", {}, []
            for name in groups:
                settings = {
                    "policy": policy,
                    "examples": examples(site, topics[name], name, folder),
                }
                settings |= {"filed_under": f"Posted to {name}[.]"} if site.shows_groups else {}
                for budget in BUDGETS:
                    crawls.append(run(site, folder, settings | {"max_queries": budget}))
                    if cost := cost_of(SHARE, topics[name], site.fetched_by_query()):
                        break
                costs[name] = cost or budget
                note(f"  {policy}, {name}: {cost or f'over {budget}'} queries")
            target = 6 if policy == "yield" else None
            for which, chosen in ("all", groups), ("held-out", groups[1::2]):
                work = f"`{policy}`: {SHARE:.0%} of a newsgroup, summed over {which} {len(chosen)}"
                theirs, ours = (sum(map(each.get, chosen)) for each in (generic, costs))
                yield Row(work, "`generic`", theirs, ours, "queries", times_as_fast=target)
            seconds, choosing = (
                sum(getattr(one, n) for one in crawls) for n in ("seconds", "choosing")
            )
            yield Row("choose the next terms", "the whole crawl", seconds, choosing, at_most=0.1)


def examples(site: Newsgroups, posts: set[int], name: str, folder: Path) -> str:
    chosen = random.Random(name).sample(sorted(posts), EXAMPLES)
    return str(write_jsonl(folder / "examples.jsonl", [site.posts[number] for number in chosen]))


def run(site: Newsgroups, folder: Path, hidden: dict[str, object]) -> Crawl:
    site.log.clear()
    return crawl(site.url(), folder / "store", {"hidden": hidden})
