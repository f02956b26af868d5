"""Learn the way to the pages built like one sample, and then follow only that.

Which pages are alike is told by the classes that the sites' own generators write.
"""

from collections.abc import Iterator

from benchmarks import corpus, nginx
from benchmarks.report import Row, check, note
from benchmarks.selective import crawl

TRIALS = [
    ("jdk", "java.base/java/util/ArrayList.html", b'class="class-declaration-page"'),
    ("postgres", "sql-createtable.html", b'<div class="refentry"'),
]


def compare(repeats: int) -> Iterator[Row]:
    for name, sample, mark in TRIALS:
        site = corpus.site(name)
        with corpus.scratch() as folder, nginx.serve(site) as root:
            settings = {"structure.sample": root + sample, "structure.pattern": folder / "way.toml"}
            mapped = crawl(f"{root}index.html", folder / "store", settings)
            note((folder / "way.toml").read_text())
            followed = crawl(f"{root}index.html", folder / "store", settings)
        files = {url: site / url.removeprefix(root) for url in mapped.fetched}
        like = {url for url, file in files.items() if file.is_file() and mark in file.read_bytes()}
        check(len(like) > 100, f"{len(like):,} of the {len(files):,} pages are like {sample}")
        missed, strays = len(like - followed.kept), len(followed.kept - like)
        work = f"`{name}`, by the pattern alone:"
        yield Row(
            f"{work} like pages missed", "all like pages", len(like), missed, "pages", at_most=0.02
        )
        yield Row(
            f"{work} unlike pages kept",
            "all pages kept",
            len(followed.kept),
            strays,
            "pages",
            at_most=0.05,
        )
        yield Row(
            f"{work} fetches",
            "mapping the site",
            len(mapped.fetched),
            len(followed.fetched),
            "fetches",
        )
