"""Crawl WebKB's universities for course pages, by a few words of that genre.

WebKB's pages link to real sites. They are served from loopback with every link rewritten to a
stored page or taken out, and the crawl's scope is that one server.

WebKB labels only a course's home page `course`. Its syllabus, homework and lecture notes are
`other`, and count as false hits here.
"""

import re
import tarfile
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urljoin

from benchmarks import corpus
from benchmarks.report import Row, check, note
from benchmarks.selective import cost_of, crawl, f1
from tests.site import Site, typed

GENRE = "course syllabus instructor office hours lecture homework assignments exam grading textbook"
UNIVERSITIES = ("texas", "washington", "wisconsin")  # the default threshold was chosen on Cornell
PAPER_F1, SHARE = 0.88, 0.8
LINK = re.compile(r"""(?i)\b(href|src|url)\s*=\s*["']?\s*([^"'\s>]*)["']?""")


class Scores(Row):
    """Two scores side by side. They come from different pages, so they have no ratio."""

    def cells(self) -> tuple[str, ...]:
        return self.work, self.peer, f"{self.theirs:.2f}", f"{self.ours:.2f}", "", "", ""


def compare(repeats: int) -> Iterator[Row]:
    found, wanted, costs = set(), set(), [0, 0]
    for university in UNIVERSITIES:
        pages, labels = stored_pages(university)
        routes = {f"/{name}": typed(rewritten(name, pages), "text/html") for name in pages}
        homes = [name for name in pages if labels[name] == "department"]
        routes["/"] = "".join(f'<a href="/{name}">Home</a>' for name in homes)
        with corpus.scratch() as folder, Site(routes) as site:
            everything = crawl(site.url(), folder / "store", {})
            focused = crawl(site.url(), folder / "store", {"focus.genre": GENRE})
        check(all(url.startswith(site.url()) for url in everything.met), "every link is local")
        courses = {site.url(f"/{name}") for name in pages if labels[name] == "course"}
        courses &= everything.kept
        found, wanted = found | focused.kept, wanted | courses
        for side, done in enumerate((everything, focused)):
            steps = [{url} for url in done.fetched]
            costs[side] += cost_of(SHARE, courses, steps) or len(everything.fetched)
        precision, recall = (
            len(focused.kept & courses) / len(of) for of in (focused.kept, courses)
        )
        note(f"  {university}: precision {precision:.2f}, recall {recall:.2f}, fetches {costs}")
        false = Counter(labels.get(url.removeprefix(site.url())) for url in focused.kept - courses)
        note(f"    the false hits are labelled {dict(false)}")

    work = f"find the {len(wanted)} course pages of three universities: F1"
    yield Scores(work, "the paper, on its own pages", PAPER_F1, f1(found, wanted))
    yield Row(f"fetch {SHARE:.0%} of them", "breadth-first", *costs, "fetches")


def stored_pages(university: str) -> tuple[dict[str, str], dict[str, str]]:
    """Each page's HTML and its label, by its host and path."""
    pages, labels = {}, {}
    with tarfile.open(corpus.SHARED / "data/categories/webkb.tar.gz") as archive:
        for member in archive:
            if member.isfile() and member.name.split("/")[2] == university:
                _, label, _, written = member.name.split("/")
                name = plain(written.replace("^", "/").replace("http_", "http:", 1))
                text = archive.extractfile(member).read().decode("latin-1")
                pages[name] = re.sub(r"\A([\w-]+:.*\n|HTTP/.*\n)+", "", text)
                labels[name] = label
    return pages, labels


def plain(url: str) -> str:
    """One name for the spellings of an address, safe to use as a path."""
    name = re.sub(r"(?i)^http://|[:_]80(?=/|$)|#.*", "", url).lower().replace("%7e", "~")
    return re.sub(r"[^\w./~-]", "-", re.sub(r"/(index\.html?)?$", "", name))


def rewritten(name: str, pages: dict[str, str]) -> str:
    base = f"http://{name}" + ("" if re.search(r"/.*\.\w+$", name) else "/")

    def local(link: re.Match[str]) -> str:
        try:
            target = plain(urljoin(base, link[2]))
        except ValueError:
            return ""
        return f'{link[1]}="/{target}"' if target in pages else ""

    return LINK.sub(local, re.sub(r"(?i)<base\b[^>]*>", "", pages[name]))
