"""Lays out curves and trees in pixels, for the templates to draw as SVG."""

import math
from dataclasses import dataclass
from itertools import groupby

from autograder.model.judgement import Curves, TreeNode

# The plot's corners, in a picture of 420 by 240.
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 408, 12, 204
_MAX_POINTS = 200
_HUGE = 1e150  # so that a difference of two values is still a float

_LETTER, _PADDING, _GAP, _ROW = 7.3, 16, 10, 64
_MAX_LABEL = 40


@dataclass(frozen=True)
class Plot:
    """The right curve and the student's, with the ticks of the axes as (pixel, text)."""

    expected: str  # SVG path data
    actual: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    has_gaps: bool


@dataclass(frozen=True)
class Box:
    """A tree's node. `x` is its centre, and `y` its top."""

    label: str
    edge: str
    marked: bool
    x: float
    y: float
    width: float
    children: list["Box"]


@dataclass(frozen=True)
class Drawing:
    """A tree that has been laid out, with the size of its picture."""

    root: Box
    width: int
    height: int


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: float
    end: float

    @classmethod
    def over(cls, values: list[float], start: float, end: float) -> "_Axis":
        low, high = min(values, default=0.0), max(values, default=0.0)
        if math.isclose(low, high, abs_tol=1e-12):
            margin = abs(low) / 2 + 1
            low, high = low - margin, high + margin
        return cls(low, high, start, end)

    def pixel(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= rough)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.pixel(n * step), f"{n * step:.4g}") for n in steps]


def draw_curves(curves: Curves) -> Plot:
    """Lay out the right curve and the student's on the same axes."""
    rows = zip(curves.x, curves.expected, curves.actual, strict=False)
    ordered = sorted((row for row in rows if _drawable(row[0])), key=lambda row: row[0])
    kept = ordered[:: len(ordered) // _MAX_POINTS + 1]
    values = [y for _, *pair in kept for y in pair if y is not None and _drawable(y)]
    across = _Axis.over([x for x, _, _ in kept], _LEFT, _RIGHT)
    up = _Axis.over(values, _BOTTOM, _TOP)

    def path(points: list[tuple[float, float | None]]) -> str:
        strokes = []
        for _, run in groupby(points, key=lambda point: _drawable(point[1])):
            pixels = [f"{across.pixel(x)} {up.pixel(y or 0)}" for x, y in run if _drawable(y)]
            if pixels:
                strokes.append(f"M{'L'.join(pixels)}h0")  # h0 makes a lone point a dot
        return "".join(strokes)

    return Plot(
        path([(x, y) for x, y, _ in kept]),
        path([(x, y) for x, _, y in kept]),
        across.ticks(),
        up.ticks(),
        has_gaps=not all(_drawable(y) for _, _, y in kept),
    )


def _drawable(value: float | None) -> bool:
    return value is not None and abs(value) < _HUGE


def draw_tree(tree: TreeNode) -> Drawing:
    """Lay out a tree with each node centred above its children."""
    root = _place(tree, left=_GAP / 2, top=4)
    return Drawing(root, width=math.ceil(_span(tree) + _GAP), height=_depth(tree) * _ROW - 28)


def _place(node: TreeNode, left: float, top: float) -> Box:
    span = _span(node)
    children, start = [], left + (span - sum(map(_span, node.children))) / 2
    for child in node.children:
        children.append(_place(child, start, top + _ROW))
        start += _span(child)
    label, centre = _short(node.label), round(left + span / 2, 1)
    return Box(label, _short(node.edge), node.marked, centre, top, _width(label), children)


def _span(node: TreeNode) -> float:
    own = max(_width(_short(node.label)), _width(_short(node.edge))) + _GAP
    return max(own, sum(map(_span, node.children)))


def _depth(node: TreeNode) -> int:
    return 1 + max(map(_depth, node.children), default=0)


def _width(text: str) -> int:
    return 2 * math.ceil((len(text) * _LETTER + _PADDING) / 2)


def _short(text: str) -> str:
    return text if len(text) <= _MAX_LABEL else text[: _MAX_LABEL - 1] + "…"
