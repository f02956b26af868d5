"""Write a web of any size as gzipped WARC, with the skew of a real one.

Hosts, words and links follow power laws. Each host has a template and a topic, some pages repeat
another's text, and some hosts have a mirror.
"""

import gzip
import itertools
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PAGES_PER_HOST = 250  # on average; the largest has about a tenth of all pages
PAGES_PER_FILE = 10_000
HOSTS_PER_MIRROR = 50
COPIED_SHARE = 0.03
PARAGRAPHS, MEAN_WORDS = 5, 60
MENU_LINKS, INTERNAL_LINKS, EXTERNAL_LINKS = 10, 8, 2
TOPICS, TOPIC_WORDS, TOPICAL_SHARE = 100, 50, 0.1
# Beyond the core, frequencies fall faster. A million pages then have 2.5 million distinct words.
CORE_WORDS, RARE_SHARE, RARE_EXPONENT = 10_000, 0.1, 1.6

COMMONEST = ("the", "of", "and", "to", "a", "in", "is", "that", "for", "it")
COMMONEST += ("with", "as", "on", "by", "this", "be", "are", "from", "or", "not")
SYLLABLES = ["".join(pair) for pair in itertools.product("bcdfghjklmnpqrstvwxz", "aeiou")]
STEMS = ["".join(pair) for pair in itertools.product(SYLLABLES, repeat=2)]
BEGINNINGS = pa.array([*COMMONEST, *STEMS[len(COMMONEST) :]])
ENDINGS = pa.array(["", *STEMS[1:]])


def write(folder: Path, pages: int) -> None:
    """Write that many pages, and their mirrors. Each file has some of every large host."""
    files = -(-pages // PAGES_PER_FILE)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write_file, folder, pages, files), range(files)))


def write_file(folder: Path, pages: int, files: int, number: int) -> None:
    with (folder / f"{number:04}.warc.gz").open("wb") as file:
        for url, html in pages_of(np.arange(number, pages, files), host_starts(pages)):
            file.write(gzip.compress(record(url, html), compresslevel=1, mtime=0))


def record(url: str, html: str) -> bytes:
    block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{html}"
    return (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
        "WARC-Date: 2025-01-01T00:00:00Z\r\nContent-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(block)}\r\n\r\n{block}\r\n\r\n"
    ).encode()


def host_starts(pages: int) -> np.ndarray:
    """The number of each host's first page, and then the number of pages."""
    shares = np.cumsum(1 / np.arange(1, pages // PAGES_PER_HOST + 2))
    return np.append(0, np.round(shares / shares[-1] * pages)).astype(np.int64)


def pages_of(pages: np.ndarray, starts: np.ndarray) -> Iterator[tuple[str, str]]:
    random = np.random.default_rng(pages[0])
    hosts = np.searchsorted(starts, pages, side="right") - 1
    topics = hosts % TOPICS
    titles = texts(random, topics, np.full(len(pages), 5))
    lengths = 1 + random.gamma(2, MEAN_WORDS / 2, len(pages) * PARAGRAPHS).astype(np.int64)
    paragraphs = texts(random, topics.repeat(PARAGRAPHS), lengths)
    own = np.arange(len(pages))
    authors = np.where(random.random(len(pages)) < COPIED_SHARE, random.permutation(own), own)
    for host, page, title, author, links in zip(
        hosts.tolist(),
        (pages - starts[hosts]).tolist(),
        titles,
        authors.tolist(),
        link_lists(random, hosts, starts),
        strict=True,
    ):
        text = paragraphs[author * PARAGRAPHS : (author + 1) * PARAGRAPHS]
        html = fill_template(host, title, text, links)
        yield site(host) + path(page), html
        if (host + 1) % HOSTS_PER_MIRROR == 0:
            yield site(host).replace(".example", "-mirror.example") + path(page), html


def fill_template(host: int, title: str, paragraphs: list[str], links: str) -> str:
    menu = "".join(
        f'<li><a href="{path(page)}">{name(host + page)}</a>' for page in range(MENU_LINKS)
    )
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title></head><body>'
        f'<div class="top"><b>{name(host)}</b><ul class="menu">{menu}</ul></div>'
        f'<div class="story"><h1>{title}</h1><p>{".</p><p>".join(paragraphs)}.</p></div>'
        f'<div class="more"><ul>{links}</ul></div>'
        f'<div class="end"><p>Published by {name(host)}. All rights reserved.</p></div>'
        "</body></html>"
    )


def link_lists(random: np.random.Generator, hosts: np.ndarray, starts: np.ndarray) -> list[str]:
    """Links favour large hosts, and a host's first pages."""
    others = zipf(random, len(starts) - 1, (len(hosts), EXTERNAL_LINKS))
    targets = np.column_stack([hosts[:, None].repeat(INTERNAL_LINKS, axis=1), others])
    pages = (np.diff(starts)[targets] * random.random(targets.shape) ** 2).astype(np.int64)
    anchors = iter(texts(random, targets.ravel() % TOPICS, np.full(targets.size, 2)))
    return [
        "".join(
            f'<li><a href="{"" if target == host else site(target)}{path(page)}">{anchor}</a>'
            for target, page, anchor in zip(its_targets, its_pages, anchors, strict=False)
        )
        for host, its_targets, its_pages in zip(
            hosts.tolist(), targets.tolist(), pages.tolist(), strict=True
        )
    ]


def texts(random: np.random.Generator, topics: np.ndarray, lengths: np.ndarray) -> list[str]:
    ranks, kinds = zipf(random, CORE_WORDS, lengths.sum()), random.random(lengths.sum())
    is_rare, is_topical = kinds < RARE_SHARE, kinds > 1 - TOPICAL_SHARE
    rarities = 1 + random.pareto(RARE_EXPONENT - 1, is_rare.sum())
    ranks[is_rare] = CORE_WORDS * (rarities % len(ENDINGS))
    first_words = CORE_WORDS - TOPIC_WORDS * (1 + topics.repeat(lengths)[is_topical])
    ranks[is_topical] = first_words + zipf(random, TOPIC_WORDS, is_topical.sum())
    endings, beginnings = np.divmod(ranks, CORE_WORDS)
    words = pc.binary_join_element_wise(BEGINNINGS.take(beginnings), ENDINGS.take(endings), "")
    offsets = np.append(0, np.cumsum(lengths))
    return pc.binary_join(pa.ListArray.from_arrays(offsets, words), " ").to_pylist()


def zipf(random: np.random.Generator, count: int, shape: int | tuple[int, int]) -> np.ndarray:
    return ((count + 1) ** random.random(shape)).astype(np.int64) - 1


def name(number: int) -> str:
    return STEMS[number * 7919 % len(STEMS)]  # a prime, so that large hosts are not neighbours


def site(host: int) -> str:
    return f"https://{name(host)}{host}.example"


def path(page: int) -> str:
    return f"/{SYLLABLES[page % MENU_LINKS]}/{name(page)}-{page}.html" if page else "/"
