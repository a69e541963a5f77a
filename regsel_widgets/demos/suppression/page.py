"""Suppression in words, and its linked views: bars, curves over r12, and Ma's four crossplots."""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from regsel_widgets.analyses.suppression import (
    KINDS,
    Suppression,
    Suppressors,
    decimals,
    possible_range,
    solve,
)
from regsel_widgets.errors import counted
from regsel_widgets.formatting import clip_text
from regsel_widgets.pages.chart import Area, Axis, Chart, Colour, Labels, Layer, Line, Points
from regsel_widgets.pages.drawing import hidden, rectangles
from regsel_widgets.pages.page import Page

REGION_COLOURS: dict[str, Colour] = {
    "classical": "sky",
    "cooperative": "green",
    "redundancy": "orange",
    "net": "purple",
    "impossible": "grey",
}


CORRELATIONS = ("r_y1", "r_y2", "r_12")


class Preset(NamedTuple):
    correlations: tuple[float, float, float]
    names: tuple[str, str, str]
    story: str


PRESETS = {
    "classical": Preset(
        (0.6, 0.0, 0.5),
        ("skill", "test", "reading"),
        "Made up: a written test of skill also rewards reading, which the job does not need.",
    ),
    "cooperative": Preset(
        (0.520, 0.431, -0.150),
        ("PHIE", "PHIT", "Vsand"),
        "Ma's well logs: effective porosity (PHIE) from total porosity (PHIT) and sand (Vsand).",
    ),
    "redundancy": Preset(
        (0.520, 0.431, 0.150),
        ("PHIE", "PHIT", "Vsand"),
        "Ma's what-if: the logs of the cooperative case, with the sign between PHIT and Vsand "
        "reversed.",
    ),
    "net": Preset(
        (0.6416, -0.073, -0.4095),
        ("PHI", "Vsand", "Resistivity2"),
        "Ma's well logs: porosity (PHI) from the share of sand (Vsand) and a resistivity log.",
    ),
}


class SuppressionPage(Page[Suppression]):
    caption = "The weights"

    @property
    def verdict(self) -> list[str]:
        found, total = self.result, decimals(self.result.r2 - self.result.gain)
        return [
            f"{KINDS[found.kind]}. {found.explanation}",
            found.transitivity,
            f"R² is {decimals(found.r2)}; the squared correlations sum to {total}.",
        ]

    @property
    def charts(self) -> list[Chart]:
        return [weights_chart(self.result), curves_chart(self.result)]


class SuppressorsPage(Page[Suppressors]):
    caption = "The pairs, with the strongest suppression first"
    method = "The response is regressed on each pair of predictors, on the same rows."

    @property
    def verdict(self) -> list[str]:
        pairs, first = self.result.table["strength"], self.result.pair(0)
        lead = f"Of {counted(len(pairs), 'pair')}, {(pairs > 0).sum():,} show suppression."
        return [lead, f"The first is {first.names[1]} with {first.names[2]}. {first.verdict[0]}"]

    @property
    def charts(self) -> list[Chart]:
        return SuppressionPage(self.result.pair(0)).charts


def weights_chart(found: Suppression) -> Chart:
    """Each predictor's weight beside its correlation, which would be its weight alone."""
    heights = np.array([found.r_y1, found.r_y2, *found.beta])
    at = np.array([-0.21, 0.79, 0.21, 1.21])
    x, y = rectangles(at - 0.19, at + 0.19, 0, heights)
    top, bottom = max(1.0, heights.max()), min(0.0, heights.min())
    room, text = 0.16 * (top - bottom), [decimals(height) for height in heights]
    layers = [
        Area("alone", x[:2], y[:2], colour="grey", opacity=0.3, outline=1, legend="correlation"),
        Area("together", x[2:], y[2:], colour="green", legend="weight"),
        Line("zero", [-0.5, 1.5], [0, 0], colour="ink", width=1),
        Labels("values", at, np.maximum(heights, 0), text, align="middle", offset=(0, -9), size=12),
    ]
    across = Axis("", (-0.5, 1.5), dict(enumerate(map(clip_text, found.names[1:]))), grid=False)
    return Chart(across, hidden(bottom - room / 4, top + room), layers, "Weights and correlations")


def r2_chart(found: Suppression) -> Chart:
    """R² beside the sum of the squared correlations."""
    first, total = found.r_y1**2, found.r2 - found.gain
    sum_text = f"{decimals(first)} + {decimals(found.r_y2**2)} = {decimals(total)}"
    text = [f"Sum of r²: {sum_text}", f"R² together: {decimals(found.r2)}"]
    alone = rectangles([0, first], [first, total], 1.05, 1.5)
    layers = [
        Area("alone", *alone, colour="grey", opacity=0.3, outline=1),
        Area("together", *rectangles(0, found.r2, 0.05, 0.5), colour="green"),
        Labels("values", [0, 0], [1.75, 0.75], text),
    ]
    relation = "exceeds" if found.enhancement else "falls short of"
    title = f"R² {'about equals' if abs(found.gain) < 5e-4 else relation} the sum"
    label = f"share of {clip_text(found.names[0])} explained"
    across = Axis(label, (0, max(1.0, total)), {0: "0", 0.5: "0.5", 1: "1"})
    return Chart(across, hidden(0, 2), layers, title)


