"""The frontier's runs and heads, against a crawl that keeps everything in dictionaries."""

import random
from itertools import count

import numpy as np
import pyarrow as pa
import pytest

from webmill.crawl import frontier, tables
from webmill.crawl.links import follow_links
from webmill.crawl.queue import Queue
from webmill.crawl.scope import Scope
from webmill.crawl.seen import Seen, runs_to_keep
from webmill.crawl.settings import CrawlSettings
from webmill.index.tables import LINK
from webmill.table import STRING


def pages_of(due, web):
    urls = due["url"].to_pylist()
    links = [[{"target": target, "anchor": ""} for target in web.get(url, ())] for url in urls]
    hashes = pa.nulls(len(due), pa.int64())
    columns = {"url": due["url"], "depth": due["depth"], "same_text": hashes, "same_words": hashes}
    return pa.table(columns | {"links": pa.array(links, pa.large_list(LINK))})


def split(runs):
    kept = runs_to_keep([len(run) for run in runs])
    return runs[:kept], runs[kept:]


def rounds(web, seed, order, limit=1, room=1000):
    """Yield the URLs of each round."""
    settings = CrawlSettings(order=order, scope="any")
    due = pa.table({"url": pa.array([seed], STRING), "depth": [0]})
    seen_runs, queue_runs, heads, numbers = [], [], tables.HEADS.empty(), count()
    while len(due):
        yield due["url"].to_pylist()
        (kept_seen, merging), (kept_queue, merging_queue) = split(seen_runs), split(queue_runs)
        seen = Seen(kept_seen, merging)
        seen.put(pa.array([seed], STRING), np.zeros(1), np.zeros(1), is_waiting=False)
        queue = Queue(kept_queue, merging_queue, heads, seen)
        found = follow_links(pages_of(due, web), next(numbers), settings).requests
        queue.add(frontier.admit(found, seen, Scope([], settings), settings)[0])
        due = queue.take(lambda hosts: np.full(len(hosts), room), limit)
        seen_runs = [*kept_seen, seen.new_run()]
        queue_runs = [run for run in (*kept_queue, queue.new_run) if len(run)]
        heads = queue.heads
        assert len(seen_runs) < 10


def random_web(seed, size=50):
    chance = random.Random(seed)
    urls = [f"http://h{n % 3}.test/{n}" for n in range(size)]
    return {url: [u for u in chance.sample(urls, 4) if u != url] for url in urls}, urls[0]


def same_host(one, other):
    return one.split("/")[2] == other.split("/")[2]


@pytest.mark.parametrize("order", ["breadth", "depth", "best", "mondou"])
@pytest.mark.parametrize("seed", range(2))
def test_each_round_takes_a_url_with_the_highest_score(order, seed):
    web, start = random_web(seed)
    scores, depths, done = {start: 0}, {start: 0}, set()
    for number, [url] in enumerate(rounds(web, start, order)):
        assert scores[url] == pytest.approx(max(scores.values()))
        del scores[url]
        done.add(url)
        for place, target in enumerate(web[url]):
            if target not in done:
                depths[target] = min(depths.get(target, 999), depths[url] + 1)
                scores[target] = {
                    "breadth": -depths[target],
                    "depth": 100 * number - place,
                    "best": scores.get(target, 0) + 1,
                    "mondou": scores.get(target, 0) + (0.1 if same_host(url, target) else 1),
                }[order]
    assert not scores


@pytest.mark.parametrize("order", ["breadth", "depth", "best", "hybrid", "mondou"])
def test_every_url_is_taken_once_and_no_host_gets_more_than_its_room(order):
    web, start = random_web(5, 200)
    reached = [start]
    for url in reached:
        reached += [target for target in web[url] if target not in reached]
    taken = list(rounds(web, start, order, limit=1000, room=4))
    assert sorted(url for urls in taken for url in urls) == sorted(reached)
    assert max(sum(same_host(a, b) for b in urls) for urls in taken for a in urls) == 4


def test_hybrid_takes_the_best_and_the_shallowest_in_turns():
    web = {"s": "abcde", "a": "z", "b": "z"}
    web = {f"http://h.test/{k}": [f"http://h.test/{t}" for t in v] for k, v in web.items()}

    def order_of(name):
        return [
            "".join(url[-1] for url in urls) for urls in rounds(web, "http://h.test/s", name, 2)
        ]

    assert order_of("hybrid") == ["s", "ab", "zc", "de"]
    assert order_of("breadth") == ["s", "ab", "cd", "ez"]
