"""What each HTML element, and each word in its attributes, means for a page's text and links."""

from enum import IntEnum

import numpy as np

from webmill.html.lexbor import tag_ids
from webmill.kernel import Array

# Traits, as bits. An element has some for its tag, and some for the words in its attributes.
BLOCK = 1 << 0  # starts and ends a line
UNSEEN = 1 << 1  # what it holds is not shown
HEADING = 1 << 2
VERBATIM = 1 << 3  # keeps its white space
DRAWING = 1 << 4  # each element inside is a label of its own
CONTENT = 1 << 5
MAIN = 1 << 6  # content, even inside template
TEMPLATE = 1 << 7
EDGE = 1 << 8  # template, unless it is part of the content
WHOLE_PAGE = 1 << 9  # never template
NOFOLLOW = 1 << 10
IS_CANONICAL = 1 << 11
IS_REFRESH = 1 << 12
IS_ROBOTS = 1 << 13
IS_DATA = 1 << 14  # a script that is not run
LINKED = 1 << 15
INHERITED = HEADING | VERBATIM | DRAWING | CONTENT | TEMPLATE | LINKED


class Hint(IntEnum):
    """What a box's markup suggests that it is, as bits."""

    TEMPLATE = 1


# Kinds of note: what the walk records beside the text. The two kinds of link come first.
LINK, FRAME, BASE, CANONICAL, REFRESH, ROBOTS, TITLE, LANGUAGE, SCRIPT = range(1, 10)

_HEADINGS = "h1 h2 h3 h4 h5 h6"
_TAG_TRAITS = {
    BLOCK: f"""{_HEADINGS} address article aside blockquote body br button caption center dd details
        dialog dir div dl dt fieldset figcaption figure footer form header hgroup hr html iframe
        img input label legend li listing main marquee menu nav noscript ol optgroup option p
        plaintext pre rt search section select summary svg table td textarea th tr ul xmp""",
    UNSEEN: "script style template title iframe noembed noframes datalist rp",
    HEADING: _HEADINGS,
    VERBATIM: "pre listing plaintext textarea xmp",
    DRAWING: "svg",
    CONTENT: "main article section",
    MAIN: "main",
    TEMPLATE: "nav noscript",
    EDGE: "header footer aside",
    WHOLE_PAGE: "html body",
    LINKED: "a",
}
_TAG_NOTES = {
    LINK: "a area",
    FRAME: "frame iframe",
    BASE: "base",
    CANONICAL: "link",
    ROBOTS: "meta",  # or REFRESH
    TITLE: "title",
    LANGUAGE: "html",
    SCRIPT: "script",
}
_EDGE_NAMES = """nav navbar navigation navheader navfooter docnav breadcrumb breadcrumbs sidebar
    footer"""
WORD_TRAITS = {
    "role": {
        TEMPLATE: "navigation banner contentinfo search",
        EDGE: "complementary",
        MAIN | CONTENT: "main",
    },
    "class": {EDGE: _EDGE_NAMES},
    "id": {EDGE: _EDGE_NAMES},
    "rel": {NOFOLLOW: "nofollow", IS_CANONICAL: "canonical"},
    "http-equiv": {IS_REFRESH: "refresh"},
    "name": {IS_ROBOTS: "robots webmill"},
    "type": {IS_DATA: "application/json application/ld+json"},
}

TEXT_NODE = 2
FIRST_ELEMENT, IMAGE = tag_ids("a img")  # comments and the like have lower numbers than <a>
CUSTOM_TAG = 511  # custom elements have numbers far above the standard ones, and no traits


def _by_tag(groups: dict[int, str]) -> Array:
    table = np.zeros(CUSTOM_TAG + 1, np.int64)
    for value, names in groups.items():
        table[tag_ids(names)] |= value
    return table


TRAITS = _by_tag(_TAG_TRAITS)
NOTES = _by_tag(_TAG_NOTES)
