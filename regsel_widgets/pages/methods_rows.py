"""The six methods row by row: one method's predictions, and the response cut into classes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regsel_widgets.analyses.six_methods.comparison import (
    LIMITS,
    MethodComparison,
    relative_residuals,
)
from regsel_widgets.core import Floats, Ints, Name
from regsel_widgets.design.classes import Classes, round_between
from regsel_widgets.design.columns import numbers
from regsel_widgets.design.problem import Problem
from regsel_widgets.design.terms import Variable
from regsel_widgets.errors import counted
from regsel_widgets.formatting import clip_text, number
from regsel_widgets.pages.chart import (
    Area,
    Axis,
    Chart,
    Labels,
    Layer,
    Line,
    Points,
    Style,
    span,
)
from regsel_widgets.pages.drawing import MOST_POINTS, guide, rectangles, thin, thinned_note
from regsel_widgets.pages.page import axis_label

MOST_DRAWN = 500
_DEPTH = re.compile(r"(?i)(.*[ _.-])?(depth?|md|tvd(ss)?)([ _.(\[:-].*)?")


def depth_column(data: pd.DataFrame, response: Name) -> Name:
    """The first column of numbers that is named as a depth, if there is one."""
    named = (name for name in data.columns if _DEPTH.fullmatch(str(name).strip()))
    return next((n for n in named if data[n].dtype.kind in "iuf" and n != response), None)


@dataclass(frozen=True, eq=False)
class RowCharts:
    """With `held_out`, each learning row is predicted by a fit that never saw it."""

    found: MethodComparison
    name: str
    held_out: bool = True

    @cached_property
    def predicted(self) -> Floats:
        return self.found.predicted(self.name, self.held_out)

    @property
    def _response(self) -> str:
        frame = self.found.frame
        name = frame.response.name
        return f"class of {name}" if self.found.classes else axis_label(frame, Variable(name))

    def agreement(self) -> Chart:
        """Predicted against observed or, for classes, the confusion matrix."""
        if self.found.classes:
            return self._confusion()
        observed = self.found.observed
        points, note = self._points(observed, self.predicted)
        ends = span(observed)
        axes = Axis(f"observed {self._response}", ends), Axis("predicted")
        layers = [guide(ends, ends, "perfect"), *points]
        return Chart(*axes, layers, "Predicted against observed", note)

    def _confusion(self) -> Chart:
        counts = self.found.count_classes(self.predicted)
        cells, size = counts.to_numpy().ravel(), len(counts)
        down, across = np.indices(counts.shape).reshape(2, -1)
        # Each cell is filled in proportion to its count.
        half, right, used = 0.48 * np.sqrt(cells / cells.max()), down == across, cells > 0
        x, y = rectangles(across - half, across + half, down - half, down + half)
        text = [f"{count:,}" for count in cells[used]]
        layers = [
            Area("right", x[right], y[right], opacity=0.35, legend="right, on the diagonal"),
            Area("wrong", x[~right], y[~right], colour="red", opacity=0.45, legend="wrong"),
            Labels("counts", across[used], down[used], text, align="middle", size=15),
        ]
        ticks = _ticks(counts.index)
        crowded = sum(map(len, ticks.values())) > 22
        rounded = " MRA's numbers go to the nearest class." * (self.name == "MRA")
        return Chart(
            Axis("predicted", (-0.5, size - 0.5), ticks, rotate=crowded, grid=False),
            Axis("observed", (size - 0.5, -0.5), ticks, grid=False),
            layers,
            "Confusion matrix",
            f"{cells[~right].sum():,} of {cells.sum():,} rows are in the wrong class.{rounded}",
        )

    def errors(self) -> Chart:
        """R(%) by row or, where that has no meaning, the plain error."""
        found, rows = self.found, self.found.rows
        if found.graded:
            errors, label = relative_residuals(self.predicted, found.observed), "R (%)"
            levels, legend = list(LIMITS), f"Shi's limits, {LIMITS[0]} and {LIMITS[1]}"
        else:
            errors, label, levels, legend = self.predicted - found.observed, "error", [0], ""
        points, note = self._points(rows.astype(float), errors)
        ends, worst = span(rows), int(np.nanargmax(np.abs(errors)))
        heights = np.column_stack([levels, levels])
        limits = replace(guide([ends] * len(levels), heights, legend), dash="dotted", width=2)
        row = found.frame.data.index[rows[worst]]
        largest = f"The largest is {number(errors[worst], 3)}, in row {row}." * bool(errors[worst])
        axes = Axis("position in the table", ends), Axis(label)
        return Chart(*axes, [limits, *points], "The error of each row", f"{largest} {note}".strip())

    def track(self) -> Chart | None:
        """Observed and predicted values down the well, if the table has a depth."""
        found, frame = self.found, self.found.frame
        if (column := depth_column(frame.data, frame.spec.response)) is None:
            return None
        depth, observed = numbers(frame.data[column])[found.rows], found.observed
        across, predicted = Axis(self._response), self.predicted
        if found.classes:
            known = sorted(found.classes.labels)
            observed, predicted = (
                np.interp(v, known, np.arange(len(known)) + shift)
                for v, shift in [(observed, -0.1), (found.validation.nearest_class(predicted), 0.1)]
            )
            ticks = _ticks(found.classes.labels[n] for n in known)
            across = Axis(across.label, (-0.5, len(known) - 0.5), ticks, len(known) > 4)
        in_order = np.argsort(found.rows)
        steps = np.diff(depth[in_order][np.isfinite(depth[in_order])])
        layers: list[Layer]
        if len(steps) > 150 and not found.classes and abs(np.sign(steps).sum()) == len(steps):
            layers, note = self._curves(depth)
        else:
            at = _drawable(observed, depth)
            seen = Points("seen", observed[at], depth[at], colour="ink", marker="diamond", size=30)
            points, note = self._points(predicted, depth)
            layers = [replace(seen, legend="observed"), *points]
        top, bottom = span(depth, 0.02)
        down = Axis(axis_label(frame, Variable(column)), (bottom, top))
        return Chart(across, down, layers, "Log track", note)

    def _curves(self, depth: Floats) -> tuple[list[Layer], str]:
        """For one well, logged in order. Prediction rows may stand alone, so they stay points."""
        found, known = self.found, int(np.isfinite(self.predicted + depth).sum())
        at = _drawable(self.predicted, depth, MOST_POINTS)
        at = at[np.argsort(depth[at])]

        def curve(values: Floats) -> tuple[Floats, Floats]:
            """It breaks at a missing value."""
            down = np.where(np.isnan(values[at]), np.nan, depth[at])
            return np.nan_to_num(values[at], nan=float(np.nanmean(values))), down

        learnt = np.where(found.learning, self.predicted, np.nan)
        layers: list[Layer] = [
            Line("log", *curve(found.observed), colour="ink", width=1, legend="observed"),
            Line("curve", *curve(learnt), width=1.5, opacity=0.8, legend=self._legend),
            *self._points(np.where(found.learning, np.nan, self.predicted), depth)[0],
        ]
        return layers, thinned_note(len(at), known)

    @property
    def _legend(self) -> str:
        return "held out" if self.held_out else "as fitted"

    def _points(self, x: Floats, y: Floats) -> tuple[list[Points], str]:
        """The learning rows and the prediction rows, and a note on any thinning."""
        found, shown = self.found, _drawable(x, y)
        look: Style = {"opacity": 0.85} if len(found.rows) < 150 else {"opacity": 0.6, "size": 20}
        learning, other = shown[found.learning[shown]], shown[~found.learning[shown]]
        apart: Style = {"colour": "orange", "marker": "square", "legend": "prediction rows"}
        kinds = [("learning", learning, {"legend": self._legend}), ("prediction", other, apart)]
        layers = [
            Points(key, x[at], y[at], tips=self._tips(at), **look | own)
            for key, at, own in kinds
            if len(at)
        ]
        return layers, thinned_note(len(shown), int(np.isfinite(x + y).sum()))

    def _tips(self, at: Ints) -> list[str]:
        found = self.found

        def texts(values: Floats, labelled: object) -> list[str]:
            if labelled and found.classes:
                return [str(found.classes.labels.get(value, "–")) for value in values]
            return [number(value) for value in values]

        observed = texts(found.observed[at], True)
        predicted = texts(self.predicted[at], found.models[self.name].classes)
        rows = zip(found.frame.data.index[found.rows[at]], observed, predicted, strict=True)
        return [f"row {row}\nobserved {y}\npredicted {guess}" for row, y, guess in rows]


def _ticks(labels: Iterable[object]) -> dict[float, str]:
    return {at: clip_text(str(label)) for at, label in enumerate(labels)}


def _drawable(x: Floats, y: Floats, most: int = MOST_DRAWN) -> Ints:
    known = np.flatnonzero(np.isfinite(x + y))
    return known[thin(x[known], y[known], most=most)]


@dataclass(frozen=True, eq=False)
class BoundsHistogram:
    """Of the learning rows. A response that spans orders of magnitude gets a logarithmic axis."""

    problem: Problem

    @cached_property
    def _logarithmic(self) -> bool:
        values = self.problem.values
        low, middle, high = values.min(), np.median(values), values.max()
        return bool(low > 0 and high > 50 * low and high - middle > 3 * (middle - low))

    @cached_property
    def _bars(self) -> tuple[np.ndarray, Floats]:
        values = self.problem.values
        return np.histogram(self._places(values), int(np.clip(3 * np.sqrt(len(values)), 10, 50)))

    def _places(self, values: ArrayLike) -> Floats:
        inside = np.clip(values, self.problem.values.min(), self.problem.values.max())
        return np.log10(inside) if self._logarithmic else np.asarray(inside, float)

    def bound_at(self, place: float) -> float:
        """A round bound close to a place on the axis, with rows on both sides of it."""
        low, high = self._bars[1][[0, -1]]
        reach = (high - low) / 200
        ends = np.clip(place, low + 2 * reach, high - 2 * reach) + np.array([-reach, reach])
        return round_between(*(10**ends if self._logarithmic else ends))

    def chart(self, bounds: Sequence[float]) -> Chart:
        """The handles are the layer "bounds", in the order given."""
        (counts, edges), classes, frame = self._bars, Classes.between(bounds), self.problem.frame
        at, top = self._places(bounds), 1.45 * counts.max()
        numbers = classes.numbers(self.problem.values).astype(int)
        sizes = np.bincount(numbers, minlength=len(classes.labels) + 1)[1:]
        fences = np.array([edges[-1], *self._places(classes.bounds)[::-1], edges[0]])
        bars = rectangles(edges[:-1], edges[1:], 0, counts)
        lines = np.column_stack([at, at]), np.tile([0, top], (len(at), 1))
        middles, handles = (fences[1:] + fences[:-1]) / 2, np.full(len(at), 0.75 * top)
        values, tallies = [f"{b:,.10g}" for b in bounds], [f"{size:,}" for size in sizes]
        heights = [0.93 * top] * len(sizes)
        layers = [
            Area("bars", *bars, opacity=0.5, outline=1),
            Line("lines", *lines, colour="red"),
            Labels("counts", middles, heights, tallies, align="middle", size=15, bold=True),
            Labels("values", at, handles, values, colour="red", offset=(13, 0)),
            Points("bounds", at, handles, colour="red", marker="diamond", size=240, drag="x"),
        ]
        described = (
            f"Class {number}, {label}: {counted(int(size), 'row')}."
            for (number, label), size in zip(classes.labels.items(), sizes, strict=True)
        )
        label = axis_label(frame, Variable(frame.response.name))
        across = Axis(label + ", logarithmic" * self._logarithmic, span(edges, 0.03), self._ticks())
        title = "Drag the diamonds to move the bounds"
        return Chart(across, Axis("rows", (0, top)), layers, title, " ".join(described))

    def _ticks(self) -> dict[float, str] | None:
        if not self._logarithmic:
            return None
        low, high = self._bars[1][[0, -1]]
        powers = range(int(np.floor(low)), int(high) + 1, 1 + int(high - low) // 10)
        values = [step * 10.0**power for power in powers for step in (1, 3)[: 1 + (high - low < 4)]]
        places = np.log10(values).round(6).tolist()
        return {at: f"{v:,g}" for at, v in zip(places, values, strict=True) if low <= at <= high}
