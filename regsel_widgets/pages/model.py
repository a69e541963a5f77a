"""A model's fit in words, and its diagnostic plots. A point's id is its row's position."""

from collections.abc import Callable
from functools import cached_property
from statistics import NormalDist

import numpy as np
import pandas as pd

from regsel_widgets.analyses import model as models
from regsel_widgets.analyses.model import LeastSquares, Model, Summary
from regsel_widgets.analyses.procedures import R_RULES
from regsel_widgets.core import Floats
from regsel_widgets.errors import InputError, Note, counted
from regsel_widgets.formatting import clip_text, number
from regsel_widgets.pages.chart import Axis, Chart, Labels, Layer, Line, Points, Style, span
from regsel_widgets.pages.descriptions import selector_method
from regsel_widgets.pages.drawing import MOST_ROWS, guide, thin, thinned_note
from regsel_widgets.pages.page import Page, axis_label, first_finding
from regsel_widgets.pages.shrinkage import shrinkage_of


class ModelPage(Page[Model]):
    caption = "Coefficients"

    @cached_property
    def _summary(self) -> Summary:
        return self.result.summary()

    @property
    def verdict(self) -> list[str]:
        return [self.result.equation, quality(self.result)]

    @property
    def printed_table(self) -> pd.DataFrame:
        return self._summary.table

    @property
    def printed_notes(self) -> tuple[Note, ...]:
        return *self._summary.notes, *first_finding(self.result)

    @property
    def notes(self) -> list[Note]:
        return list(self._summary.own_notes)

    @property
    def method(self) -> str:
        return selector_method(self.result.procedure.selector)

    @property
    def charts(self) -> list[Chart]:
        model = self.result
        charts = [observed_chart(model), residual_chart(model)]
        if isinstance(model, LeastSquares):
            return [*charts, quantile_chart(model), influence_chart(model)]
        return [*charts, *(shrinkage.charts if (shrinkage := shrinkage_of(model)) else ())]


class SummaryPage(ModelPage):
    def __init__(self, summary: Summary, model: Model | None = None) -> None:
        super().__init__(summary.model)
        self._summary = summary


def quality(model: Model) -> str:
    """The estimator, and how well it fits the rows that it was fitted to."""
    rows, lead = counted(model.n_rows, "row"), ""
    match model:
        case models.LeastSquares():
            return (
                f"R² {model.r2:z.4f}, adjusted {model.adj_r2:z.4f}, residual standard deviation "
                f"{number(model.sigma)}, on {rows}."
            )
        case models.Ridge():
            rule = f" ({R_RULES[model.rule]})" if model.rule else ""
            lead = f"Ridge with r = {number(model.r)}{rule}. "
        case models.GeneralizedRidge():
            lead = f"Generalised ridge with {model.df:.2f} effective parameters. "
        case models.Components():
            every = counted(int(model.fit.axes.rank), "principal component")
            lead = f"Regression on {model.components} of {every}. "
        case models.SupportVectors():
            constants = f"C = {number(model.C)} and ε = {number(model.epsilon, 3)}"
            lead = f"Support vector regression with {constants}. "
        case models.Huber():
            lead = f"Huber's estimator, with a scale of {number(model.scale)}. "
        case models.Lasso():
            lead = f"Lasso with a penalty of {number(model.alpha)}. "
    return f"{lead}R² {model.r2:z.4f} on {rows}."


def observed_chart(model: Model) -> Chart:
    design, fitted, label = model.frame.design, model.fit.fitted, axis_label(model.frame)
    ends = span([fitted.min(), fitted.max(), design.y.min(), design.y.max()])
    return _scatter(
        model,
        (Axis(f"fitted {label}"), fitted),
        (Axis(f"observed {label}"), design.y),
        guide(ends, ends, "perfect fit"),
        f"The model explains {model.r2:.1%} of the variance in the rows that it was fitted to.",
        left_out=lambda fitted, observed: (fitted, observed),
    )


def residual_chart(model: Model) -> Chart:
    fitted, residuals, label = model.fit.fitted, model.fit.residuals, axis_label(model.frame)
    worst = int(np.abs(residuals).argmax())
    return _scatter(
        model,
        (Axis(f"fitted {label}"), fitted),
        (Axis("residual"), residuals),
        guide(span(fitted), [0, 0]),
        f"The largest residual is {number(residuals[worst], 3)}, in row "
        f"{model.frame.index[worst]}. A curve suggests a missing term, and a funnel unequal "
        "variance.",
        worst,
        left_out=lambda fitted, observed: (fitted, observed - fitted),
    )


