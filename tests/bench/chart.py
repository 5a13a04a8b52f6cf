#!/usr/bin/env python3
"""Draws the table that compare.py printed, read from standard input, as an SVG on standard output."""

from __future__ import annotations

import sys
from html import escape

WIDTH, LABELS, ROW, TOP = 860, 330, 22, 54
LARGEST = 1.5  # a longer bar is cut, and its number says the rest
SERIES = (("b2cu", "#1f6fb2"), ("PyTorch: cuBLAS, cuDNN or unfused operations", "#b9bec4"))


def read_rows() -> list[tuple[str, float, float]]:
    """Each row's name, and the speed of b2cu and of the library over Triton's."""
    rows = []
    for line in sys.stdin:
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if len(cells) == 6 and "/" in cells[0] and cells[3]:
            library, triton = (float(cell.split()[0]) for cell in cells[1:3])
            rows.append((cells[0], float(cells[4]), library / triton))
    return rows


def across(speed: float) -> float:
    return LABELS + min(speed, LARGEST) / LARGEST * (WIDTH - LABELS - 60)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(y: float, height: int, speed: float, colour: str) -> str:
    return f'<rect x="{LABELS}" y="{y}" width="{across(speed) - LABELS:.1f}" height="{height}" fill="{colour}"/>'


def main() -> int:
    rows = read_rows()
    if not rows:
        print("chart.py: standard input has no row with a figure for b2cu", file=sys.stderr)
        return 1
    bottom = TOP + ROW * len(rows)
    parts = [f'<rect width="{WIDTH}" height="{bottom + 12}" fill="white"/>', text(10, 20, "Speed over Triton's")]
    for number, (name, colour) in enumerate(SERIES):
        left = LABELS + 70 * number
        parts += [f'<rect x="{left}" y="10" width="12" height="12" fill="{colour}"/>', text(left + 16, 20, name)]
    for number, (name, ours, library) in enumerate(rows):
        y = TOP + ROW * number
        parts += [text(LABELS - 8, y + 12, name, "end"), bar(y, 11, ours, SERIES[0][1])]
        parts += [bar(y + 11, 5, library, SERIES[1][1]), text(WIDTH - 10, y + 11, f"{ours:.2f}×", "end")]
    parts += [text(across(tick), TOP - 10, f"{tick:g}×", "middle") for tick in (0.5, 1, LARGEST)]
    parts.append(f'<path d="M{across(1):.1f} {TOP - 5}V{bottom}" stroke="black"/>')
    size = f'width="{WIDTH}" height="{bottom + 12}" font-family="sans-serif" font-size="12"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>", sep="\n")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
