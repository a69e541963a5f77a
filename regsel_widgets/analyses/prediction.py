"""Predictions for new rows, with their intervals and a flag on those that extrapolate."""

import threading
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.failures import within_memory
from regsel_widgets.analyses.intervals import covariance_of
from regsel_widgets.analyses.model import LeastSquares, Model, Predictor
from regsel_widgets.analyses.procedures import check_values
from regsel_widgets.analyses.residuals.checks import residual_checks
from regsel_widgets.analyses.running import watching
from regsel_widgets.core import Floats, least_squares
from regsel_widgets.core.watch import Listener, Watch
from regsel_widgets.design.columns import numbers
from regsel_widgets.design.terms import TRANSFORMS, Variable
from regsel_widgets.errors import InputError

COMBINATION = "this combination of values"


@within_memory()
def predictions(
    model: Predictor,
    new_rows: Any,
    level: float = 0.95,
    *,
    mean: bool = False,
    progress: bool | Listener = True,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """For each new row: `prediction`, `lower` and `upper`, and what lies `outside` the data.

    The interval is for one new observation. It comes from the held-out error of the whole
    procedure, unless the classical one is right. The six methods have none. `outside` names the
    predictors beyond their range in the training rows, and is empty for a row within them all.
    A row that cannot be predicted is blank, and `problem` says why. Undoing a transform of the
    response gives the median or, with `mean`, the mean.

    >>> import regsel_widgets as rw
    >>> model = rw.select(rw.load_sample("cement"), "y")
    >>> rw.predictions(model, {"x1": [10, 30], "x2": [50, 50]})["outside"].tolist()
    ['', 'x1']
    """
    check_values(level=level)
    if not isinstance(model, Predictor):
        raise InputError(
            f"A {type(model).__name__} cannot predict. Give a model, such as a result's .best or "
            "one of its .models."
        )
    frame, (encoded, problems) = model.frame, model.frame.encode_each(new_rows, model.subset)
    x = encoded.to_numpy()
    table, outside = {"prediction": model.predict_columns(x)}, _outside(model, x)
    if mean and frame.response.transform:
        fitted = frame.fitted_scale(model.predict_columns(frame.design.only(model.subset).x))
        smear = TRANSFORMS[frame.response.transform].mean
        table["prediction"] = smear(
            frame.fitted_scale(table["prediction"]), frame.design.y - fitted
        )
    if isinstance(model, Model):
        with watching(progress, cancel) as watch:
            reach = _reach(model, x, _weights(model, new_rows), level, watch)
        table["lower"], table["upper"] = frame.original_units(model.fit.predict(x) + reach)
    if isinstance(model, LeastSquares):
        fit, variance = model.fit, model.fit.unit_variance(x)
        # Each value can be in range while the row is further out than any that was fitted.
        farthest = fit.unit_variance(frame.design.x[:, fit.columns]).max()
        outside[(outside == "") & (variance > farthest * (1 + 1e-9))] = COMBINATION
    words = {"outside": pd.array(outside, "str"), "problem": pd.array(problems, "str")}
    return pd.DataFrame(table | words, encoded.index)


def is_classical(model: Model) -> bool:
    """Whether the terms were named in advance, and the errors are independent and normal."""
    if not isinstance(model, LeastSquares) or model.selected:
        return False
    _, allowance = covariance_of(model.frame, model.fit)
    return not (allowance or residual_checks(model.frame, Watch())["skew"].found)


def interval_sentence(model: Model) -> str:
    """What the prediction intervals rest on."""
    text = "The interval is the classical one, for independent and normal errors."
    if not is_classical(model):
        units = model.frame.held_out_units
        text = (
            f"The interval comes from the error of the whole procedure on held-out {units.kind}s."
        )
    name = model.frame.spec.weights
    return text if name is None else f"{text} A row with no {name} gets the mean weight."


def _reach(model: Model, x: Floats, weights: Floats | float, level: float, watch: Watch) -> Floats:
    """From each prediction to the two ends of its interval, on the fitted scale."""
    from scipy.special import stdtrit

    fit, variance = model.fit, 1 / weights + np.zeros(len(x))
    # Among more predictors than rows, the chosen ones' leverage says little about the error.
    wide = model.selected and fit.design.reduction.saturated
    if isinstance(fit, least_squares.LeastSquares) and not wide:
        variance += fit.unit_variance(x)
        if is_classical(model):
            t = stdtrit(fit.residual_df, (1 + level) / 2)
            return np.outer([-t, t], fit.sigma * np.sqrt(variance))
        variance *= fit.residual_df / model.n_rows  # A held-out error includes the usual leverage.
    return np.outer(model.held_out_errors(watch).ends(level), np.sqrt(variance))


def _weights(model: Predictor, new_rows: Any) -> Floats | float:
    name, design = model.frame.spec.weights, model.frame.design
    if name is None or name not in new_rows:
        return design.total_weight / design.n
    weights = np.asarray(pd.to_numeric(pd.Series(new_rows[name]), errors="coerce"), float)
    return np.where(weights > 0, weights, np.nan)


def _outside(model: Predictor, x: Floats) -> np.ndarray:
    design, names = model.frame.design, np.full(len(x), "", object)
    columns = design.columns_of(model.subset)
    for term in model.frame.terms_in(model.subset):
        seen = [design.columns[column] for column in term.columns]
        new = x[:, np.searchsorted(columns, term.columns)]
        beyond = ((new < [c.min() for c in seen]) | (new > [c.max() for c in seen])).any(axis=1)
        names[beyond] += np.where(names[beyond] == "", str(term.name), f", {term.name}")
    return names


def typical_row(model: Predictor) -> dict[Variable, Any]:
    """For each column that the model needs: its median, or its commonest level."""
    frame = model.frame
    seen = {v: frame.data[v.name].iloc[frame.rows] for v in frame.variables_in(model.subset)}
    return {
        v: float(np.median(numbers(column))) if v.levels is None else column.value_counts().idxmax()
        for v, column in seen.items()
    }
