"""Learn each layout's template from a sample of its pages.

A line that most pages have, at one tag path, is *fixed*. Other text outside links is a page's
*own*. Each page finds its *frames*: the largest boxes that are built around fixed lines and hold
next to none of its own text. Then the pages vote, for each fixed line, on the depth of its frame.
"""

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, numbers
from webmill.html.elements import HEADING, HEADLINE
from webmill.kernel import Array
from webmill.layout.forest import Boxes, Forest, first_lines
from webmill.layout.outlines import in_batches, mixed
from webmill.layout.tables import TEMPLATES

MIN_PAGES, MIN_SHARE = 3, 0.6  # of a sample, for a line to be fixed
MAX_OWN_BYTES = 300  # room in a frame for a date, and the titles of the page and its neighbours
MENU_LINKS, SECTION_LINKS = 3, 2
NO_FRAME = 1 << 20
FIRST_LINE, LAST_LINE = 1, 2  # in a key, these stand for the hash of any words


def learn(sample: pa.Table) -> pa.Table:
    """The rows of `templates` for a sample that is in the order of its layouts and sections."""
    rules = pa.concat_tables(map(_rules, in_batches(sample, whole_layouts=True)))
    return rules.sort_by([("layout", "ascending"), ("line", "ascending")])


def _rules(sample: pa.Table) -> pa.Table:
    forest, layouts = Forest(sample["boxes"]), numbers(sample["layout"])
    _, layout_codes, sampled = np.unique(layouts, return_inverse=True, return_counts=True)
    needed = np.maximum(MIN_SHARE * sampled[layout_codes], MIN_PAGES)[forest.pages]
    layouts, count = layouts[forest.pages], len(forest.pages)
    ends, places = end_links(forest)
    keys = np.append(forest.keys, places)
    codes = encode(pa.array(mixed(np.append(layouts, layouts[ends]), keys)))[0]
    # An end line whose words vary is known by its place.
    varies = (forest.pages_with(codes[:count]) < needed)[ends]
    keys[ends[varies]], codes[ends[varies]] = places[varies], codes[count:][varies]
    codes = codes[:count]
    fixed = _fixed_lines(forest, codes, needed)
    frames = _frames(forest, fixed, numbers(sample["is_section"])[forest.pages])
    rows = np.flatnonzero(fixed)
    votes = np.where(frames >= 0, forest.depths[frames].astype(np.int32), NO_FRAME)[rows]
    order = np.lexsort([votes, codes[rows]])
    _, firsts, counts = np.unique(codes[rows[order]], return_index=True, return_counts=True)
    medians = order[firsts + counts // 2]
    medians = medians[votes[medians] != NO_FRAME]
    rows = rows[medians]
    return TEMPLATES.conform({"layout": layouts[rows], "line": keys[rows], "depth": votes[medians]})


def end_links(forest: Forest) -> tuple[Array, Array]:
    """The lines of links that start or end a page of prose, and for each a key without its words.

    They may name other pages each time, as "Next: Mills, Previous: Rye" does.
    """
    offsets = forest.page_offsets
    ends = np.append(first_lines(forest.boxes, offsets), offsets[1:] - 1)
    lines = forest.take(ends)
    places = lines.keys >> 32 << 32 | np.repeat([FIRST_LINE, LAST_LINE], len(ends) // 2)
    plain = np.add.reduceat(forest.sizes - 2 * forest.boxes["linked"], offsets[:-1])
    counts = lines.is_link & ~lines.has(HEADING) & np.tile(plain > 0, 2)
    return ends[counts], places[counts]


def _fixed_lines(forest: Forest, codes: Array, needed: Array) -> Array:
    is_line, is_link = forest.sizes > 0, forest.is_link
    fixed = is_line & (forest.pages_with(codes) >= needed)
    # Near copies share prose too. A template's is also found on pages that have more to say.
    prose = forest.sizes * ~is_link
    says_more = 2 * forest.on_page(forest.sizes * ~fixed) >= forest.on_page(prose * fixed)
    fixed &= is_link | (forest.pages_with(codes, says_more) >= 2)
    # A heading belongs with the text under it.
    lines, is_heading = np.flatnonzero(is_line), forest.has(HEADING)
    is_own_text = (~fixed & ~is_link & ~is_heading)[lines[1:]] & (np.diff(forest.pages[lines]) == 0)
    fixed[lines[:-1][is_own_text & (is_heading & ~is_link)[lines[:-1]]]] = False
    return np.asarray(fixed)


def _frames(forest: Forest, fixed: Array, in_section: Array) -> Array:
    """For each box, the row of the frame that it lies in, or -1."""
    within, sizes = forest.within, forest.sizes
    varying = sizes * ~fixed
    own = varying * ~forest.is_link
    fixed_bytes, fixed_links = within(sizes * fixed), within(fixed & forest.is_link)
    is_menu = fixed_links >= MENU_LINKS
    is_navigation = (
        (fixed_links > 0)
        & (within(forest.is_link) >= within(own > 0))
        & (is_menu | (2 * within(varying) < forest.on_page(varying)))
    )
    is_notice = fixed_bytes >= 4 * within(varying)
    is_beside_content = (2 * within(own) < forest.on_page(own)) & (
        within(content_bytes(forest, fixed)) <= MAX_OWN_BYTES
    )
    frames = forest.outermost((is_navigation | is_notice) & is_beside_content)
    # Labels and stock phrases lie amid the content. A template lies around it, menus aside.
    content = np.where(frames < 0, varying, 0)
    before = forest.before(content)
    is_at_edge = 4 * np.minimum(before, forest.on_page(content) - before) <= fixed_bytes
    # The pages of one folder repeat more of their content, so there only outer navigation counts.
    is_linked = (fixed_links >= SECTION_LINKS) & (2 * within(forest.is_link) > within(sizes > 0))
    counts = np.where(in_section, is_at_edge & is_linked, is_at_edge | is_menu)
    return np.where(counts[frames], frames, -1)


def content_bytes(boxes: Boxes, fixed: Array) -> Array:
    """The own text of each box. A heading of the page's own is more than any frame may hold."""
    own = boxes.sizes * ~(fixed | boxes.is_link)
    is_headline = boxes.has(HEADLINE) & ~fixed & (boxes.sizes > 0)  # even if it is a link
    own[is_headline | (boxes.has(HEADING) & (own > 0))] = MAX_OWN_BYTES + 1
    return np.asarray(own)
