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
from webmill.layout.forest import Forest
from webmill.layout.outlines import mixed
from webmill.layout.tables import TEMPLATES

MIN_PAGES, MIN_SHARE = 3, 0.6  # of a sample, for a line to be fixed
MAX_OWN_BYTES = 300  # room in a frame for a date, and the titles of the page and its neighbours
MENU_LINKS, SECTION_LINKS = 3, 2
NO_FRAME = 1 << 20


def learn(sample: pa.Table) -> pa.Table:
    """The rows of `templates` for a sample of layouts and sections."""
    forest, layouts = Forest(sample["boxes"]), numbers(sample["layout"])
    codes = encode(pa.array(mixed(layouts[forest.pages], forest.keys)))[0]
    fixed = _fixed_lines(forest, codes, layouts)
    frames = _frames(forest, fixed, numbers(sample["is_section"])[forest.pages])
    rows = np.flatnonzero(fixed)
    votes = np.where(frames >= 0, forest.depths[frames].astype(np.int32), NO_FRAME)[rows]
    order = np.lexsort([votes, codes[rows]])
    _, firsts, counts = np.unique(codes[rows[order]], return_index=True, return_counts=True)
    medians = order[firsts + counts // 2]
    medians = medians[votes[medians] != NO_FRAME]
    rules = {
        "layout": layouts[forest.pages[rows[medians]]],
        "line": forest.keys[rows[medians]],
        "depth": votes[medians],
    }
    return TEMPLATES.conform(rules).sort_by([("layout", "ascending"), ("line", "ascending")])


def _fixed_lines(forest: Forest, codes: Array, layouts: Array) -> Array:
    is_line, is_link = forest.sizes > 0, forest.is_link
    _, layout_codes, sampled = np.unique(layouts, return_inverse=True, return_counts=True)
    needed = np.maximum(MIN_SHARE * sampled[layout_codes], MIN_PAGES)
    fixed = is_line & (forest.pages_with(codes) >= needed[forest.pages])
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


def content_bytes(forest: Forest, fixed: Array) -> Array:
    """The own text of each box. A heading of the page's own is more than any frame may hold."""
    own = forest.sizes * ~(fixed | forest.is_link)
    is_headline = forest.has(HEADLINE) & ~fixed & (forest.sizes > 0)  # even if it is a link
    own[is_headline | (forest.has(HEADING) & (own > 0))] = MAX_OWN_BYTES + 1
    return np.asarray(own)
