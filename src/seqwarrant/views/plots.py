"""Plots as inline SVG. A mark's `style` is a class in templates/style.css."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

LEFT, RIGHT, TOP, BOTTOM = 56, 16, 20, 42  # Margins, in pixels.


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
    marks: list[Mark] = field(default_factory=list)

    def across(self, x: float) -> float:
        return round(LEFT + self.x.share(x) * (self.width - LEFT - RIGHT), 1)

    def down(self, y: float) -> float:
        return round(TOP + (1 - self.y.share(y)) * (self.height - TOP - BOTTOM), 1)

    def _add(self, tag: str, style: str, text: str = "", **attributes: str | float) -> None:
        self.marks.append(Mark(tag, {"class": style, **attributes}, text))

    def box(
        self, x: tuple[float, float], y: tuple[float, float], style: str, tip: str = ""
    ) -> None:
        left, top = self.across(x[0]), self.down(y[1])
        width, height = round(self.across(x[1]) - left, 1), round(self.down(y[0]) - top, 1)
        self._add("rect", style, tip, x=left, y=top, width=width, height=height)

    def dot(self, x: float, y: float, style: str, tip: str = "", radius: float = 3) -> None:
        self._add("circle", style, tip, cx=self.across(x), cy=self.down(y), r=round(radius, 1))

    def stems(self, points: Sequence[tuple[float, float]], style: str) -> None:
        """A line from zero to each point."""
        path = "".join(f"M{self.across(x)} {self.down(0)}V{self.down(y)}" for x, y in points)
        self._add("path", style, d=path)

    def vertical(self, x: float, label: str) -> None:
        at = self.across(x)
        self._add("path", "rule", d=f"M{at} {TOP}V{self.down(self.y.low)}")
        self._add("text", "note middle", label, x=at, y=TOP - 6)

    def horizontal(self, y: float, label: str) -> None:
        at, right = self.down(y), self.across(self.x.high)
        self._add("path", "rule", d=f"M{LEFT} {at}H{right}")
        self._add("text", "note end", label, x=right, y=round(at - 5, 1))