def quantile_chart(model: LeastSquares) -> Chart:
    from scipy.special import ndtri

    residuals = model.diagnostics["standardised"].to_numpy()
    n = len(residuals)
    expected = np.empty(n)
    expected[np.argsort(residuals)] = ndtri((np.arange(n) + 0.5) / n)
    share = 2 * NormalDist().cdf(-2)
    return _scatter(
        model,
        (Axis("normal quantile"), expected),
        (Axis("standardised residual"), residuals),
        guide(span(expected), span(expected), "normal errors"),
        f"Residuals beyond ±2: {np.sum(np.abs(residuals) > 2):,} of {n:,}, where normal errors "
        f"would give about {number(share * n, 1)}.",
        int(np.abs(residuals).argmax()),
    )


def influence_chart(model: LeastSquares) -> Chart:
    table = model.diagnostics
    leverage, residuals = table["leverage"].to_numpy(), table["standardised"].to_numpy()
    worst = int(table["cooks_distance"].argmax())
    cook = table["cooks_distance"].iloc[worst]
    h = np.linspace(0, min(1.1 * leverage.max(), 1), 80)[1:]
    curve = np.sqrt(0.5 * model.p * (1 - h) / h)
    reach = 1.2 * max(np.abs(residuals).max(), 2)
    legend = "Cook's distance 0.5" * bool(curve[-1] < reach)
    verdict = "it sways the fit" if cook > 0.5 else "under 0.5, so no one row sways the fit much"
    alone = " A row of leverage 1 decides a coefficient alone." * bool(leverage.max() > 1 - 1e-9)
    return _scatter(
        model,
        (Axis("leverage", (0, 1.1 * leverage.max())), leverage),
        (Axis("standardised residual", (-reach, reach)), residuals),
        guide([h, h], np.clip([curve, -curve], -9 * reach, 9 * reach), legend),
        f"Row {model.frame.index[worst]} has the largest Cook's distance, "
        f"{number(cook, 2)}: {verdict}.{alone}",
        worst,
    )


def added_variable_chart(model: LeastSquares, position: int) -> Chart:
    if not len(model.slopes):
        raise InputError("The intercept alone has no predictor to add. Pick a larger subset.")
    x, y = model.fit.added_variable(position)
    name, slope = clip_text(str(model.coef.index[position + 1]), 30), model.slopes[position]
    return _scatter(
        model,
        (Axis(f"{name}, given the other terms"), x),
        (Axis(f"{model.frame.response.label}, given the other terms"), y),
        guide(span(x), slope * np.array(span(x)), f"slope {number(slope)}"),
        f"What {name} adds once the other terms are in. The slope is its coefficient.",
    )


def _scatter(
    model: Model,
    across: tuple[Axis, Floats],
    up: tuple[Axis, Floats],
    line: Line,
    sentence: str,
    named: int | None = None,
    left_out: Callable[[Floats, Floats], tuple[Floats, Floats]] | None = None,
) -> Chart:
    frame, (x_axis, x), (y_axis, y) = model.frame, across, up
    shown = thin(x, y, most=MOST_ROWS)
    shown = shown if named is None else np.union1d(shown, [named])
    rows, few = frame.rows[shown], len(shown) < 150
    tips = [f"row {label}\nClick to leave it out" for label in frame.data.index[rows]]
    size, opacity = (60, 0.85) if few else (24, 0.55)
    dots = [Points("rows", x[shown], y[shown], ids=rows, tips=tips, size=size, opacity=opacity)]
    dots += _left_out(model, left_out) if left_out else []
    layers: list[Layer] = [line, *dots]
    if named is not None:
        right = x[named] > (x.min() + x.max()) / 2
        text = [clip_text(f"row {frame.index[named]}", 20)]
        side: Style = {"align": "end", "offset": (-9, 0)} if right else {"offset": (9, 0)}
        layers.append(Labels("named", x[[named]], y[[named]], text, **side))
    x_axis = Axis(x_axis.label, x_axis.limits or span(np.concatenate([d.x for d in dots]), 0.06))
    y_axis = Axis(y_axis.label, y_axis.limits or span(np.concatenate([d.y for d in dots]), 0.06))
    note = f"{sentence} {thinned_note(len(shown), model.n_rows)}".strip()
    return Chart(x_axis, y_axis, layers, note=note)


def _left_out(
    model: Model, place: Callable[[Floats, Floats], tuple[Floats, Floats]]
) -> list[Points]:
    """The rows that the user left out, where the model would put them."""
    frame = model.frame
    positions = np.array(frame.spec.drop_rows[:MOST_ROWS], int)
    if not len(positions) or frame.response.name not in frame.data.columns:
        return []
    rows = frame.data.iloc[positions]
    try:
        fitted = model.fit.predict(frame.encode(rows, model.subset).to_numpy())
        x, y = place(fitted, frame.response.values(rows[frame.response.name]))
    except InputError:
        return []  # They may be out since no model can take them, as with an infinite value.
    known = ~np.isnan(x + y)
    tips = [f"row {label}\nClick to bring it back" for label in rows.index[known]]
    style: Style = {"colour": "red", "marker": "square", "filled": False, "legend": "left out"}
    return [Points("left out", x[known], y[known], ids=positions[known], tips=tips, **style)]
