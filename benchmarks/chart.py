"""Speed-ups as bars on a log scale, in SVG."""

import math
from html import escape

LEFT, DECADE, ROW = 330, 170, 24


def chart(bars: list[tuple[str, float]]) -> str:
    def x(speed_up: float) -> float:
        return round(LEFT + DECADE * math.log10(max(speed_up, 1)), 1)

    bottom = 34 + ROW * len(bars)
    parts = [f'<text x="{LEFT}" y="18" font-weight="bold">Times as fast as the peer</text>']
    for tick in (1, 3, 10, 30, 100, 300):
        parts.append(f'<path d="M{x(tick)} 28V{bottom}" stroke="#dde3ea"/>')
        parts.append(f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for index, (label, speed_up) in enumerate(bars):
        y = 44 + ROW * index
        parts.append(f'<text x="{LEFT - 8}" y="{y + 4}" text-anchor="end">{escape(label)}</text>')
        parts.append(f'<path d="M{LEFT} {y}H{x(speed_up)}" stroke="#2563a8" stroke-width="15"/>')
        parts.append(f'<text x="{x(speed_up) + 6}" y="{y + 4}">{speed_up:.3g}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 {bottom + 26}" width="800" '
        'font-family="sans-serif" font-size="13" fill="#15263a">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
