"""The geometry of the page's charts. The template draws them as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

WIDTH, HEIGHT = 360, 200
LEFT, RIGHT, TOP, BOTTOM = 42, 346, 10, 176
_MAX_POINTS = 150

Point = tuple[float, float | None]
Chart = dict[str, object]


@dataclass(frozen=True)
class Line:
    name: str
    style: str  # a CSS class
    points: Sequence[Point]


def line_chart(
    title: str,
    lines: Sequence[Line],
    last_step: int,
    resumes: Sequence[int],
    percent: bool = False,
    from_zero: bool = True,
) -> Chart | None:
    drawn = [(line, _thinned(line.points)) for line in lines]
    drawn = [(line, points) for line, points in drawn if points]
    if not drawn:
        return None
    values = [value for _, points in drawn for _, value in points]
    y_ticks = _ticks(0 if from_zero else min(values), max(values))
    x, y = _scale(0, last_step, LEFT, RIGHT), _scale(y_ticks[0], y_ticks[-1], BOTTOM, TOP)
    return {
        "title": title,
        "lines": [
            {"name": line.name, "style": line.style, "points": [(x(a), y(b)) for a, b in p]} for line, p in drawn
        ],
        "x_ticks": [
            (x(tick), _short(tick)) for tick in _ticks(0, last_step) if tick <= last_step and tick == int(tick)
        ],
        "y_ticks": [(y(tick), f"{100 * tick:g}%" if percent else _short(tick)) for tick in y_ticks],
        "resumes": sorted({round(x(step)) for step in resumes}),
    }


def bars(labels: Sequence[str], counts: Sequence[int]) -> list[dict[str, object]]:
    total, largest = max(1, sum(counts)), max(1, *counts)
    return [
        {"label": label, "share": n / total, "height": round(100 * n / largest, 1)}
        for label, n in zip(labels, counts, strict=True)
    ]


def _thinned(points: Sequence[Point]) -> list[tuple[float, float]]:
    """Long series become the means of equal stretches, which also smooths them."""
    finite = np.array([point for point in points if point[1] is not None], np.float64)
    parts = np.array_split(finite, min(len(finite), _MAX_POINTS)) if len(finite) else []
    return [(part[:, 0].mean(), part[:, 1].mean()) for part in parts]


def _ticks(low: float, high: float) -> list[float]:
    rough = (high - low or abs(high) or 1) / 5
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step)
    return [round(index * step, 10) for index in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(start + (value - low) / (high - low) * (end - start), 1)


def _short(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value / 1e3:g}k" if value >= 1e3 else f"{value:g}"
