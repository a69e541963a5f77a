"""Draws any `Chart` with bqplot. The figure is built once; an update sends only what changed."""

from collections.abc import Callable
from html import escape
from typing import Any, Literal

import bqplot as bq
import ipywidgets as w
import numpy as np

from regsel_widgets.pages.chart import Area, Axis, Chart, Labels, Layer, Line, Points
from regsel_widgets.widgets.parts import Text, dispose, show_if, visible_parts
from regsel_widgets.widgets.theme import css_colour

_CHARACTER = 7.5  # pixels, in a tick label
_NARROWEST = 250  # pixels, in the plot area of a chart that shares a 900 px window
_MARKS = {Points: bq.Scatter, Line: bq.Lines, Area: bq.Lines, Labels: bq.Label}
_GLYPHS = {
    "circle": "●○",
    "square": "■□",
    "diamond": "◆◇",
    "cross": "✚✚",
    "triangle-up": "▲△",
    "triangle-down": "▼▽",
    "solid": "━━",
    "dashed": "╍╍",
    "dotted": "┅┅",
}
# A lone point is a closed path of no length. Its line's dashes only say that the cap is square.
_DOTS_STYLE = """<style>
.rw-chart .line[d$="Z"] { stroke-linecap: round; }
.rw-chart .line[d$="Z"][style*="dasharray: 10"] { stroke-linecap: square;
  stroke-dasharray: none !important; }
</style>"""


class ChartView(w.VBox):
    """A title, a legend, a figure and a note.

    `on_click(key, id)` hears a click on a point that has an id, and `on_drag(key, index, x, y)`
    a point being dragged. `height` is that of the plot area, in pixels.

    With `quick_points`, a layer of filled circles or squares that does not answer the mouse is one
    path. That is several times faster to draw, but overlapping points do not darken.
    """

    def __init__(
        self,
        height: int = 280,
        on_click: Callable[[str, int], object] | None = None,
        on_drag: Callable[[str, int, float, float], object] | None = None,
        quick_points: bool = False,
    ) -> None:
        self.chart: Chart | None = None
        self.marks: dict[str, bq.Mark] = {}
        self.height, self.on_click, self.on_drag = height, on_click, on_drag
        self._quick_points = quick_points
        self._scales = {side: bq.LinearScale(min=0, max=1, allow_padding=False) for side in "xy"}
        self._axes = {
            side: bq.Axis(scale=self._scales[side], side=place)
            for side, place in [("x", "bottom"), ("y", "left")]
        }
        self._tip = bq.Tooltip(fields=["name"], show_labels=False, _dom_classes=["rw-tip"])
        self._heading, self._note = w.HTML(), Text(style="quiet")
        self.figure = bq.Figure(axes=list(self._axes.values()), padding_y=0, display_toolbar=False)
        super().__init__([self._heading, self.figure, self._note], _dom_classes=["rw-chart"])
        if quick_points:
            self.children += (w.HTML(_DOTS_STYLE, _dom_classes=["rw-hidden"]),)

    def show(self, chart: Chart) -> None:
        self.chart = chart
        bottom, left = self._draw_axis(chart, "x"), self._draw_axis(chart, "y")
        # A layer that leaves is hidden, not removed: a change of marks redraws the whole figure.
        drawn = [self._draw(layer) for layer in chart.layers]
        for mark in self.marks.values():
            mark.visible = mark in drawn
        in_order = [mark for mark in self.figure.marks if mark in drawn] == drawn
        _update(self.figure.layout, height=f"{self.height + bottom + 10}px", width="auto")
        _update(
            self.figure,
            marks=self.figure.marks if in_order else _merged(drawn, self.figure.marks),
            fig_margin={"top": 10, "right": 16, "bottom": bottom, "left": left},
            min_aspect_ratio=chart.aspect or 0.01,
            max_aspect_ratio=chart.aspect or 100,
        )
        self._heading.value = _heading(chart)
        show_if(self._heading.value, self._heading)
        self._note.show(chart.note)

    def _draw_axis(self, chart: Chart, side: Literal["x", "y"]) -> int:
        """Set an axis and its scale, and give the margin that it needs."""
        axis, (low, high) = getattr(chart, side), chart.limits(side)
        # bqplot's own ticks, up to 15 of them, run into each other on a narrow chart.
        ticks = _round_values(low, high, side) if axis.ticks is None else list(axis.ticks)
        traits = _axis_traits(axis, ticks, side, margin := _margin(axis, ticks, side))
        _update(self._scales[side], min=min(low, high), max=max(low, high), reverse=low > high)
        # Labels go first: if both arrive at once, the ticks may be drawn as bare numbers.
        _update(self._axes[side], tick_labels=traits.pop("tick_labels"))
        _update(self._axes[side], **traits)
        return margin

    def click(self, key: str, index: int) -> None:
        """Act as on a click on the `index`-th point of a layer."""
        layer = self.chart.layer(key) if self.chart else None
        if self.on_click and isinstance(layer, Points) and layer.ids is not None:
            self.on_click(key, int(layer.ids[index]))

    def close(self) -> None:
        if self.comm is not None:
            dispose(self._tip)
        super().close()

    def _draw(self, layer: Layer) -> bq.Mark:
        if self._quick_points and isinstance(layer, Points) and _is_plain(layer):
            layer = _as_dots(layer)
        traits = _mark_traits(layer)
        if isinstance(layer, Points):
            traits["tooltip"] = None if layer.tips is None else self._tip
        if layer.key not in self.marks:
            mark = self.marks[layer.key] = _MARKS[type(layer)](scales=self._scales, **traits)
            if isinstance(layer, Points):
                mark.on_element_click(lambda _, e: self.click(layer.key, e["data"]["index"]))
                mark.on_drag(lambda _, event: self._dragged(layer.key, event))
                mark.observe(lambda _: self._put_back(layer.key), ["x", "y"])
        _update(self.marks[layer.key], **traits)
        return self.marks[layer.key]

    def _dragged(self, key: str, event: dict[str, Any]) -> None:
        if self.on_drag:
            self.on_drag(key, event["index"], event["point"]["x"], event["point"]["y"])

    def _put_back(self, key: str) -> None:
        """Put a dropped point where the chart has it, which need not be where the mouse left it."""
        if self.chart and self.marks[key].enable_move:
            self._draw(self.chart.layer(key))


