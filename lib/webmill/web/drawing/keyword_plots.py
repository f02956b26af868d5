"""Where the keyword explorer draws its keywords: on an ROC plot, and in a graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from math import cos, hypot, pi, sin

from webmill.assist.keywords_results import Suggestion, Suggestions
from webmill.web.drawing.charts import BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH, Axis, Plot, Point

LETTER_WIDTH, LABEL_HEIGHT, MAX_LETTERS = 7, 17, 20
SHARES = (0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 0.75, 1.0)  # where an axis may end
LINKS_A_KEYWORD = 1.5
STEPS = sorted(product(range(-96, 97, 8), range(-153, 154, 9)), key=lambda step: hypot(*step))


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float
    """Its middle."""
    width: float

    def overlaps(self, other: "Label", gap: float) -> bool:
        is_across = abs(self.x - other.x) < (self.width + other.width) / 2 + gap
        return is_across and abs(self.y - other.y) < LABEL_HEIGHT + gap


@dataclass(frozen=True)
class Mark:
    suggestion: Suggestion
    widens: bool
    point: Point
    label: Label


def roc(found: Suggestions) -> tuple[Plot, list[Mark]]:
    """The axes end just beyond the keywords, which crowd into a corner of the whole square."""
    keywords = _distinct(found)

    def end(shares: Iterable[float]) -> float:
        most = min(1.05 * max(shares), 1)
        return next(share for share in SHARES if share >= most)

    x = Axis(0, end(keyword.fpr for keyword in keywords), LEFT, RIGHT)
    y = Axis(0, end(keyword.tpr for keyword in keywords), BOTTOM, TOP)
    points = [(x(keyword.fpr), y(keyword.tpr)) for keyword in keywords]
    taken, marks = [Label("", *point, 4) for point in points], []
    for keyword, (at_x, at_y) in zip(keywords, points, strict=True):
        beside = at_x + _width(keyword.keyword) / 2 + 4, at_y
        label = _place(keyword.keyword, beside, taken, (LEFT, WIDTH, BOTTOM), -2)
        marks.append(Mark(keyword, keyword not in found.narrow, (at_x, at_y), label))
    return Plot(x, y), marks


def graph(found: Suggestions) -> tuple[Label, list[Mark], list[tuple[int, int, float]]]:
    """The query, with the keywords around it, and links between them by their numbers.

    Keywords that share hits are neighbours, and those that the hits have most often lie nearest.
    """
    strengths = {frozenset((link.one, link.other)): link.strength for link in found.links}
    left = _distinct(found)
    ring = [left.pop(0)]
    while left:
        shared = [strengths.get(frozenset((ring[-1].keyword, other.keyword)), 0) for other in left]
        ring.append(left.pop(shared.index(max(shared))))
    taken: list[Label] = []
    centre = _place(found.query, (WIDTH / 2, HEIGHT / 2), taken, (0, WIDTH, HEIGHT), 0)
    marks, most = [], max(keyword.tpr for keyword in ring) or 1
    for place, keyword in enumerate(ring):
        angle, reach = 2 * pi * place / len(ring), 1 - 0.25 * keyword.tpr / most
        wish = WIDTH * (0.5 + 0.42 * reach * sin(angle)), HEIGHT * (0.5 - 0.45 * reach * cos(angle))
        label = _place(keyword.keyword, wish, taken, (8, WIDTH - 8, HEIGHT - 4), 10)
        marks.append(Mark(keyword, keyword not in found.narrow, (label.x, label.y), label))
    numbers = {keyword.keyword: number for number, keyword in enumerate(ring)}
    strongest = found.links[: round(LINKS_A_KEYWORD * len(ring))]
    return centre, marks, [(numbers[k.one], numbers[k.other], k.strength) for k in strongest]


def _distinct(found: Suggestions) -> list[Suggestion]:
    narrowing = {keyword.keyword for keyword in found.narrow}
    return found.narrow + [keyword for keyword in found.widen if keyword.keyword not in narrowing]


def _width(text: str) -> float:
    return sum(LETTER_WIDTH * (1 if ord(c) < 0x1100 else 2) for c in text[:MAX_LETTERS]) + 6


def _place(
    text: str, wish: Point, taken: list[Label], bounds: tuple[int, int, int], gap: float
) -> Label:
    """Take the free place nearest to the wish."""
    shown = text if len(text) <= MAX_LETTERS else f"{text[: MAX_LETTERS - 1]}…"
    (left, right, bottom), width = bounds, _width(text)
    tried = (Label(shown, round(wish[0] + x, 1), round(wish[1] + y, 1), width) for x, y in STEPS)
    free = (
        label
        for label in tried
        if left + width / 2 <= label.x <= right - width / 2
        and TOP <= label.y <= bottom - LABEL_HEIGHT / 2
        and not any(label.overlaps(other, gap) for other in taken)
    )
    taken.append(next(free, Label(shown, *wish, width)))
    return taken[-1]
