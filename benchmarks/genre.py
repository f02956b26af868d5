"""Crawl WebKB's four universities for course pages, by a few words of that genre.

WebKB's pages link to real sites. They are served from loopback with every link rewritten to a
stored page or taken out, and the crawl's scope is that one server.
"""

import re
import tarfile
from collections.abc import Iterator
from urllib.parse import urljoin

from benchmarks import corpus
from benchmarks.report import Row, check, note
from benchmarks.selective import cost_of, crawl, f1
from tests.site import Site, typed

GENRE = "course syllabus instructor office hours lecture homework assignments exam grading textbook"
UNIVERSITIES = ("cornell", "texas", "washington", "wisconsin")  # the first sets the threshold
PAPER_F1 = 88
LINK = re.compile(r"""(?i)\b(href|src|url)\s*=\s*["']?\s*([^"'\s>]*)["']?""")


def compare(repeats: int) -> Iterator[Row]:
    found, wanted, usual, costs, threshold = set(), set(), set(), [0, 0], None
    for university in UNIVERSITIES:
        pages, labels = stored_pages(university)
        routes = {f"/{name}": typed(rewritten(name, pages), "text/html") for name in pages}
        routes["/"] = "".join(
            f'<a href="/{name}">Home</a>' for name in pages if labels[name] == "department"
        )
        with corpus.scratch() as folder, Site(routes) as site:
            everything = crawl(site.url(), folder / "store", {})
            focused = crawl(site.url(), folder / "store", {"focus.genre": GENRE})
        check(all(url.startswith(site.url()) for url in everything.met), "every link is local")
        courses = {
            site.url(f"/{name}") for name in pages if labels[name] == "course"
        } & everything.kept

        def above(least: float, scores: dict[str, float] = focused.scores) -> set[str]:
            return {url for url, score in scores.items() if score >= least}

        if threshold is None:
            threshold = max(
                focused.scores.values(), key=lambda least, c=courses: f1(above(least), c)
            )
            continue
        found, wanted, usual = found | above(threshold), wanted | courses, usual | focused.kept
        for side, done in enumerate((everything, focused)):
            costs[side] += cost_of(0.9, courses, [{url} for url in done.fetched]) or len(
                everything.fetched
            )
        note(f"  {university}: {len(courses)} courses, F1 {f1(above(threshold), courses):.2f}")

    work = f"F1 on the {len(wanted)} course pages of three universities"
    yield Row(
        f"{work}, default threshold",
        "the paper",
        PAPER_F1,
        100 * f1(usual, wanted),
        "%",
        at_most=None,
    )
    yield Row(
        f"{work}, at Cornell's best ({threshold:.2f})",
        "the paper",
        PAPER_F1,
        100 * f1(found, wanted),
        "%",
    )
    yield Row("fetch 90% of them", "breadth-first", *costs, "fetches")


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
