"""A chart as plain data, worked out once for its live and its static form."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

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

Style = dict[str, Any]  # keywords of a layer


@dataclass(frozen=True, eq=False)
class Layer:
    """Marks of one style. `key` names it between updates. An empty one has no legend."""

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


@dataclass(frozen=True, eq=False)
class Labels(Layer):
    """Text at points, moved right and down by `offset` pixels."""

    text: Sequence[str]
    _: KW_ONLY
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
