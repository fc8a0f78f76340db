"""Plots as inline SVG. A mark's `style` is a class in templates/marks.css."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

LEFT, RIGHT, TOP, BOTTOM = 56, 16, 20, 42  # Margins, in pixels.
WIDE = 960  # Two plots' width.


def _short(value: float) -> str:
    if abs(value) >= 1e6:
        return f"{value / 1e6:.10g}M"
    return f"{value / 1e3:.10g}k" if abs(value) >= 1e4 else f"{value:,.10g}"


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def linear(cls, label: str, low: float, high: float, *, whole: bool = False) -> Self:
        """Widened to round numbers, which are whole ones if asked."""
        high = high if high > low else low + 1
        rough = max((high - low) / 5, whole)
        power = math.floor(math.log10(rough))
        step = next(s for times in (1, 2, 5, 10) if (s := times * 10.0**power) >= rough * 0.999)
        steps = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
        ticks = {i * step: _short(i * step) for i in steps}
        return cls(label, min(ticks), max(ticks), ticks)

    @classmethod
    def counts(cls, label: str, most: int) -> Self:
        """For values that are log10 of a count. It starts below one, so that a lone item shows."""
        powers = range(math.ceil(math.log10(max(most, 2))) + 1)
        ticks = {float(p): _short(10**p) for p in powers}
        return cls(label, -0.3, powers[-1], ticks)

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


class Mark(NamedTuple):
    tag: str
    attributes: dict[str, str | float]
    text: str = ""  # What a `text` says, and any other mark's tooltip.


@dataclass
class Plot:
    """Marks are given in the axes' units, and drawn in order."""

    title: str  # For a reader who cannot see it.
    x: Axis
    y: Axis
    width: int = 480
    height: int = 270
    right: int = RIGHT
    lanes: int = 0  # Pixels between the marks and the x axis.
    marks: list[Mark] = field(default_factory=list)

    @property
    def wide(self) -> bool:
        return self.width == WIDE

    @property
    def floor(self) -> int:
        """Where the x axis lies."""
        return self.height - BOTTOM

    def deepen(self, pixels: int) -> None:
        """Make room for lanes. No mark moves."""
        self.height += pixels
        self.lanes += pixels

    def across(self, x: float) -> float:
        return round(LEFT + self.x.share(x) * (self.width - LEFT - self.right), 1)

    def down(self, y: float) -> float:
        return round(TOP + (1 - self.y.share(y)) * (self.floor - self.lanes - TOP), 1)

    def add(self, tag: str, style: str, text: str = "", /, **attributes: str | float) -> None:
        self.marks.append(Mark(tag, {"class": style, **attributes}, text))

    def box(
        self, x: tuple[float, float], y: tuple[float, float], style: str, tip: str = ""
    ) -> None:
        left, top = self.across(x[0]), self.down(y[1])
        width, height = round(self.across(x[1]) - left, 1), round(self.down(y[0]) - top, 1)
        self.add("rect", style, tip, x=left, y=top, width=width, height=height)

    def dot(self, x: float, y: float, style: str, tip: str = "", radius: float = 3) -> None:
        self.add("circle", style, tip, cx=self.across(x), cy=self.down(y), r=round(radius, 1))

    def cloud(self, cells: Sequence[tuple[float, float, bool, int]]) -> None:
        """A dot for each x, y, whether it is strong, and how many it stands for."""
        radius = 3.5 if len(cells) < 200 else 1.6
        for x, y, hot, count in cells:
            style = "dot hot" if hot else "dot"
            self.dot(x, y, style, f"{count:,}", radius + math.log10(count) * 0.7)

    def line(self, points: Sequence[tuple[float, float]], style: str) -> None:
        """It breaks at each NaN."""
        path, move = "", "M"
        for x, y in points:
            path += "" if math.isnan(y) else f"{move}{self.across(x)} {self.down(y)}"
            move = "M" if math.isnan(y) else "L"
        self.add("path", style, d=path)

    def key(self, labels: Mapping[str, str]) -> None:
        """By style: dots in a right margin that has room, else strokes along the top."""
        edge = self.across(self.x.high)
        for n, (style, label) in enumerate(labels.items()):
            if self.right > RIGHT:
                x, y = edge + 40, TOP + 12 + 20 * n
                self.add("circle", style, cx=x - 11, cy=y - 4, r=5)
            else:
                x, y = edge - 74 * (len(labels) - n) + 22, TOP - 6
                self.add("path", style, d=f"M{x - 8} {y + 1}v-10")
            self.add("text", "", label, x=x, y=y)

    def stems(self, points: Sequence[tuple[float, float]], style: str) -> None:
        """A line from zero to each point."""
        path = "".join(f"M{self.across(x)} {self.down(0)}V{self.down(y)}" for x, y in points)
        self.add("path", style, d=path)

    def vertical(self, x: float, label: str) -> None:
        at = self.across(x)
        self.add("path", "rule", d=f"M{at} {TOP}V{self.down(self.y.low)}")
        self.add("text", "note middle", label, x=at, y=TOP - 6)

    def horizontal(self, y: float, label: str) -> None:
        at, right = self.down(y), self.across(self.x.high)
        self.add("path", "rule", d=f"M{LEFT} {at}H{right}")
        self.add("text", "note end", label, x=right, y=round(at - 5, 1))
