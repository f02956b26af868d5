"""Turn the links of a batch of pages into scored requests, one for each target."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, first_rows, flatten, numbers, owners, sort_order
from webmill.crawl.buckets import hosts_of
from webmill.crawl.frontier import fold
from webmill.crawl.orders import ORDERS, Links
from webmill.crawl.parameters import Parameters
from webmill.crawl.scope import action_pattern
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import DISCOVERED, Kind
from webmill.kernel import Array


class Linked(NamedTuple):
    requests: pa.Table
    shortened: pa.Table
    """Targets that lost parameters: `name` as written, and the URL that it `leads_to`."""


class Targets(NamedTuple):
    """Link i leads from the page sources[i] to targets[codes[i]]."""

    sources: Array
    codes: Array
    targets: pa.Array
    offsets: Array
    """Where each page's links start."""
    shortened: pa.Table


def link_targets(pages: pa.Table, settings: CrawlSettings) -> Targets:
    flat, offsets = flatten(pages["links"])
    written_codes, written = encode(flat.field("target"))
    plain = Parameters(settings.drop_parameters).drop_from(written)
    shortened = pa.table({"name": written, "leads_to": plain}).filter(pc.not_equal(written, plain))
    plain_codes, targets = encode(plain)
    return Targets(owners(offsets), plain_codes[written_codes], targets, offsets, shortened)


def follow_links(pages: pa.Table, round_number: int, settings: CrawlSettings) -> Linked:
    sources, codes, targets, _, shortened = link_targets(pages, settings)
    is_action = np.zeros(len(targets), bool)
    if actions := action_pattern(settings):
        anchors = flatten(pages["links"])[0].field("anchor")
        is_action[codes[_are_actions(anchors, actions)]] = True

    if ORDERS[settings.order].fold == "sum":  # a page votes once for each target
        once = first_rows(sources << 32 | codes)
        codes, sources = codes[once], sources[once]
    links = Links(pages, sources, pa.DictionaryArray.from_arrays(codes, targets), round_number)
    scores = fold(codes, ORDERS[settings.order].score(links), settings)

    nearest = np.full(len(targets), np.iinfo(np.int64).max)
    by_url, places = sort_order(pages["url"])  # ties must not follow the order of arrival
    np.minimum.at(
        nearest, codes, (numbers(pages["depth"]).astype(np.int64) << 32 | places)[sources]
    )
    parents = pages.select(["url", "same_text", "same_words"]).take(by_url[nearest & 0xFFFFFFFF])
    kinds = pa.repeat(Kind.PAGE.value, len(targets))
    if settings.directory:
        kinds = _kinds_around(settings.directory, pages, targets, sources, codes)
    requests = {
        "url": targets,
        "kind": pc.if_else(is_action, Kind.ACTION.value, kinds),
        "depth": (nearest >> 32) + 1,
        "via": parents["url"],
        "hops": np.zeros(len(targets), np.int32),
        "score": scores,
        "same_text": parents["same_text"],
        "same_words": parents["same_words"],
    }
    return Linked(DISCOVERED.conform(requests), shortened)


def _kinds_around(
    directory: str, pages: pa.Table, targets: pa.Array, sources: Array, codes: Array
) -> pa.Array:
    """The kind of each target, given each link's page and target."""
    is_listed, is_nearby = np.zeros((2, len(targets)), bool)
    is_listed[codes[numbers(pc.starts_with(pages["url"], directory))[sources]]] = True
    stays = numbers(pc.equal(hosts_of(pages["url"]).take(sources), hosts_of(targets).take(codes)))
    is_nearby[codes[stays & numbers(pc.equal(pages["kind"], Kind.LISTED.value))[sources]]] = True
    is_inside = numbers(pc.starts_with(targets, directory))
    cases = [is_inside, is_listed, is_nearby]
    return pa.array(np.select(cases, [Kind.PAGE, Kind.LISTED, Kind.NEARBY], Kind.PAGE))


def _are_actions(anchors: pa.Array, actions: re.Pattern[str]) -> Array:
    """Whether each link's whole text is such a word as "Log out"."""
    codes, texts = encode(anchors)
    return np.array([bool(actions.fullmatch(text)) for text in texts.to_pylist()], bool)[codes]