def curves_chart(found: Suppression) -> Chart:
    """The weights and R² over every possible r_12, with a handle at the present one."""
    low, high = possible_range(found.r_y1, found.r_y2)
    r_12 = np.linspace(low, high, 201).clip(-0.9999, 0.9999)
    curve = solve(found.r_y1, found.r_y2, r_12)
    now, total = found.r_12, found.r2 - found.gain
    reach = max(1.0, math.ceil(2 * max(map(abs, [*found.beta, total]))) / 2)
    floor, handle, ceiling = -1.25 * reach, -1.12 * reach, 1.4 * reach
    first, second = (f"weight of {clip_text(name)}" for name in found.names[1:])
    # Clipped, so that a curve leaves the picture below the regions' names.
    beta_1, beta_2 = (np.where(abs(b) <= 1.03 * reach, b, np.nan) for b in curve[:2])
    layers = [
        *_regions(found, floor, ceiling),
        Line("zero", [-1, 1], [0, 0], colour="grey", width=1),
        Line("beta 1", r_12, beta_1, colour="blue", width=2.5, legend=first),
        Line("beta 2", r_12, beta_2, colour="red", width=2.5, dash="dashed", legend=second),
        Line("r2", r_12, curve.r2, colour="ink", width=3.5, legend="R²"),
        Line("sum", [low, high], [total, total], colour="ink", dash="dotted", legend="sum of r²"),
        Line("now", [now, now], [floor, reach], colour="ink", width=1),
        Points("values", [now] * 3, [*found.beta, found.r2], colour="ink", size=40),
        Points("handle", [now], [handle], colour="ink", marker="diamond", size=260, drag="x"),
    ]
    across = Axis("r₁₂, between the predictors (drag the ◆)", (-1, 1), _ticks(1, 0.5), grid=False)
    ticks = _ticks(reach, 0.5 if reach <= 2 else math.ceil(reach / 4))
    return Chart(across, Axis("standardised weight, or R²", (floor, ceiling), ticks), layers)


def crossplots(found: Suppression) -> list[Chart]:
    """Ma's four panels, from synthetic standard scores with exactly these correlations."""
    y, first, second = found.sample().to_numpy().T
    fitted = found.beta[0] * first + found.beta[1] * second
    response, one, two = map(clip_text, found.names)
    panels = [
        (one, first, response, y, "r", found.r_y1),
        (two, second, response, y, "r", found.r_y2),
        (two, second, one, first, "r", found.r_12),
        ("prediction", fitted, response, y, "R", math.sqrt(found.r2)),
    ]
    limits, ticks, charts = (-3.8, 3.8), _ticks(2, 2), []
    for across, x, up, y, symbol, r in panels:
        rows = Points("rows", x, y, colour="green" if symbol == "R" else "blue", size=14)
        line = Line("fit", limits, np.multiply(limits, 1 if symbol == "R" else r), colour="ink")
        axes = Axis(across, limits, ticks), Axis(up, limits, ticks)
        charts.append(Chart(*axes, [rows, line], f"{symbol} = {decimals(r)}"))
    return charts


def _regions(found: Suppression, floor: float, ceiling: float) -> list[Layer]:
    """A band for each kind, named in place where there is room and otherwise in the legend."""
    edges = np.linspace(-1, 1, 801)
    middles = (edges[:-1] + edges[1:]) / 2
    low, high = possible_range(found.r_y1, found.r_y2)
    kinds = solve(found.r_y1, found.r_y2, middles).kind
    kinds = np.where((low <= middles) & (middles <= high), kinds, "impossible")
    bands: dict[str, list[tuple[float, float]]] = {kind: [] for kind in [*REGION_COLOURS, "none"]}
    start = 0
    for kind, run in groupby(kinds.tolist()):
        stop = start + len(list(run))
        bands[kind].append((edges[start], edges[stop]))
        start = stop
    layers: list[Layer] = []
    names: list[tuple[float, float, str]] = []
    for kind, colour in REGION_COLOURS.items():
        roomy = [(a + b) / 2 for a, b in bands[kind] if b - a > 0.036 * len(kind)]
        height = ceiling * (0.83 if kind in ("impossible", "redundancy") else 0.94)
        names += [(middle, height, kind) for middle in roomy]
        left, right = np.array(bands[kind] or [(0, 0)]).T
        x, y = rectangles(left, right, floor, ceiling)
        legend = kind if bands[kind] and not roomy else ""
        opacity = 0.4 if kind == "impossible" else 0.16
        layers.append(Area(kind, x, y, colour=colour, opacity=opacity, legend=legend))
    at, heights, text = zip(*names, strict=True) if names else ((), (), ())
    return [*layers, Labels("regions", at, heights, text, align="middle", size=12)]


def _ticks(reach: float, step: float) -> dict[float, str]:
    count = int(reach / step)
    return {at * step: f"{at * step:g}".replace("-", "−") for at in range(-count, count + 1)}


def slider_range(found: Suppression, name: str) -> tuple[float, float]:
    """The hundredths that one correlation can reach, widened to hold its present value."""
    low, high = possible_range(*_others(found, name))
    now = getattr(found, name)
    lowest = max(math.ceil(100 * low - 1e-10), -99)
    highest = min(math.floor(100 * high + 1e-10), 99)
    return min(lowest / 100, now), max(highest / 100, now)


def edge(found: Suppression, name: str) -> str:
    """Why a slider has stopped."""
    low, high = possible_range(*_others(found, name))
    bound = low if getattr(found, name) < (low + high) / 2 else high
    if abs(bound) > 0.9995:
        return "At the edge: at ±1, the two variables would be one and the same."
    return (
        f"At the edge: given the other two, no data can take this past "
        f"{decimals(bound)}, where R² reaches 1."
    )


def _others(found: Suppression, name: str) -> list[float]:
    return [getattr(found, other) for other in CORRELATIONS if other != name]
