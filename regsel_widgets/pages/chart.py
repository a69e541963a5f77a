"""A chart as plain data, worked out once for its live and its static form."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Colour = Literal["blue", "orange", "green", "red", "purple", "sky", "grey", "ink", "paper"]
Marker = Literal["circle", "square", "diamond", "cross", "triangle-up", "triangle-down"]

# Okabe and Ito's colour-blind-safe palette: each colour on a light and on a dark page.
PALETTE: dict[Colour, tuple[str, str]] = {
    "blue": ("#0072b2", "#56b4e9"),
    "orange": ("#d98a00", "#f0ad28"),
    "green": ("#009e73", "#2cc79b"),
    "red": ("#d55e00", "#ff8340"),
    "purple": ("#bf5f96", "#e094bf"),
    "sky": ("#56b4e9", "#3a88b8"),
    "grey": ("#858585", "#9e9e9e"),
    "ink": ("#212121", "#eeeeee"),
    "paper": ("#ffffff", "#111111"),
}

MOST_POINTS = 1500  # A browser needs about 0.1 ms for each point.
MOST_ROWS = 600  # in a plot whose points answer the mouse


@dataclass(frozen=True, eq=False)
class Layer:
    """Marks of one style. `key` identifies the layer from one update to the next."""

    key: str
    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    colour: Colour = "blue"
    opacity: float = 1.0
    legend: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Layer):
    """`tips` show on hover. Points with `ids` can be clicked, and report their id."""

    marker: Marker = "circle"
    size: int = 60
    filled: bool = True
    tips: Sequence[str] | None = None
    ids: Sequence[int] | NDArray[np.integer] | None = None
    drag: Literal["x", "y"] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Layer):
    """One line, or several as the rows of 2-D arrays."""

    dash: Literal["solid", "dashed", "dotted"] = "solid"
    width: float = 2.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Area(Layer):
    """One filled polygon, or several as the rows of 2-D arrays."""

    outline: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Labels(Layer):
    """Text at points, moved right and down by `offset` pixels."""

    text: Sequence[str]
    colour: Colour = "ink"
    align: Literal["start", "middle", "end"] = "start"
    offset: tuple[int, int] = (0, 0)
    size: int = 13
    bold: bool = False


@dataclass(frozen=True)
class Axis:
    """`limits` default to the layers' range, and run backwards if the first is the larger."""

    label: str = ""
    limits: tuple[float, float] | None = None
    ticks: Mapping[float, str] | None = None
    rotate: bool = False
    grid: bool = True
    visible: bool = True


@dataclass(frozen=True)
class Chart:
    """Layers are drawn in order. `aspect` fixes width over height; `note` goes underneath."""

    x: Axis
    y: Axis
    layers: Sequence[Layer]
    title: str = ""
    note: str = ""
    aspect: float | None = None

    def limits(self, side: Literal["x", "y"]) -> tuple[float, float]:
        values = [np.ravel(getattr(layer, side)) for layer in self.layers]
        first, last = getattr(self, side).limits or span(np.concatenate([[], *values]))
        return span([first]) if first == last else (float(first), float(last))

    def layer(self, key: str) -> Layer:
        return {layer.key: layer for layer in self.layers}[key]


def span(values: ArrayLike, margin: float = 0.05) -> tuple[float, float]:
    """The range of the finite values, with a margin on both sides."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    pad = margin * (high - low) or 0.1 * abs(high) or 1.0
    return float(low - pad), float(high + pad)


def rectangles(
    left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The x and y of an `Area` of bars, bands or cells."""
    x0, x1, y0, y1 = np.broadcast_arrays(*map(np.atleast_1d, (left, right, bottom, top)))
    return np.column_stack([x0, x1, x1, x0]), np.column_stack([y0, y0, y1, y1])


def thin(*columns: ArrayLike, most: int = MOST_POINTS) -> NDArray[np.intp]:
    """Positions of at most `most` rows: the extremes of each column, and an even sample."""
    arrays = [np.asarray(column) for column in columns]
    count = len(arrays[0])
    if count <= most:
        return np.arange(count)
    tail = most // (8 * len(arrays))
    orders = [np.argpartition(array, [tail, count - tail]) for array in arrays]
    extremes = [end for order in orders for end in (order[:tail], order[-tail:])]
    even = np.linspace(0, count - 1, most - tail * len(extremes)).astype(np.intp)
    return np.unique(np.concatenate([even, *extremes]))


def thinned_note(shown: int, total: int, noun: str = "rows") -> str:
    return f"Showing {shown:,} of {total:,} {noun}, the extremes included." if shown < total else ""


def whole_ticks(low: float, high: float, most: int = 16) -> dict[float, str]:
    """Ticks for an axis that counts."""
    step = next(s * 10**e for e in range(12) for s in (1, 2, 5) if high - low <= most * s * 10**e)
    return {at: f"{at:,}" for at in range(step * int(np.ceil(low / step)), int(high) + 1, step)}


def clip_text(text: str, most: int = 14) -> str:
    """Text that fits. Its end is kept, since that often tells two names apart."""
    return text if len(text) <= most else f"{text[: most - 5]}…{text[-4:]}"
