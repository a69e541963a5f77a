"""One synthetic sample among many: its predictors, its coefficients and its chosen subset."""

from collections import Counter
from itertools import compress

import numpy as np

from regsel_widgets.core.procedure import all_selectors
from regsel_widgets.demos.collinearity.simulation import DRAWS, NAMES, TRUTH, Samples
from regsel_widgets.formatting import number, subset_name
from regsel_widgets.pages.chart import Area, Axis, Chart, Labels, Line, Points, Style
from regsel_widgets.pages.drawing import rectangles

_REACH = (-3.0, 4.0)  # A fixed scale, so that the spread is seen to grow.
_MOST_SUBSETS = 6
_THIS: Style = {"colour": "red", "marker": "diamond"}
_TRUE = subset_name(compress(NAMES, TRUTH))


def predictors_chart(samples: Samples, draw: int) -> Chart:
    x1, x2 = samples.values[draw, :2]
    rows = Points("rows", x1, x2, size=28, opacity=0.8, legend="a row of this sample")
    return Chart(Axis("x1", (-3.5, 3.5)), Axis("x2", (-3.5, 3.5)), [rows], title="The predictors")


def coefficients_chart(samples: Samples, draw: int) -> Chart:
    places, slopes = np.arange(len(NAMES)), np.clip(samples.slopes, *_REACH)
    across = places + np.linspace(-0.22, 0.22, DRAWS)[:, None]
    ends, heights = places[:, None] + [-0.38, 0.38], TRUTH[:, None].repeat(2, axis=1)
    layers = [
        Points(
            "others", across.ravel(), slopes.ravel(), colour="grey", size=8, legend="other samples"
        ),
        Line("truth", ends, heights, colour="ink", width=2.5, legend="truth"),
        Points("this", places, slopes[draw], size=130, legend="this one", **_THIS),
    ]
    beyond = int(np.sum(slopes != samples.slopes))
    return Chart(
        Axis("", (-0.5, len(NAMES) - 0.5), dict(enumerate(NAMES)), grid=False),
        Axis("coefficient", (_REACH[0] - 0.2, _REACH[1] + 0.2)),
        layers,
        title="The full model's coefficients",
        note=f"Off the scale, and drawn at its edge: {beyond}." * bool(beyond),
    )


def choices_chart(samples: Samples, draw: int) -> Chart:
    choices = [subset_name(compress(NAMES, subset)) for subset in samples.subsets]
    counts, this = Counter(choices), choices[draw]
    wanted = dict.fromkeys([_TRUE, this, *(name for name, _ in counts.most_common())])
    names = sorted([*wanted][:_MOST_SUBSETS], key=lambda n: (n != _TRUE, -counts[n], n))
    shares, rows = np.array([100 * counts[name] / DRAWS for name in names]), np.arange(len(names))
    x, y = rectangles(0, shares, rows - 0.33, rows + 0.33)
    at = names.index(this)
    layers = [
        Area("true", x[:1], y[:1], colour="green", opacity=0.8, legend="the truth"),
        Area("wrong", x[1:], y[1:], colour="grey", opacity=0.6),
        Labels("shares", shares, rows, [f"{share:.0f}" for share in shares], offset=(6, 0)),
        Points("this", [-6], [at], size=110, legend="this sample", **_THIS),
    ]
    # Every label is padded alike, so that the axis holds still from draw to draw.
    ticks = {
        float(row): name.replace("intercept only", "none").replace(",", "").rjust(11)
        for row, name in enumerate(names)
    }
    return Chart(
        Axis("% of samples", (-12, 112), {0: "0", 50: "50", 100: "100"}),
        Axis("", (_MOST_SUBSETS - 0.5, -0.5), ticks, grid=False),
        layers,
        title=f"What {all_selectors()[samples.selector].label} chooses",
    )


def demo_sentences(samples: Samples, draw: int) -> list[str]:
    label, chosen = all_selectors()[samples.selector].label, samples.subsets[draw]
    name, (first, second) = subset_name(compress(NAMES, chosen)), samples.slopes[draw, :2]
    low, high = np.quantile(samples.slopes[:, 0], [0.05, 0.95])
    return [
        f"In this sample the coefficients of x1 and x2 are {first:z.2f} and {second:z.2f}, and "
        f"{label} chooses {name}: {'right' if name == _TRUE else 'wrong'}.",
        f"At a VIF of {number(samples.vif, 2)}, that of x1 runs from {low:z.1f} to {high:z.1f} in "
        f"nine samples of ten, and {label} finds the truth in {samples.recovery:.0%}. The full "
        f"model's error on new rows is {samples.prediction_error:.2f}, which the correlation "
        "hardly moves.",
    ]
