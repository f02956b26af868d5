"""Print what a store knows of one page, and the story of one URL."""

from typing import TYPE_CHECKING

from webmill.api.units import counted
from webmill.cli.columns import print_columns, print_section, shortened
from webmill.cli.text import print_line

if TYPE_CHECKING:
    from webmill.api.inspect.page import PageDetails
    from webmill.api.inspect.why import Story

USER_KINDS: dict[str | None, str] = {"example": "an example", "query": "a search"}


def print_page(details: "PageDetails") -> None:
    rank = f"{details.pagerank:.3g}, number {details.rank:,}" if details.pagerank else None
    facts = {"id": details.id, "url": details.url, "title": details.title}
    facts |= {"language": details.language, "PageRank": rank, "text": shortened(details.main_text)}
    filed = (f"{one.category} ({one.score:.2f})" for one in details.categories)
    facts |= {"categories": ", ".join(filed), "keywords": ", ".join(details.keywords)}
    print_columns([[name, value] for name, value in facts.items() if value])
    copies = ([c.id, "identical" if c.is_exact else "nearly the same"] for c in details.copies)
    print_section(["copies", ""], copies)
    terms = (
        [t.word, t.term, f"{t.count:,}", f"{t.df:,}", f"{t.weight:.2f}"] for t in details.terms
    )
    print_section(
        [counted(details.term_count, "word"), "term", "count", "pages", "weight"], terms, 2
    )
    for heading, links in (
        (f"links to {counted(details.outlink_count, 'page')}", details.outlinks),
        (f"linked from {counted(details.inlink_count, 'page')}", details.inlinks),
    ):
        print_section(
            [heading, "anchor"], ([link.page, shortened(link.anchor or "")] for link in links)
        )


def print_story(story: "Story") -> None:
    print_line(story.url)
    for label, text in _lines(story):
        if text:
            print_line(f"  {label:13}{text}")


def _lines(story: "Story") -> list[tuple[str, str | None]]:
    moment, page = story.fetched_at, story.indexed
    origin = f"through {story.via}" if story.via else f"as {USER_KINDS.get(story.kind, 'a seed')}"
    links = [f"{link['source']}  {link['anchor'] or ''}".strip() for link in story.linked_from]
    if (more := story.link_count - len(links)) > 0:
        links.append(f"and {more:,} more")
    return [
        ("state", story.state + (f": {story.reason}" if story.reason else "")),
        ("robots.txt", story.rule),
        ("found", None if story.depth is None else f"{origin}, at depth {story.depth}"),
        ("search", story.query),
        (
            "score",
            None if story.score is None else f"{story.score:.3f}, of {story.threshold:.3f} needed",
        ),
        ("fetched", f"{moment:%Y-%m-%d %H:%M:%S} UTC, HTTP {story.status}" if moment else None),
        ("redirects to", story.location),
        ("canonical", story.canonical),
        *(("" if n else "linked from", link) for n, link in enumerate(links)),
        (
            "indexed",
            f"{page['title'] or 'untitled'}, {page['characters']:,} characters" if page else "no",
        ),
        ("begins", page["beginning"] if page else None),
        ("note", "it is empty without JavaScript" if story.needs_script else None),
    ]
