"""What each HTML element means for a page's text and links."""

import numpy as np

from webmill.html.lexbor import tag_id
from webmill.kernel import Array

# Traits, as bits.
BLOCK, UNSEEN, HEADING, VERBATIM, CONTENT, FURNITURE, EDGE, DRAWING = (1 << n for n in range(8))

# Kinds of note: what the walk records beside the text.
LINK, BASE, TITLE, LANGUAGE, META, CANONICAL, SCRIPT, REFRESH = range(1, 9)

_HEADINGS = "h1 h2 h3 h4 h5 h6"
_TRAITS = {
    BLOCK: f"""{_HEADINGS} address article aside blockquote body br button caption center dd details
        dialog dir div dl dt fieldset figcaption figure footer form header hgroup hr img input label
        legend li listing main marquee menu nav noscript ol optgroup option p plaintext pre rt
        search section select summary svg table td textarea th tr ul xmp""",
    UNSEEN: "script style template title iframe noembed noframes datalist rp",
    HEADING: _HEADINGS,
    VERBATIM: "pre listing plaintext textarea xmp",
    CONTENT: "main article section",
    FURNITURE: "nav noscript",
    EDGE: "header footer",  # furniture, unless it is part of the content
    DRAWING: "svg",
}
_NOTES = {
    LINK: "a area frame iframe",
    BASE: "base",
    TITLE: "title",
    LANGUAGE: "html",
    META: "meta",
    CANONICAL: "link",
    SCRIPT: "script",
}

TEXT_NODE = 2
CUSTOM_TAG = 511  # custom elements have numbers far above the standard ones, and no traits


def _by_tag(groups: dict[int, str]) -> Array:
    table = np.zeros(CUSTOM_TAG + 1, np.int64)
    for value, names in groups.items():
        table[[tag_id(name) for name in names.split()]] |= value
    return table


TRAITS = _by_tag(_TRAITS)
NOTES = _by_tag(_NOTES)
