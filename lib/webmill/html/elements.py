"""What each HTML element, and each word in its attributes, means for a page's text and links."""

import numpy as np

from webmill.html.lexbor import tag_ids
from webmill.kernel import Array

# Traits, as bits. An element has some for its tag, and some for the words in its attributes.
# The lowest eight are kept as the hints of its box.
TEMPLATE = 1 << 0
HEADING = 1 << 1
HEADLINE = 1 << 2  # a heading of the first rank
STORY = 1 << 3  # named like the text of an article
CLUTTER = 1 << 4  # named like what is put in and around one
COMMENTS = 1 << 5
HIDDEN = 1 << 6
BLOCK = 1 << 8  # starts and ends a line
UNSEEN = 1 << 9  # what it holds is not shown
VERBATIM = 1 << 10  # keeps its white space
DRAWING = 1 << 11  # each element inside is a label of its own
LINKED = 1 << 12
CONTENT = 1 << 13
MAIN = 1 << 14  # content, even inside template
EDGE = 1 << 15  # template, unless it is part of the content
WHOLE_PAGE = 1 << 16  # never template
NOFOLLOW = 1 << 17
IS_CANONICAL = 1 << 18
IS_REFRESH = 1 << 19
IS_ROBOTS = 1 << 20
IS_DATE = 1 << 21
IS_DATA = 1 << 22  # a script that is not run
IS_LINKED_DATA = 1 << 23
INHERITED = HEADING | HEADLINE | VERBATIM | DRAWING | CONTENT | TEMPLATE | LINKED
NAMED = STORY | CLUTTER | COMMENTS | HIDDEN  # inherited only as far as the next block

# Kinds of note: what the walk records beside the text. The two kinds of link come first.
LINK, FRAME, BASE, CANONICAL, REFRESH, ROBOTS, TITLE, LANGUAGE, SCRIPT = range(1, 10)
DATE, LINKED_DATA, TIME = range(10, 13)

_HEADINGS = "h1 h2 h3 h4 h5 h6"
_TAG_TRAITS = {
    BLOCK: f"""{_HEADINGS} address article aside blockquote body br button caption center dd details
        dialog dir div dl dt fieldset figcaption figure footer form header hgroup hr html iframe
        img input label legend li listing main marquee menu nav noscript ol optgroup option p
        plaintext pre rt search section select summary svg table td textarea th tr ul xmp""",
    UNSEEN: "script style template title iframe noembed noframes datalist rp",
    HEADING: _HEADINGS,
    HEADLINE: "h1",
    STORY: "article",
    CLUTTER: """aside button dialog figcaption footer header img label nav noscript select svg
        textarea""",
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
    ROBOTS: "meta",  # or REFRESH or DATE
    TITLE: "title",
    LANGUAGE: "html",
    SCRIPT: "script",  # or LINKED_DATA
    TIME: "time",
}
_EDGE_NAMES = """nav navbar navigation navheader navfooter docnav breadcrumb breadcrumbs sidebar
    footer"""
_DATE_NAMES = """article:published_time datepublished date pubdate publishdate publish-date dc.date
    dc.date.issued dcterms.issued dcterms.created"""
WORD_TRAITS = {
    "role": {
        TEMPLATE: "navigation banner contentinfo search menu menubar toolbar",
        EDGE: "complementary",
        MAIN | CONTENT: "main",
    },
    "class": {EDGE: _EDGE_NAMES, HIDDEN: "hidden hide sr-only visually-hidden screen-reader-text"},
    "id": {EDGE: _EDGE_NAMES},
    "rel": {NOFOLLOW: "nofollow", IS_CANONICAL: "canonical"},
    "http-equiv": {IS_REFRESH: "refresh"},
    "name": {IS_ROBOTS: "robots webmill", IS_DATE: _DATE_NAMES},
    "property": {IS_DATE: _DATE_NAMES},
    "itemprop": {IS_DATE: "datepublished", STORY: "articlebody", CLUTTER: "author caption"},
    "style": {HIDDEN: "display:none display:none;"},
    "aria-hidden": {HIDDEN: "true"},
    "type": {IS_DATA: "application/json", IS_DATA | IS_LINKED_DATA: "application/ld+json"},
}
# The parts of a block's class or id, such as "share" in post-share-bar or postShareBar.
PART_TRAITS = {
    STORY: "article body content entry post story text",
    CLUTTER: """ad ads advert advertisement advertising author banner bio breadcrumb breadcrumbs
        btn button byline caption consent cookie cookies copyright credit credits cta date dateline
        disclaimer follow footer gallery login masthead menu meta modal nav navbar navigation
        newsletter next pager pagination popular popup prev print promo rating recommended
        recommendations related share sharing sidebar signup slideshow social sponsor sponsored
        subscribe subscription tags teaser timestamp toolbar tools trending widget""",
    COMMENTS: "comment comments commentlist replies reply respond",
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