def visible_charts(widget: w.Widget) -> list[Chart]:
    return [
        part.chart for part in visible_parts(widget) if isinstance(part, ChartView) and part.chart
    ]


def _is_plain(points: Points) -> bool:
    inert = points.tips is None and points.ids is None and points.drag is None
    return inert and points.filled and points.marker in ("circle", "square")


def _as_dots(points: Points) -> Line:
    """A line that breaks after each point, so that only its caps show: see `_DOTS_STYLE`."""
    x, y = (np.asarray(values, float) for values in (points.x, points.y))
    round_caps = points.marker == "circle"
    return Line(
        points.key,
        x.repeat(2),
        np.column_stack([y, np.full_like(y, np.nan)]).ravel(),
        colour=points.colour,
        opacity=points.opacity,
        dash="solid" if round_caps else "dashed",
        width=1 + float(np.sqrt(points.size * (4 / np.pi if round_caps else 1))),
    )


def _merged(drawn: list[bq.Mark], old: list[bq.Mark]) -> list[bq.Mark]:
    """The marks to draw, in order, with each hidden one still after the mark that it followed."""
    marks = list(drawn)
    for position, mark in enumerate(old):
        if mark not in marks:
            marks.insert(marks.index(old[position - 1]) + 1 if position else 0, mark)
    return marks


def _update(widget: w.Widget, **traits: Any) -> None:
    changed = {name: new for name, new in traits.items() if not _same(getattr(widget, name), new)}
    if changed:
        with widget.hold_sync(), widget.hold_trait_notifications():
            for name, value in changed.items():
                setattr(widget, name, value)


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray) or isinstance(new, np.ndarray):
        numeric = all(np.asarray(side).dtype.kind == "f" for side in (old, new))
        return np.array_equal(old, new, equal_nan=numeric)
    return bool(old == new)


