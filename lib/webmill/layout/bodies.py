"""Find the lines of each page that are the body of its article.

The *core* is the box that holds the most prose most directly. The body is what the core and its
kin hold, less the clutter that was put among it.
"""

import numpy as np
import pyarrow as pa

from webmill.arrays import encode
from webmill.html.elements import (
    CLUTTER,
    COMMENTS,
    HEADING,
    HEADLINE,
    HIDDEN,
    STORY,
    TEMPLATE,
    TEXT_NODE,
)
from webmill.html.lexbor import tag_ids
from webmill.kernel import Array, kernel
from webmill.layout.forest import Forest

SHORT_LINE = 40  # bytes: a label, a date or a name, which counts for little
LABEL = 20  # bytes: "Advertisement"
# What a name makes prose worth. It cannot rule prose out, since a wrapper may be "has-sidebar".
CLUTTER_WORTH, COMMENT_WORTH, STORY_WORTH = 0.3, 0.05, 1.25
PATTERN_WORTH = 5.0
DECAY = 0.7  # so a box beats its largest child if that has under 70% of its prose
KIN_LEVELS = 2  # how far above the core its kin are looked for

_IS_NEVER_BODY = np.isin(
    range(256), tag_ids("img figcaption button select svg label textarea noscript")
)
_IS_WRITTEN = np.isin(range(256), tag_ids("p li dt dd td th pre blockquote h2 h3 h4 h5 h6"))
(_QUOTE,) = tag_ids("blockquote")


class Bodies:
    """A pattern may say which lines are `fixed`, and in which boxes a body is `expected`."""

    def __init__(
        self, forest: Forest, fixed: Array | bool = False, expected: Array | None = None
    ) -> None:
        self._forest, self._plain = forest, forest.sizes - forest.boxes["linked"]
        self._roots = forest.page_offsets[:-1]
        self._is_link = 4 * self._plain < forest.sizes
        never = forest.under(_IS_NEVER_BODY[forest.boxes["tag"]])
        self._is_text = (forest.sizes > 0) & ~(never | fixed | self._is_link | forest.has(HEADLINE))
        worded = np.maximum(self._plain - SHORT_LINE, (self._plain + 7) // 8)
        self._prose = worded * (self._is_text & ~forest.is_link & ~forest.has(HEADING))
        self.cores = self._cores(expected)
        """The row of each page's core."""
        self.lines = self._trimmed(self._without_clutter(self._with_kin()))
        """Which boxes are lines of a body."""

    def are_articles(self, min_bytes: int) -> Array:
        """For each page. On a section page, links to the stories cut the text into teasers."""
        forest, sizes = self._forest, self._forest.sizes * self.lines
        passages = np.cumsum(self._is_link | (forest.depths == 0))
        longest = np.maximum.reduceat(np.bincount(passages, sizes)[passages], self._roots)
        whole = forest.on_page(sizes)[self._roots]
        return np.asarray(longest >= np.clip(whole // 2, min_bytes, 3 * min_bytes))

    def _cores(self, expected: Array | None) -> Array:
        forest = self._forest
        worth = np.where(forest.has(CLUTTER | HIDDEN), CLUTTER_WORTH, 1.0)
        worth[forest.has(COMMENTS)] = COMMENT_WORTH
        worth[forest.within(forest.has(HEADLINE)) > 0] = 1.0
        scores = _scores(forest.parents, self._prose, worth)
        scores[forest.has(STORY)] *= STORY_WORTH
        scores[forest.sizes > 0] *= DECAY
        if expected is not None:
            scores[expected] *= PATTERN_WORTH
        is_best = scores == np.maximum.reduceat(scores, self._roots)[forest.pages]
        return np.maximum.reduceat(np.arange(len(scores)) * is_best, self._roots)

    def _with_kin(self) -> Array:
        """The core, and near it the boxes of its style: a story cut up by pictures and adverts."""
        forest, scopes = self._forest, self.cores
        for _ in range(KIN_LEVELS):
            scopes = np.where(forest.depths[scopes] > 0, forest.parents[scopes], scopes)
        rows, styles = np.arange(len(forest.pages)), forest.boxes["style"]
        is_near = (rows >= scopes[forest.pages]) & (rows < forest.ends[scopes][forest.pages])
        is_kin = is_near & (styles == styles[self.cores][forest.pages]) & forest.has(STORY)
        is_kin[self.cores] = True
        return forest.under(is_kin)

    def _without_clutter(self, inside: Array) -> Array:
        forest, held = self._forest, self._forest.within(self._prose)
        half = held[self.cores][forest.pages] / 2
        # A class that most of the prose has, in one piece or many, does not mean clutter.
        named = np.flatnonzero(inside & forest.has(CLUTTER))
        kinds = encode(pa.array(forest.pages[named] << 32 | forest.boxes["style"][named]))[0]
        held[named] = np.bincount(kinds, held[named])[kinds]
        # An embedded post is quoted, whatever its wrapper is called.
        is_quoted = forest.within(forest.boxes["tag"] == _QUOTE) > 0
        is_clutter = forest.has(COMMENTS | TEMPLATE | HIDDEN) | (forest.has(CLUTTER) & ~is_quoted)
        dropped = forest.under(inside & (held < half) & is_clutter)
        return np.asarray(inside & self._is_text & ~dropped)

    def _trimmed(self, lines: Array) -> Array:
        """Without labels that no author wrote, and headings of what is not there."""
        forest = self._forest
        is_written = forest.under(_IS_WRITTEN[forest.boxes["tag"]])
        sentences = forest.within(self._prose * (forest.sizes > SHORT_LINE))
        is_beside_prose = sentences[forest.parents] > 0
        is_loose = forest.boxes["tag"] == TEXT_NODE
        lines = lines & (is_written | (forest.sizes > LABEL) | (is_loose & is_beside_prose))
        text = lines & ~forest.has(HEADING)
        return np.asarray(lines & (forest.before(text) < forest.on_page(text)))


@kernel
def _scores(parents: Array, prose: Array, worth: Array) -> Array:
    """Each box's prose, at a discount for each box on the way at which prose branches."""
    scores, branches = np.zeros(parents.size), np.zeros(parents.size, np.int64)
    for row in range(parents.size):
        if parents[row] >= 0:
            worth[row] *= worth[parents[row]]
    for row in range(parents.size - 1, -1, -1):
        scores[row] += prose[row] * worth[row]
        if parents[row] >= 0 and scores[row] > 0:
            scores[parents[row]] += scores[row] * (DECAY if branches[row] > 1 else 1.0)
            branches[parents[row]] += 1
    return scores
