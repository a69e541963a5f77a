"""How each estimator departs from least squares: two charts, a table and some words for a fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.model import (
    Components,
    GeneralizedRidge,
    Huber,
    Model,
    Ridge,
    SupportVectors,
)
from regsel_widgets.core import Bools, Floats
from regsel_widgets.core.estimators import ESTIMATORS
from regsel_widgets.core.estimators.robust import HUBER_TUNING
from regsel_widgets.core.procedure import Procedure
from regsel_widgets.errors import InputError, counted, listing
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
from regsel_widgets.pages.drawing import (
    LINE_COLOURS,
    MOST_ROWS,
    names_down,
    rectangles,
    showing,
    thin,
    thinned_note,
    whole_ticks,
)
from regsel_widgets.pages.page import axis_label

MOST_LINES, MOST_BARS = 60, 14
_NAMED = 2 * len(LINE_COLOURS)


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """`table` has the model's coefficients beside those of least squares.

    `stops` are the values that a slider offers for the estimator's constant, if it has one.
    """

    model: Model
    charts: tuple[Chart, Chart]
    table: pd.DataFrame
    sentences: tuple[str, ...]
    stops: Floats


def shrinkage_of(model: Model) -> Shrinkage | None:
    """None for an estimator that has no such charts, and for the intercept alone."""
    if not len(model.slopes):
        return None
    try:
        plain = Model.of(model.frame, Procedure(terms=model.terms).run(model.frame.design))
    except InputError:  # Least squares has too few rows.
        plain = None
    match model:
        case Ridge():
            charts, lead = (trace_chart(model), gcv_chart(model)), _ridge_sentence(model, plain)
        case Components():
            charts, lead = (variance_chart(model), error_chart(model)), _components_sentence(model)
        case GeneralizedRidge():
            charts = shares_chart(model), slopes_chart(model, plain)
            lead = _generalized_ridge_sentence(model)
        case SupportVectors():
            charts, lead = (tube_chart(model), slopes_chart(model, plain)), _tube_sentence(model)
        case Huber():
            charts, lead = (weight_chart(model), slopes_chart(model, plain)), _huber_sentence(model)
        case _:
            return None
    table = {ESTIMATORS[m.procedure.estimator].label: m.coef for m in (model, plain) if m}
    sentences = lead, sign_changes(model, plain)
    return Shrinkage(model, charts, pd.DataFrame(table), sentences, _stops(model, plain))


def _stops(model: Model, plain: Model | None) -> Floats:
    if isinstance(model, Ridge):
        return model.trace.index.to_numpy()
    if isinstance(model, Components):
        return model.table.index.to_numpy(float)
    # A tube's range must hold still while it is widened, so it does not come from the fit itself.
    residuals = plain.fit.residuals if plain else (y := model.fit.design.y) - y.mean()
    return np.linspace(0, 1.5 * np.quantile(np.abs(residuals), 0.95), 101)


def _standardised(model: Model) -> Floats:
    scales = model.fit.design.reduction.scales
    return model.slopes * scales[model.fit.columns] / scales[-1]


def _labels(model: Model) -> list[str]:
    return [clip_text(str(label), 18) for label in model.coef.index[1:]]


def _r_axis(model: Ridge) -> Axis:
    low, high = np.log10(model.trace.index[[0, -1]]).round().astype(int)
    powers = range(high, low - 1, -(1 + (high - low) // 6))
    ticks = {float(e): f"{10.0**e:g}" if e >= -3 else f"1e{e}" for e in powers}
    return Axis("ridge constant r (log scale)", (low, high), ticks)


def _r_marks(model: Ridge, up: tuple[float, float], listed: bool = False) -> list[Layer]:
    """A line at each rule's constant and at the one in use. One out of range sits at the edge."""

    def at(r: float) -> list[float]:
        ends = np.log10(model.trace.index[[0, -1]])
        return [float(np.clip(np.log10(r or 1e-300), ends[0] + 0.02, ends[1] - 0.02))] * 2

    marks: list[Layer] = [Line("r", at(model.r), up, colour="red", width=7, opacity=0.35)]
    rules: list[Any] = [("HKB", model.hkb, "dashed"), ("GCV", model.gcv, "dotted")]
    for place, (name, r, dash) in enumerate(rules):
        if not np.isnan(r):
            legend, top = f"{name} {number(r, 3)}" * listed, up[1:]
            marks += [
                Line(name, at(r), up, colour="ink", dash=dash, width=1.5, legend=legend),
                Labels(f"{name} name", at(r)[:1], top, [name], offset=(6, 6 + 15 * place)),
            ]
    return marks