def _mark_traits(layer: Layer) -> dict[str, Any]:
    x, y = (np.atleast_1d(np.asarray(values, float)) for values in (layer.x, layer.y))
    colours = [css_colour(layer.colour)]
    if isinstance(layer, Line | Area):
        count = len(y) if y.ndim == 2 else 1
        x, y = (values.ravel() if count <= 1 else values for values in (x, y))
        traits = {"x": x, "y": y, "colors": colours}
        if isinstance(layer, Line):
            style = {"line_style": layer.dash, "stroke_width": layer.width}
            return traits | style | {"opacities": [layer.opacity] * count}
        fill = {"fill": "inside", "fill_colors": colours * count, "close_path": True}
        fill |= {"fill_opacities": [layer.opacity] * count, "stroke_width": layer.outline}
        return traits | fill
    traits = {"x": x, "y": y, "colors": colours, "opacities": np.array([layer.opacity])}
    if isinstance(layer, Labels):
        return traits | {
            "text": np.array(layer.text, str),
            "align": layer.align,
            "x_offset": layer.offset[0],
            "y_offset": layer.offset[1],
            "default_size": layer.size,
            "font_weight": "bold" if layer.bold else "normal",
            "apply_clip": False,
        }
    assert isinstance(layer, Points)
    return traits | {
        "marker": layer.marker,
        "default_size": layer.size,
        "fill": layer.filled,
        "stroke_width": 1.0 if layer.filled else 2.0,
        "names": None if layer.tips is None else np.array(layer.tips, str),
        "display_names": False,
        "names_unique": False,
        "enable_move": layer.drag is not None,
        "apply_clip": layer.drag is None,
        "restrict_x": layer.drag == "x",
        "restrict_y": layer.drag == "y",
    }


def _margin(axis: Axis, ticks: list[float], side: str) -> int:
    """The pixels that an axis needs for its tick labels and its own label."""
    if not axis.visible:
        return 8
    numbers = ["12345", *(f"{tick:,.10g}" for tick in ticks)]  # Short ones all get the same room.
    widest = max(map(len, numbers if axis.ticks is None else axis.ticks.values()), default=0)
    across = widest * _CHARACTER * (1 if side == "y" else 0.75)
    across = across if side == "y" or axis.rotate else 12
    return round(across) + (18 if not axis.label else 40 if side == "y" else 35)


def _round_values(start: float, stop: float, side: str) -> list[float]:
    """The finest multiples of 1, 2 or 5 times a power of ten whose labels have room."""
    low, high = sorted([start, stop])
    unit = 10.0 ** np.floor(np.log10((high - low or 1) / 10))
    for step in unit * np.array([1, 2, 5, 10, 20, 50]):
        counts = np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1)
        values = [float(f"{count * step:z.12g}") for count in counts]
        widest = max((len(f"{value:,.10g}") for value in values), default=0)
        room = 8 if side == "y" else _NARROWEST / (widest * _CHARACTER + 12)
        if (high - low) / step <= room:
            break
    return values


def _axis_traits(axis: Axis, ticks: list[float], side: str, margin: int) -> dict[str, Any]:
    return {
        "label": axis.label,
        "label_offset": f"{margin - (10 if side == 'x' else 16)}px",
        "visible": axis.visible,
        "grid_lines": "solid" if axis.grid else "none",
        "tick_format": ",.10~g",
        "tick_values": np.array(ticks, float),
        # Keyed as JavaScript writes the numbers.
        "tick_labels": {
            str(float(at)).removesuffix(".0"): text for at, text in (axis.ticks or {}).items()
        },
        "tick_rotate": -45 if axis.rotate else 0,
        "tick_style": {"text-anchor": "end" if axis.rotate or side == "y" else "middle"},
    }


def _heading(chart: Chart) -> str:
    entries = {
        each.legend: _swatch(each) for each in chart.layers if each.legend and np.size(each.y)
    }
    title = f'<div class="rw-heading">{escape(chart.title)}</div>' if chart.title else ""
    return title + " ".join(
        f'<span class="rw-legend">{swatch} {escape(name)}</span>'
        for name, swatch in entries.items()
    )


def _swatch(layer: Layer) -> str:
    glyph, opacity = "█", max(layer.opacity, 0.3)
    if isinstance(layer, Points):
        glyph, opacity = _GLYPHS[layer.marker][not layer.filled], 1
    elif isinstance(layer, Line):
        glyph = _GLYPHS[layer.dash]
    return f'<span style="color:{css_colour(layer.colour)};opacity:{opacity}">{glyph}</span>'
