"""webmill why"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from webmill.cli import options
from webmill.cli.text import one_line, print_json

if TYPE_CHECKING:
    from webmill.api.inspect.why import Story

USER_KINDS: dict[str | None, str] = {"example": "an example", "query": "a search"}


def why(
    url: Annotated[str, Argument(metavar="URL", help="A URL, or a page's id.")],
    store: options.Store = "store",
    as_json: options.AsJson = False,
) -> None:
    """Tell what became of a URL, and why."""
    from webmill.api.inspect.why import why

    story = why(url, store)
    if as_json:
        print_json(asdict(story))
        return
    print(one_line(story.url))
    for label, text in _lines(story):
        if text:
            print(one_line(f"  {label:13}{text}"))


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