def trace_chart(model: Ridge) -> Chart:
    x, paths, labels = np.log10(model.trace.index), model.trace.to_numpy().T, _labels(model)
    order = np.argsort(-np.abs(paths).max(axis=1), kind="stable")
    named, rest = np.sort(order[:_NAMED]), order[_NAMED:MOST_LINES]
    up = span(np.append(paths, 0))
    layers: list[Layer] = [Line("zero", x[[0, -1]], [0, 0], colour="grey", width=1)]
    if len(rest):
        layers.append(Line("rest", x, paths[rest], colour="grey", width=1, opacity=0.6))
    for place, column in enumerate(named):
        again, colour = divmod(place, len(LINE_COLOURS))
        style: Style = {"colour": LINE_COLOURS[colour], "dash": "dashed" if again else "solid"}
        layers.append(Line(f"path {place}", x, paths[column], legend=labels[column], **style))
    # Lines are also named at their left ends, wherever no other runs just above.
    gaps = (paths[:, 0] - paths[named, :1]) / (up[1] - up[0])
    spaced = named[((gaps >= 0) & (gaps < 0.055)).sum(axis=1) == 1]
    text = [labels[column] for column in spaced]
    up = up[0], up[1] + 0.08 * (up[1] - up[0])
    names = Labels("names", [x[0]] * len(text), paths[spaced, 0], text, offset=(4, -9), size=12)
    axes = _r_axis(model), Axis("standardised coefficient", up)
    note = f"The {_NAMED} largest of {len(paths):,} coefficients are named." * bool(len(rest))
    return Chart(*axes, [*layers, *_r_marks(model, up), names], "The ridge trace", note)


def gcv_chart(model: Ridge) -> Chart:
    errors = model.errors_by_r
    x, least = np.log10(errors.index), errors["gcv_rmse"].min()
    # The window holds the dip, which the climb to the right would flatten.
    first = errors["gcv_rmse"].iloc[0]
    top = max(first, least + 0.8 * (least - errors["rmse"].min()), 1.02 * least)
    up = span([errors["rmse"].min(), min(top + 0.3 * (top - least), 4 * least)], 0.12)
    rmse, gcv = np.minimum(errors.to_numpy().T, 30 * up[1])
    layers = [
        Line("rmse", x, rmse, colour="grey", dash="dashed", legend="on the fitted rows"),
        Line("gcv", x, gcv, legend="on new rows, by GCV"),
        *_r_marks(model, up, True),
    ]
    return Chart(_r_axis(model), _error_axis(model, up), layers, "The error")


def _error_axis(model: Model, limits: tuple[float, float]) -> Axis:
    return Axis(f"RMSE of {axis_label(model.frame)}", limits)


def _bars(key: str, heights: Floats, which: Bools | slice = slice(None), **style: Any) -> Area:
    at = np.arange(1, len(heights) + 1)[which]
    return Area(key, *rectangles(at - 0.38, at + 0.38, 0, heights[which]), **style)


def _count_axis(label: str, first: int, last: int) -> Axis:
    return Axis(label, (first - 0.6, last + 0.6), whole_ticks(first, last, 10), grid=False)


def shares_chart(model: GeneralizedRidge) -> Chart:
    rank = int(model.fit.axes.rank)
    plain = 100 * model.fit.axes.ridge_shares()[:rank]
    layers = [
        _bars("kept", 100 * model.kept[:rank], opacity=0.7, legend="generalised ridge"),
        Points("plain", np.arange(rank) + 1, plain, colour="ink", legend="ordinary ridge"),
    ]
    across = _count_axis("principal axis, from the longest", 1, rank)
    up = Axis("% of least squares' coefficient kept", (0, 105))
    return Chart(across, up, layers, "What each axis keeps")


