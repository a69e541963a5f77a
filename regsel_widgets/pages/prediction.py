"""Predictions as a chart, and in a sentence."""

import numpy as np
import pandas as pd

from regsel_widgets.analyses.model import Model
from regsel_widgets.design.terms import Variable
from regsel_widgets.errors import counted, listing
from regsel_widgets.formatting import number
from regsel_widgets.pages.chart import Axis, Chart, Layer, Line, Points, Style
from regsel_widgets.pages.drawing import thin, thinned_note
from regsel_widgets.pages.page import axis_label


def prediction_sentences(model: Model, table: pd.DataFrame) -> list[str]:
    outside = table["outside"][table["outside"] != ""]
    problems = table["problem"][table["problem"] != ""]
    lacking, why = len(problems), listing(problems.value_counts().index, 3)
    if len(table) == 1 and not lacking:
        row, unit = table.iloc[0], model.frame.units.get(model.frame.response.name, "")
        lead = f"Predicted {model.frame.response.name}: {number(row['prediction'])} {unit}".strip()
        ends = " to ".join(number(row[end]) for end in ("lower", "upper") if end in row)
        reach = ends and f", with a 95% prediction interval from {ends}"
        warning = f"The model saw nothing like {row['outside']} here, so this is an extrapolation."
        return [f"{lead}{reach}.", warning * len(outside)]
    causes = listing(outside.str.split(", ").explode().value_counts().index, 4)
    return [
        f"Predicted {counted(len(table) - lacking, 'row')}."
        + f" {lacking:,} more could not be predicted: {why}." * bool(lacking),
        f"Outside the training data: {counted(len(outside), 'row')} ({causes}). Trust those less."
        if len(outside)
        else "All lie within the range of the training data.",
    ]


def prediction_chart(model: Model, table: pd.DataFrame, depth: pd.Series | None = None) -> Chart:
    """Each row's prediction, along `depth` or else in the rows' order."""
    along = np.arange(len(table)) if depth is None else depth.to_numpy(float)
    known = np.flatnonzero(np.isfinite(table["prediction"].to_numpy() + along))
    shown = known[thin(table["prediction"].iloc[known], most=800)]
    x, rows = along[shown], table.iloc[shown]
    y, out = rows["prediction"].to_numpy(), (rows["outside"] != "").to_numpy()
    size = 50 if len(shown) < 100 else 12
    flag: Style = {"colour": "red", "marker": "cross", "legend": "outside the training data"}
    layers: list[Layer] = [
        Points("inside", x[~out], y[~out], size=size, legend="prediction"),
        Points("outside", x[out], y[out], size=2 * size, **flag),
    ]
    if "lower" in rows and np.isfinite(rows[["lower", "upper"]]).all(axis=None):
        # One bar for each row, as neighbours need not be related: a line that breaks after each.
        ends = np.column_stack([rows["lower"], rows["upper"], np.full(len(x), np.nan)]).ravel()
        legend = "95% prediction interval"
        layers.insert(0, Line("interval", x.repeat(3), ends, opacity=0.3, width=1.5, legend=legend))
    across = Axis("row" if depth is None else str(depth.name))
    up = Axis(f"predicted {axis_label(model.frame, Variable(model.frame.response.name))}")
    return Chart(across, up, layers, note=thinned_note(len(shown), len(known)))
