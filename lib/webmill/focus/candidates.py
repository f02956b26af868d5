"""The links that a focused crawl has yet to choose from, and what is known of each.

A link's priority falls as well as rises, so links wait here, and only the chosen join the queue.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, encode, flatten, hash_strings, numbers, owners
from webmill.crawl.buckets import hosts_of
from webmill.crawl.columns import with_columns
from webmill.crawl.queue import turns
from webmill.focus import arachnid
from webmill.focus.settings import FocusSettings
from webmill.focus.tables import CANDIDATES, TAKEN
from webmill.kernel import Array

MAX_CANDIDATES = 200_000
EVIDENCE = ("tunnel", "energy", "votes", "voters", "best_vote", "label")
SCHEMA = CANDIDATES.schema
FAR = np.iinfo(np.int32).max // 2


def keys_of(urls: Column) -> Array:
    return hash_strings(urls.fill_null("")).view(np.int64)


class Candidates:
    def __init__(self, waiting: pa.Table, taken: pa.Table, settings: FocusSettings) -> None:
        self._settings = settings
        self._policy = settings.policy or ("siblings" if settings.genre else "links")
        self._taken = {name: numbers(taken[name]) for name in TAKEN.columns}
        self._set(waiting)

    @property
    def waiting(self) -> pa.Table:
        return pa.table([*self._requests.columns, self._keys, *self._known.values()], schema=SCHEMA)

    @property
    def taken(self) -> pa.Table:
        return TAKEN.conform(self._taken)

    def are_new(self, urls: Column) -> Array:
        keys = keys_of(urls)
        return np.asarray((_find(keys, self._keys) < 0) & (_find(keys, self._taken["key"]) < 0))

    def let_through(self, requests: pa.Table) -> None:
        """Note requests that do not wait. A redirect inherits what its source had."""
        self._note_taken(keys := keys_of(requests["url"]), *self._heritage(requests["via"]))
        if len(rows := (rows := _find(keys, self._keys))[rows >= 0]):
            self._remove(rows)

    def add(self, requests: pa.Table) -> None:
        """Take new URLs, whose score is that of their own words."""
        columns = {name: requests[name] for name in requests.column_names}
        columns |= {name: np.zeros(len(requests)) for name in EVIDENCE}
        is_linked = numbers(requests["same_text"].is_valid())  # or else a sitemap lists it
        columns |= {"key": keys_of(requests["url"]), "tunnel": np.where(is_linked, FAR, 0)}
        self._set(pa.concat_tables([self.waiting, CANDIDATES.conform(columns)]).sort_by("key"))

    def learn(self, pages: pa.Table) -> None:
        """Pass what some scored pages say on to the URLs that they link to."""
        scores, is_relevant = numbers(pages["score"]), numbers(pages["is_relevant"])
        tunnels, energies = self._heritage(pages["url"])
        links, offsets = flatten(pages["links"])
        rows = _find(numbers(links.field("key")), self._keys)
        sources, labels = owners(offsets)[rows >= 0], numbers(links.field("label"))[rows >= 0]
        rows, known = rows[rows >= 0], self._known
        np.maximum.at(known["label"], rows, labels)

        pairs = np.unique(sources << 32 | rows)  # a page votes once for each target
        sources, rows = pairs >> 32, pairs & 0xFFFFFFFF
        known["votes"] += np.bincount(rows, scores[sources], len(self._keys))
        known["voters"] += np.bincount(rows, minlength=len(self._keys))
        np.maximum.at(known["best_vote"], rows, scores[sources])
        is_start = is_relevant | (tunnels < 0)
        np.minimum.at(known["tunnel"], rows, np.where(is_start, 0, tunnels + 1)[sources])
        if self._policy == "siblings":
            self._lift_siblings(pages.filter(is_relevant))
        elif self._policy == "arachnid":
            fed = arachnid.after_visit(energies, numbers(pages["meal"]))
            promise = known["label"][rows] + numbers(self._requests["score"])[rows]
            np.add.at(known["energy"], rows, arachnid.send_out(fed, sources, promise))

    def are_within_reach(self) -> Array:
        if self._policy == "arachnid":
            return np.asarray(self._known["energy"] > 0)
        return np.asarray(self._known["tunnel"] <= self._settings.tunnel)

    def take(self, count: int, room_of: Callable[[Column], Array]) -> pa.Table:
        """The most promising requests, for each host as many as it has room for."""
        best = self._by_promise()[: self.are_within_reach().sum()]
        for front in (best[:count], best):  # as a rule the best few all have room
            codes, hosts = encode(hosts_of(self._requests["url"].take(front)))
            rows = front[turns(codes) < room_of(hosts)[codes]][:count]
            if len(rows) == count:
                break
        self._note_taken(self._keys[rows], self._known["tunnel"][rows], self._known["energy"][rows])
        priorities = self._priorities()[rows]
        return with_columns(self._remove(rows), score=priorities)

    def drop_excess(self) -> pa.Table:
        """Forget the least promising. Another link may bring one back."""
        if len(self._keys) <= MAX_CANDIDATES:
            return CANDIDATES.empty()
        return self._remove(self._by_promise()[MAX_CANDIDATES:])

    def _priorities(self) -> Array:
        known = self._known
        if self._policy == "arachnid":
            return known["energy"]
        if self._policy == "siblings":
            return known["best_vote"]
        # The mean, since a menu's links stand on good pages and bad ones alike.
        mean_vote = known["votes"] / np.maximum(known["voters"], 1)
        return np.asarray(mean_vote + known["label"] + numbers(self._requests["score"]))

    def _by_promise(self) -> Array:
        depths = numbers(self._requests["depth"])
        return np.lexsort((depths, -self._priorities(), ~self.are_within_reach()))

    def _lift_siblings(self, relevant: pa.Table) -> None:
        """Pages of one genre tend to hang off one list."""
        best = relevant.select(["via", "score"]).drop_null().sort_by([("score", "descending")])
        lifts = best["score"].take(pc.index_in(self._requests["via"], best["via"]))
        self._known["best_vote"] = np.maximum(self._known["best_vote"], lifts.fill_null(0.0))
        self._known["tunnel"][numbers(lifts.is_valid())] = 0

    def _heritage(self, urls: Column) -> tuple[Array, Array]:
        """The off-topic pages that came before each URL, and its energy. A seed has -1."""
        rows = _find(keys_of(urls), self._taken["key"])
        tunnels = np.append(self._taken["tunnel"], -1)[rows].astype(np.int32)
        return tunnels, np.append(self._taken["energy"], self._settings.agents)[rows]

    def _note_taken(self, keys: Array, tunnels: Array, energies: Array) -> None:
        new = np.flatnonzero(_find(keys, self._taken["key"]) < 0)
        new = new[np.argsort(keys[new])]
        places = np.searchsorted(self._taken["key"], keys[new])
        for name, values in zip(TAKEN.columns, (keys, tunnels, energies), strict=True):
            self._taken[name] = np.insert(self._taken[name], places, values[new])

    def _remove(self, rows: Array) -> pa.Table:
        waiting, stays = self.waiting, np.ones(len(self._keys), bool)
        stays[rows] = False
        self._set(waiting.filter(stays))
        return waiting.take(rows)

    def _set(self, waiting: pa.Table) -> None:
        self._keys = numbers(waiting["key"])
        self._known = {name: numbers(waiting[name]) for name in EVIDENCE}
        self._requests = waiting.drop_columns(["key", *EVIDENCE])


def _find(keys: Array, ordered: Array) -> Array:
    """For each key, its row among the ordered ones, or -1."""
    rows = np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)
    return np.where(ordered[rows] == keys, rows, -1) if len(ordered) else rows
