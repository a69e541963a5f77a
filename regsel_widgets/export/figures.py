"""Draws any `Chart` with matplotlib, for papers, reports and saved notebooks."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

from regsel_widgets.errors import InputError
from regsel_widgets.pages.chart import PALETTE, Area, Chart, Labels, Layer, Line, Points

_MARKERS = {
    "circle": "o",
    "square": "s",
    "diamond": "d",
    "cross": "P",
    "triangle-up": "^",
    "triangle-down": "v",
}
_ALIGN = {"start": "left", "middle": "center", "end": "right"}
_POINT = 0.75  # of a pixel


class Picture(Figure):
    """A matplotlib Figure that shows in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        return png(self, dpi=100)


def figure(charts: Sequence[Chart]) -> Picture:
    """The charts, two to a row."""
    if not charts:
        raise InputError("This result has no chart. Its numbers are in its table.")
    across = min(len(charts), 2)
    rows = [charts[start : start + across] for start in range(0, len(charts), across)]
    heights = [max(max(4.2, 1.4 + 0.19 * len(c.y.ticks or ())) for c in row) for row in rows]
    picture = Picture((5.6 * across, sum(heights)), layout="constrained")
    grid = picture.add_gridspec(len(rows), across, height_ratios=heights)
    for chart, place in zip(charts, grid, strict=False):  # type: ignore[call-overload]
        _draw(picture.add_subplot(place), chart)
    for text in picture.findobj(Text):
        text.set_parse_math(False)  # A "$" in a column's name is a dollar.
    return picture


def words(lines: Sequence[str]) -> Picture:
    wrapped = [part for line in lines for part in textwrap.wrap(line, 100)]
    picture = Picture((8.5, 0.22 * len(wrapped) + 0.2))
    picture.text(0.01, 0.5, "\n".join(wrapped), va="center", linespacing=1.5, parse_math=False)
    return picture


def png(picture: Figure, dpi: int = 200) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        picture.savefig(buffer, format="png", dpi=dpi, metadata={"Software": None})
    return buffer.getvalue()


def _draw(axes: Axes, chart: Chart) -> None:
    handles = {}
    for order, layer in enumerate(chart.layers):
        if np.size(layer.y):
            handles[layer.legend] = _layer(axes, layer, 2 + order / 100)
    handles.pop("", None)
    for axis, spec in [(axes.xaxis, chart.x), (axes.yaxis, chart.y)]:
        axis.set_label_text(spec.label)
        if spec.ticks is not None:
            slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if spec.rotate else {}
            axis.set_ticks(list(spec.ticks), list(spec.ticks.values()), **slant)
        if not spec.visible:
            axis.set_ticks([])
        if spec.grid:
            axis.grid(color="0.9")
    axes.set(xlim=chart.limits("x"), ylim=chart.limits("y"), axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines["bottom"].set_visible(chart.x.visible)
    axes.spines["left"].set_visible(chart.y.visible)
    if chart.aspect:
        axes.set_box_aspect(1 / chart.aspect)
    columns = max(1, min(4, 54 // (6 + max(map(len, handles), default=0))))
    if handles:
        style: dict[str, Any] = {"frameon": False, "fontsize": 9, "borderaxespad": 0.2}
        style |= {"loc": "lower left", "bbox_to_anchor": (0, 1), "columnspacing": 1.2}
        legend = axes.legend(handles.values(), handles, ncols=columns, **style)
        for swatch in legend.legend_handles:
            if hasattr(swatch, "set_sizes"):
                swatch.set_sizes([30])  # type: ignore[union-attr]
    room = 8 + 14 * math.ceil(len(handles) / columns)
    axes.set_title(textwrap.fill(chart.title, 52), loc="left", pad=room, fontsize=11, weight="bold")


def _layer(axes: Axes, layer: Layer, order: float) -> Any:
    colour = PALETTE[layer.colour][0]
    x, y = np.broadcast_arrays(*(np.asarray(values, float) for values in (layer.x, layer.y)))
    common: dict[str, Any] = {"alpha": layer.opacity, "zorder": order}
    if isinstance(layer, Points):
        face, edge = (colour, 0) if layer.filled else ("none", 1.4)
        common |= {"marker": _MARKERS[layer.marker], "fc": face, "ec": colour, "lw": edge}
        return axes.scatter(x, y, layer.size * 0.65, **common)
    if isinstance(layer, Labels):
        offset = (layer.offset[0] * _POINT, -layer.offset[1] * _POINT)
        common |= {"size": layer.size * _POINT, "weight": "bold" if layer.bold else None}
        common |= {"ha": _ALIGN[layer.align], "va": "center", "color": colour}
        for text, across, up in zip(layer.text, np.ravel(x), np.ravel(y), strict=True):
            axes.annotate(text, (across, up), offset, textcoords="offset points", **common)
        return None
    paths = list(np.stack([np.atleast_2d(x), np.atleast_2d(y)], axis=-1))
    if isinstance(layer, Line):
        common |= {"color": colour, "lw": layer.width * _POINT, "ls": layer.dash}
        return axes.add_collection(LineCollection(paths, **common), autolim=False)
    assert isinstance(layer, Area)
    face_colour, edge = (colour, layer.opacity), layer.outline * _POINT
    shapes = PolyCollection(paths, fc=face_colour, ec=colour, lw=edge, zorder=order)
    return axes.add_collection(shapes, autolim=False)