def variance_chart(model: Components) -> Chart:
    table = 100 * model.table.iloc[1:]
    shares, used = table["variance"].to_numpy(), table.index <= model.components
    layers = [
        _bars("used", shares, used, opacity=0.85, legend="used"),
        _bars("left out", shares, ~used, colour="grey", opacity=0.45, legend="left out"),
        Line("sum", table.index, table["cumulative"], colour="ink", legend="cumulative"),
    ]
    across = _count_axis("principal component", 1, len(table))
    up = Axis("% of the predictors' variance", (0, 105))
    return Chart(across, up, layers, "The components' variance")


def error_chart(model: Components) -> Chart:
    table, used = model.table, model.components
    counts, held_out = table.index.to_numpy(), table["cv_rmse"].to_numpy()
    top = min(held_out.max(), max(3 * held_out.min(), held_out[used]))
    up = span([table["rmse"].min(), top], 0.08)
    tips = [f"{count} components\nheld-out RMSE {number(e)}" for count, e in enumerate(held_out)]
    rmse, held_out = np.minimum([table["rmse"], held_out], 30 * up[1])
    ring: Style = {"colour": "red", "filled": False, "size": 300, "legend": "in use"}
    layers = [
        Line("rmse", counts, rmse, colour="grey", dash="dashed", legend="on the fitted rows"),
        Line("cv", counts, held_out, legend="held out"),
        Points("counts", counts, held_out, ids=counts, tips=tips, size=45),
        Points("in use", [used], [held_out[used]], **ring),
    ]
    across = _count_axis("number of components", 0, len(table) - 1)
    return Chart(across, _error_axis(model, up), layers, "The error")


def slopes_chart(model: Model, plain: Model | None) -> Chart:
    own, before = _standardised(model), _standardised(plain or model)
    shown = np.sort(np.argsort(-np.maximum(np.abs(own), np.abs(before)))[:MOST_BARS])
    own, before, y, labels = own[shown], before[shown], np.arange(len(shown)), _labels(model)
    down, name = (len(shown) - 0.5, -0.5), ESTIMATORS[model.procedure.estimator].label
    layers: list[Layer] = [Line("zero", [0, 0], down, colour="grey", width=1)]
    if plain:
        layers += [
            Line("moves", np.column_stack([before, own]), np.column_stack([y, y]), colour="grey"),
            Points("plain", before, y, colour="ink", filled=False, legend="Least squares"),
        ]
    layers.append(Points("own", own, y, legend=name))
    across = Axis("standardised coefficient", span([0, *own, *before], 0.08))
    names = names_down((labels[column] for column in shown), most=18)
    note = showing(("the {} largest of {}", len(shown), len(labels)))
    return Chart(across, names, layers, "Beside least squares", note)


def _rows(model: Model, x: Floats, y: Floats, kinds: dict[str, Bools]) -> tuple[list[Layer], str]:
    """The rows as points of up to three kinds, and a note if they are thinned."""
    shown = np.zeros(model.n_rows, bool)
    shown[thin(x, y, most=MOST_ROWS)] = True
    size, layers = 60 if model.n_rows < 150 else 24, list[Layer]()
    styles = [("grey", "circle", False), ("blue", "circle", True), ("red", "diamond", True)]
    for (name, kind), (colour, marker, filled) in zip(kinds.items(), styles, strict=False):
        at = np.flatnonzero(kind & (shown | (kind.sum() < 100)))
        tips = [f"row {label}" for label in model.frame.index[at]]
        style: Style = {"colour": colour, "marker": marker, "filled": filled, "opacity": 0.8}
        legend = f"{name} ({kind.sum():,})"
        layers.append(Points(name, x[at], y[at], tips=tips, legend=legend, size=size, **style))
    return layers, thinned_note(sum(np.size(layer.x) for layer in layers), model.n_rows)


def _residuals(model: Model) -> tuple[Floats, str]:
    weighted = model.fit.design.weights is not None
    return model.fit.residuals * model.fit.design.root_weights, "weighted " * weighted + "residual"


def tube_chart(model: SupportVectors) -> Chart:
    reach, fitted, (residuals, label) = model.epsilon, model.fit.fitted, _residuals(model)
    sides = model.fit.sides
    kinds = {"inside": sides < 0, "support vector, outside": sides > 0, "on the edge": sides == 0}
    points, note = _rows(model, fitted, residuals, kinds)
    across = span(fitted)
    tube = [
        Area("tube", *rectangles(*across, -reach, reach), colour="orange", opacity=0.2),
        Line("edges", across, [[-reach] * 2, [reach] * 2], colour="orange", legend="±ε"),
    ]
    up = Axis(label, span([residuals.min(), residuals.max(), -reach, reach], 0.08))
    axes = Axis(f"fitted {axis_label(model.frame)}", across), up
    return Chart(*axes, [*tube, *points], "The ε-tube", note)


