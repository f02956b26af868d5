"""Turn the extracts of a batch of pages into a table."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import from_buffers, lists, owners
from webmill.html import elements, walk
from webmill.html.batch import Batch
from webmill.html.boxes import BOX
from webmill.html.dates import day_in
from webmill.html.directives import forbids, refresh_reference
from webmill.html.extract import is_link
from webmill.html.links import resolve_links
from webmill.index.tables import BLOCK
from webmill.kernel import Array
from webmill.table import BYTES, STRING

MAX_TITLE_CHARACTERS = 1000
NEXT_TO_NO_TEXT = 50  # bytes: room for "Loading..." but not for a sentence or two
_LANGUAGE = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_DATE_VALUES = {
    elements.DATE: r"(?P<value>.{0,100})",
    elements.LINKED_DATA: r'"datePublished"\s*:\s*"(?P<value>[^"]{0,100})',
    elements.TIME: r"(?P<value>.{0,100})",
}


def as_table(
    batch: Batch, own_urls: list[str], header_directives: list[str], with_places: bool
) -> pa.Table:
    directives = list(header_directives)
    for page, content in batch.each(elements.ROBOTS):
        directives[page] += f",{content}"
    bases = _bases(batch, own_urls)
    canonicals = _resolved(batch.first(elements.CANONICAL), bases)
    written = {
        page: refresh_reference(text) for page, text in batch.first(elements.REFRESH).items()
    }
    refreshes = [
        None if target == own else target
        for target, own in zip(_resolved(written, bases), own_urls, strict=True)
    ]
    return pa.table(
        {
            **content_columns(batch),
            "links": _links(batch, bases, own_urls, directives, with_places),
            "noindex": pa.array([forbids(given, "index") for given in directives], pa.bool_()),
            "refresh": pa.array(refreshes, STRING),
            "canonical": pa.array(canonicals, STRING),
            "needs_script": _needs_script(batch) & np.array([not url for url in refreshes], bool),
        }
    )


def content_columns(batch: Batch) -> dict[str, pa.Array]:
    """What does not depend on where the pages are."""
    pages, languages = range(batch.count), batch.first(elements.LANGUAGE)
    return {
        "title": pa.array(_titles(batch), STRING),
        "text": from_buffers(batch.text, batch.text_offsets),
        "language": pa.array([_language(languages.get(page, "")) for page in pages], STRING),
        "blocks": _blocks(batch),
        "boxes": from_buffers(batch.boxes.view(np.uint8), batch.box_offsets * BOX.itemsize, BYTES),
        "published": _published(batch),
    }


def _resolved(references: dict[int, str], bases: list[str]) -> list[str | None]:
    return [
        urls.resolve(base, references[page]) if references.get(page) else None
        for page, base in enumerate(bases)
    ]


def _bases(batch: Batch, own_urls: list[str]) -> list[str]:
    declared = _resolved(batch.first(elements.BASE), own_urls)
    return [base or own for base, own in zip(declared, own_urls, strict=True)]


def _titles(batch: Batch) -> list[str]:
    written = batch.first(elements.TITLE)
    return [
        _one_line(written.get(page, "")) or _one_line(_first_heading(batch, page))
        for page in range(batch.count)
    ]


def _one_line(title: str) -> str:
    return " ".join(title.lstrip()[:MAX_TITLE_CHARACTERS].split())


def _first_heading(batch: Batch, page: int) -> str:
    blocks = batch.blocks[batch.block_offsets[page] : batch.block_offsets[page + 1]]
    headings = np.flatnonzero(blocks[:, walk.FIELD] == walk.HEADING)
    if not len(headings):
        return ""
    start, end = np.append(0, blocks[:, walk.END])[headings[0] : headings[0] + 2]
    text = batch.text[batch.text_offsets[page] :][start:end]
    return text.tobytes().decode().strip().partition("\n")[0]


def _language(tag: str) -> str | None:
    found = _LANGUAGE.match(tag.lower())
    return found[1] if found else None


def _published(batch: Batch) -> pa.Array:
    """The day that a meta tag gives, or else the linked data, or else the first <time>."""
    days: dict[int, str] = {}
    for kind, pattern in _DATE_VALUES.items():
        if len(rows := batch.rows(kind)):
            found = pc.struct_field(pc.extract_regex(batch.values(rows), pattern), "value")
            pages = batch.note_pages[rows].tolist()
            for page, value in zip(pages, found.to_pylist(), strict=True):
                if value and page not in days and (day := day_in(value)):
                    days[page] = day.isoformat()
    return pa.array(map(days.get, range(batch.count)), STRING)


def _blocks(batch: Batch) -> pa.Array:
    ends, fields = batch.blocks.T
    columns = [ends.astype(np.int32), fields.astype(np.int8)]
    return lists(batch.block_offsets, pa.StructArray.from_arrays(columns, fields=list(BLOCK)))


def _links(
    batch: Batch, bases: list[str], own_urls: list[str], directives: list[str], with_places: bool
) -> pa.Array:
    followed = np.array([not forbids(given, "follow") for given in directives], bool)
    # Many links are only a fragment, and so stay on a page that declares no other base.
    rebased = np.array([base != own for base, own in zip(bases, own_urls, strict=True)], bool)
    written = batch.notes[:, walk.VALUE_END] > batch.notes[:, walk.VALUE_START]
    may_leave = written | rebased[batch.note_pages]
    rows = np.flatnonzero(is_link(batch.notes) & may_leave & followed[batch.note_pages])
    bounds = {"start": walk.LABEL_START, "end": walk.LABEL_END} if with_places else {}
    places = {name: batch.notes[rows, column] for name, column in bounds.items()}
    return resolve_links(batch, rows, bases, own_urls, places)


def _needs_script(batch: Batch) -> Array:
    """For each page, whether it has scripts and next to no text outside its template."""
    count, pages = batch.count, owners(batch.block_offsets)
    sizes = np.diff(batch.text_offsets[pages] + batch.blocks[:, walk.END], prepend=0)
    sizes = np.minimum(sizes, batch.blocks[:, walk.END])  # plain texts lie between, with no blocks
    shown = np.bincount(pages, sizes * (batch.blocks[:, walk.FIELD] != walk.TEMPLATE), count)
    scripts = np.bincount(batch.note_pages[batch.rows(elements.SCRIPT)], minlength=count)
    return (scripts > 0) & (shown < NEXT_TO_NO_TEXT)
