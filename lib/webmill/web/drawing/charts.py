"""The geometry of the plots. Templates draw them as SVG, which needs no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

WIDTH, HEIGHT = 480, 320
LEFT, RIGHT, TOP, BOTTOM = 58, 462, 14, 274
SUFFIXES = ("", "k", "M", "G", "T")

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """From values to pixels. On a logarithmic axis, low and high are powers of ten."""

    low: float
    high: float
    start: float
    end: float
    is_logarithmic: bool = False

    def __call__(self, value: float) -> float:
        share = ((log10(value) if self.is_logarithmic else value) - self.low) / self._span
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        if self.is_logarithmic:
            powers = range(int(self.low), int(self.high) + 1)
            return [(self(10.0**power), _power_of_ten(power)) for power in powers]
        values = [self.low + self._span * step / 5 for step in range(6)]
        return [(self(value), f"{100 * value:.3g}%") for value in values]

    @property
    def _span(self) -> float:
        return self.high - self.low


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis

    def line(self, points: Sequence[Point]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)


def logarithmic(points: Sequence[Point]) -> Plot:
    def axis(values: Sequence[float], start: int, end: int) -> Axis:
        low = floor(log10(min(values)))
        return Axis(low, max(ceil(log10(max(values))), low + 1), start, end, True)

    xs, ys = zip(*points, strict=True)
    return Plot(axis(xs, LEFT, RIGHT), axis(ys, BOTTOM, TOP))


def power_line(points: Sequence[Point], constant: float, exponent: float) -> list[Point]:
    """The ends of y = constant * x^exponent over the points."""
    return [(x, constant * x**exponent) for x in (points[0][0], points[-1][0])]


def _power_of_ten(power: int) -> str:
    return f"{10 ** (power % 3)}{SUFFIXES[power // 3]}" if power >= 0 else f"{10.0**power:g}"
