"""Learn the sites' templates with the marks of their markup hidden, and score them by those marks.

A page's score is the F-measure of the distinct terms of the template that was found. A site's is
the mean over its pages.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import pyarrow as pa
import pyarrow.parquet as pq
from selectolax.lexbor import LexborHTMLParser

import webmill
from benchmarks import corpus
from benchmarks.report import Row, check
from webmill.text.fields import Field

NAVIGATION = {
    "python": ".mobile-nav, [role=navigation], .footer",
    "postgres": ".navheader, .navfooter",
    "linux": "nav, [role=navigation], footer",
    "jdk": "noscript, header, footer",
}
PAPER, TARGET = 0.9, 0.95
MARKING_TAGS = re.compile(r"(</?)(?:nav|header|footer|aside|main|article|section|noscript)\b")
MARKING_ATTRIBUTES = re.compile(r'\s(?:role|class|id|aria-[a-z]+)="[^"]*"')
TERM = re.compile(r"\w+")


def compare(repeats: int) -> Iterator[Row]:
    for site, selector in NAVIGATION.items():
        root = corpus.site(site)
        paths = {str(path.relative_to(root)): path for path in sorted(root.rglob("*.html"))}
        found = learnt_templates(paths)
        score = mean(
            f_measure(found[name], marked_template(path.read_text(), selector))
            for name, path in paths.items()
        )
        work = f"template terms missed or mistaken (1 - F), {site}, {len(paths):,} pages"
        most = (1 - TARGET) / (1 - PAPER)
        yield Row(work, "the paper", 100 * (1 - PAPER), 100 * (1 - score), "%", at_most=most)


def without_marks(html: str) -> str:
    return MARKING_ATTRIBUTES.sub("", MARKING_TAGS.sub(r"\1div", html))


def learnt_templates(paths: dict[str, Path]) -> dict[str, set[str]]:
    pages = [without_marks(path.read_text()) for path in paths.values()]
    with corpus.scratch() as folder:
        source, store = folder / "pages.parquet", folder / "store"
        pq.write_table(pa.table({"id": list(paths), "html": pages}), source, row_group_size=200)
        webmill.run(source, store, only="pages")
        marked = (
            webmill.open(store)
            .sql(
                "select count(*) from (select unnest(blocks) as block from outlines) "
                f"where block.field = {Field.TEMPLATE.value}"
            )[0][0]
            .as_py()
        )
        check(not marked, f"the markup still marks {marked} blocks as template")
        rows = webmill.open(store).sql("select id, text, blocks from pages").to_pylist()
    return {row["id"]: template_terms(row["text"].encode(), row["blocks"]) for row in rows}


def template_terms(text: bytes, blocks: list[dict[str, int]]) -> set[str]:
    starts = [0, *(block["end"] for block in blocks)]
    pieces = (
        text[start : block["end"]].decode()
        for start, block in zip(starts, blocks, strict=False)
        if block["field"] == Field.TEMPLATE
    )
    return set(TERM.findall(" ".join(pieces).lower()))


def marked_template(html: str, selector: str) -> set[str]:
    pieces = []
    for node in LexborHTMLParser(html).css(selector):
        node.strip_tags(["script", "style"])
        pieces += [
            node.text(separator=" "),
            *(image.attrs["alt"] or "" for image in node.css("img[alt]")),
        ]
    return set(TERM.findall(" ".join(pieces).lower()))


def f_measure(found: set[str], marked: set[str]) -> float:
    return 2 * len(found & marked) / (len(found) + len(marked)) if found or marked else 1.0
