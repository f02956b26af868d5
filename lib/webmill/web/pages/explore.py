"""The pages for exploring: one page, keywords, the reading plan, the catalogue and copies."""

import re
from difflib import SequenceMatcher
from functools import partial
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Depends, Request, Response

from webmill.copies.findings import Passage
from webmill.errors import UsageError
from webmill.web.drawing import keyword_plots
from webmill.web.lanes import in_lane
from webmill.web.limits import MAX_TEXT_CHARACTERS, Name, Opened, PageNumber, Words
from webmill.web.rendering import if_built, page

LISTED = 40
CLUSTERED_HITS = 40
ENTRIES_A_PAGE = 50
SHOWN_WORDS = 300
WORD_AND_SPACE = re.compile(r"\S+\s*")

Stretches = list[tuple[str, bool]]
"""Pieces of a text, and whether each is marked."""

router = APIRouter(include_in_schema=False, route_class=in_lane("explore"))
checks = APIRouter(include_in_schema=False, route_class=in_lane("check"))


@router.get("/page")
def details(request: Request, collection: Opened, id: Name) -> Response:
    found = collection.page(id, LISTED)
    linked = [link.page for link in (*found.inlinks, *found.outlinks) if link.is_internal]
    titles = {heading.id: heading.title for heading in collection.headings(linked)}
    values = {"page": found, "titles": titles, "related": collection.related(found.id).to_pylist()}
    return page(request, "page", page_count=collection.tables["pages"], **values)


@router.get("/keywords")
def keywords(request: Request, collection: Opened, q: Words = "", category: Name = "") -> Response:
    found, clusters = None, []
    if q.strip() or category:
        found = collection.suggest(q, category=category or None)
        clusters = collection.clusters(q, CLUSTERED_HITS, category=category or None)
    values = {"q": q, "category": category, "found": found, "clusters": clusters}
    return page(request, "keywords", plots=keyword_plots, **values)


@router.get("/plan")
def plan(request: Request, collection: Opened, q: Words = "", known: Words = "") -> Response:
    found = collection.plan(q, [known]) if q.strip() else None
    return page(request, "plan", q=q, known=known, plan=found)


@router.get("/catalogue")
def catalogue(
    request: Request, collection: Opened, category: Name = "", number: PageNumber = 1
) -> Response:
    offset = (number - 1) * ENTRIES_A_PAGE
    listing = if_built(partial(collection.category, category, ENTRIES_A_PAGE, offset=offset))
    return page(request, "catalogue", listing=listing, number=number, step=ENTRIES_A_PAGE)


@router.get("/copies")
def copies(request: Request, collection: Opened) -> Response:
    groups = if_built(lambda: collection.copy_groups().to_pylist())
    return page(request, "copies", text="", most=MAX_TEXT_CHARACTERS, findings=None, groups=groups)


async def _posted_text(request: Request) -> str:
    fields = parse_qs((await request.body()).decode(errors="replace"))
    if len(text := fields.get("text", [""])[0].replace("\r\n", "\n")) > MAX_TEXT_CHARACTERS:
        raise UsageError(f"a text may have up to {MAX_TEXT_CHARACTERS:,} characters")
    return text


@checks.post("/copies")
def check(
    request: Request, collection: Opened, text: Annotated[str, Depends(_posted_text)]
) -> Response:
    values = {"findings": collection.copies_in(text), "side_by_side": side_by_side}
    return page(request, "copies", text=text, most=MAX_TEXT_CHARACTERS, **values)


def side_by_side(passage: Passage) -> list[Stretches]:
    """How a passage and its source begin, with the words that they share marked."""
    sides = [WORD_AND_SPACE.findall(text) for text in (passage.text, passage.source_text)]
    ours, theirs = ([word.strip().casefold() for word in words[:SHOWN_WORDS]] for words in sides)
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    spans = [[(a, b) for _, a, b, _, _ in steps], [(a, b) for _, _, _, a, b in steps]]
    return [
        [("".join(words[a:b]), step[0] == "equal") for (a, b), step in zip(its, steps, strict=True)]
        + [("…", False)] * (len(words) > SHOWN_WORDS)
        for words, its in zip(sides, spans, strict=True)
    ]
