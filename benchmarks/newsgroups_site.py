"""The 20 Newsgroups behind a search form, which SQLite's FTS5 answers. No link leads to a post."""

import csv
import json
import re
import sqlite3
import threading
from collections.abc import Callable
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

from benchmarks import corpus
from tests.site import Reply, Site, Visit

MAX_RESULTS, PAGE_SIZE = 200, 50
FRAME = """<!doctype html><title>{title}</title>
<nav><a href="/">Archive</a> <a href="/about">About</a></nav>
<form action="/find"><input name="words"><input type="submit" value="Go"></form>
<main>{content}</main><footer>{footer}</footer>"""


class Newsgroups(Site):
    def __init__(self) -> None:
        super().__init__(
            {"/": FRAME.format(title="Archive", content="", footer=""), "*": self.page}
        )
        lines = corpus.shared_lines("categories/20newsgroups/docs.jsonl.gz")
        self.posts = list(map(json.loads, lines))
        groups = {}
        for half in ("train", "test"):
            with (corpus.SHARED / f"data/categories/20newsgroups/{half}.csv").open() as file:
                groups |= {row["id"]: row["category"] for row in csv.DictReader(file)}
        self.groups = [groups[post["id"]] for post in self.posts]
        self.shows_groups = False
        self.is_over: Callable[[], bool] = lambda: False
        """Once this holds, new searches are refused, which ends a trial."""
        self._lock, self._lists = threading.Lock(), {}
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute("create virtual table posts using fts5(title, text)")
        rows = ((number, post["title"], post["text"]) for number, post in enumerate(self.posts))
        self._index.executemany("insert into posts(rowid, title, text) values (?, ?, ?)", rows)

    def search(self, words: str) -> list[int]:
        phrases = " ".join(f'"{word}"' for word in re.findall(r"\w+", words)) or '""'
        with self._lock:
            if words not in self._lists:
                ranked = "select rowid from posts where posts match ? order by rank limit ?"
                self._lists[words] = [
                    n for (n,) in self._index.execute(ranked, (phrases, MAX_RESULTS))
                ]
        return self._lists[words]

    def page(self, visit: Visit) -> str | Reply:
        path, asked = urlsplit(visit.path).path, dict(parse_qsl(urlsplit(visit.path).query))
        if path.startswith("/post/"):
            post, group = (
                known[int(path.removeprefix("/post/"))] for known in (self.posts, self.groups)
            )
            footer = f"Posted to {group}." if self.shows_groups else ""
            return FRAME.format(
                title=escape(post["title"]),
                content=f"<pre>{escape(post['text'])}</pre>",
                footer=footer,
            )
        if path != "/find":
            return Reply(status=404)
        if "from" not in asked and self.is_over():
            return Reply(status=403)
        found, start = self.search(asked.get("words", "")), int(asked.get("from", 0))
        items = "".join(
            f'<li><a href="/post/{number}">{escape(self.posts[number]["title"])}</a>'
            for number in found[start : start + PAGE_SIZE]
        )
        onward = escape(urlencode(asked | {"from": start + PAGE_SIZE}))
        pager = f'<a href="?{onward}">Next</a>' if start + PAGE_SIZE < len(found) else ""
        return FRAME.format(title="Results", content=f"<ol>{items}</ol>{pager}", footer="")

    def fetched_by_query(self) -> list[set[int]]:
        """From the log: for each query, those of its results that were indeed fetched."""
        fetched = {int(path.removeprefix("/post/")) for path in self.paths if "/post/" in path}
        asked = (dict(parse_qsl(urlsplit(path).query)).get("words") for path in self.paths)
        return [set(self.search(words)) & fetched for words in dict.fromkeys(filter(None, asked))]