def weight_chart(model: Huber) -> Chart:
    (residuals, label), weights = _residuals(model), model.row_weights.to_numpy()
    kinds = {"full weight": weights == 1, "reduced": (weights < 1) & (weights >= 0.5)}
    points, note = _rows(model, residuals, weights, kinds | {"under half": weights < 0.5})
    bend = HUBER_TUNING * model.scale
    across = span([residuals.min(), residuals.max(), -2 * bend, 2 * bend])
    x = np.sort(np.append(np.linspace(*across, 200), [-bend, bend]))
    curve = Line("curve", x, bend / np.maximum(np.abs(x), bend), colour="ink", width=1)
    axes = Axis(label, across), Axis("weight", (0, 1.08))
    return Chart(*axes, [curve, *points], "Each row's weight", note)


def _ridge_sentence(model: Ridge, plain: Model | None) -> str:
    used = f"{model.df:.1f} of its {model.fit.axes.rank + 1} parameters"
    lead = f"At r = {number(model.r, 3)}, ridge uses {used}."
    alpha = model.fit.axes.alpha
    if plain is None or not alpha.any():
        return lead
    left = [f"{number(100 * (1 - fit.r2), 3)}%" for fit in (model, plain)]
    lost = 1 - np.linalg.norm(model.kept * alpha) / np.linalg.norm(alpha)
    return (
        f"{lead} The standardised coefficients are {lost:.0%} shorter than least squares', and "
        f"the share of variance left unexplained is {left[0]} against its {left[1]}."
    )


def _generalized_ridge_sentence(model: GeneralizedRidge) -> str:
    rank = int(model.fit.axes.rank)
    weak = int(np.sum(model.kept[:rank] < 0.5))
    return (
        f"Along {weak} of the {rank} principal axes the noise outweighs the signal, and less than "
        f"half of the coefficient is kept. That leaves {model.df:.1f} of {rank + 1} parameters."
    )


def _components_sentence(model: Components) -> str:
    table = model.table
    used, best = table.loc[model.components], int(table["cv_rmse"].idxmin())
    least = table["cv_rmse"].min()
    verdict = "the least" if used["cv_rmse"] <= least * (1 + 1e-9) else ""
    return (
        f"Keeping {model.components} of {counted(len(table) - 1, 'component')} keeps "
        f"{used['cumulative']:.2%} of the predictors' variance. The held-out RMSE is "
        f"{number(used['cv_rmse'])}, {verdict or f'against {number(least)} with {best}'}."
    )


def _tube_sentence(model: SupportVectors) -> str:
    support = int(model.support.sum())
    lead = f"With C = {number(model.C)} and ε = {number(model.epsilon, 3)}, "
    if not support:
        return f"{lead}every row lies inside the tube, so nothing pulls the slopes from 0."
    if support == model.n_rows:
        return (
            f"{lead}the tube is so thin that every row is a support vector. A far row pulls no "
            "harder than a near one. Widen ε to see rows drop out."
        )
    return (
        f"{lead}{support:,} of {counted(model.n_rows, 'row')} are support vectors, on the tube's "
        "edge or outside it. They alone decide the fit."
    )


def _huber_sentence(model: Huber) -> str:
    weights = model.row_weights
    if not (reduced := int((weights < 1).sum())):
        return "No residual is large enough to lose weight, so the fit is that of least squares."
    return (
        f"Huber's estimator gives less weight to {reduced:,} of {counted(model.n_rows, 'row')}; "
        f"with normal noise it would be about {round(0.179 * model.n_rows):,}. "
        f"Row {weights.idxmin()} gets the least, {number(weights.min(), 2)}."
    )


def sign_changes(model: Model, plain: Model | None) -> str:
    if plain is None:
        return "Least squares has too few rows to fit these terms at all."
    real = np.abs(_standardised(model)) > 1e-6
    flipped = model.coef.index[1:][real & (model.slopes * plain.slopes < 0)]
    return f"Least squares gives the opposite sign to {listing(flipped, 5)}." * bool(len(flipped))
