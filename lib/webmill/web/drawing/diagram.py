"""Lay out the jobs from left to right, each after those that it needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

BOX_WIDTH, BOX_HEIGHT = 148, 66
COLUMN, ROW = BOX_WIDTH + 36, BOX_HEIGHT + 14


@dataclass(frozen=True)
class Diagram:
    width: int
    height: int
    corners: dict[str, tuple[int, int]]
    """The top left corner of each job's box."""
    arrows: list[str]
    """SVG paths."""


def lay_out(needs: Mapping[str, Sequence[str]]) -> Diagram:
    @cache
    def ancestors(job: str) -> frozenset[str]:
        known = [need for need in needs[job] if need in needs]
        return frozenset(known).union(*map(ancestors, known))

    @cache
    def depth(job: str) -> int:
        return max((depth(earlier) + 1 for earlier in ancestors(job)), default=0)

    def parents(job: str) -> list[str]:
        """An arrow that a longer way implies is left out."""
        return sorted(ancestors(job).difference(*map(ancestors, ancestors(job))))

    columns = defaultdict(list)
    for job in needs:
        columns[depth(job)].append(job)
    rows: dict[str, int] = {}
    for column in sorted(columns):
        wishes = {job: min((rows[p] for p in parents(job)), default=0) for job in columns[column]}
        free = 0
        for job in sorted(wishes, key=wishes.__getitem__):
            rows[job] = max(wishes[job], free)
            free = rows[job] + 1
    corners = {job: (1 + depth(job) * COLUMN, 1 + row * ROW) for job, row in rows.items()}
    return Diagram(
        width=max((x + BOX_WIDTH + 1 for x, _ in corners.values()), default=0),
        height=max((y + BOX_HEIGHT + 1 for _, y in corners.values()), default=0),
        corners=corners,
        arrows=[_arrow(corners[need], corners[job]) for job in needs for need in parents(job)],
    )


def _arrow(source: tuple[int, int], target: tuple[int, int]) -> str:
    """It runs in the gaps between the boxes, so that it passes behind none."""
    start, end = source[0] + BOX_WIDTH, target[0]
    y, target_y = source[1] + BOX_HEIGHT // 2, target[1] + BOX_HEIGHT // 2
    half = (COLUMN - BOX_WIDTH) // 2
    if end - start <= 2 * half:
        return f"M{start},{y} C{start + half},{y} {start + half},{target_y} {end},{target_y}"
    lane = y + ROW // 2
    return (
        f"M{start},{y} C{start + half},{y} {start},{lane} {start + 2 * half},{lane} "
        f"H{end - 2 * half} C{end},{lane} {end - half},{target_y} {end},{target_y}"
    )
