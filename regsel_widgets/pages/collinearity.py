"""Collinearity and pruning: the dependencies in words, heat maps, and bars of the VIFs."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from regsel_widgets.analyses.collinearity import HIGH_INDEX, HIGH_PROPORTION, Collinearity
from regsel_widgets.analyses.notes import dependency_notes
from regsel_widgets.analyses.pruning import Pruning
from regsel_widgets.core import Floats, Ints
from regsel_widgets.core.search.pruning import THRESHOLD
from regsel_widgets.errors import counted, listing
from regsel_widgets.formatting import clip_text, number, subset_name
from regsel_widgets.pages.chart import Area, Axis, Chart, Colour, Labels, Layer, Points, Style
from regsel_widgets.pages.descriptions import describe_selector, selector_method
from regsel_widgets.pages.drawing import bars, guide, names_down, rectangles, showing
from regsel_widgets.pages.page import Page
from regsel_widgets.pages.subsets import SubsetsPage

MOST_COLUMNS, MOST_BARS, MOST_INDICES = 20, 30, 8
MOST_NUMBERED = 17  # columns whose cells have room for a number
MOST_NARROW = 8  # columns that fit a chart of half the page's width
MOST_NAMED = 4  # dependencies of each kind in a verdict
_SHADES = 8
_NOISIER = 1.25  # A rise in the residual standard deviation that deserves a warning.

FORMULAS = (
    "VIF = 1 / (1 − R²), with R² from regressing one predictor on the others. A coefficient's "
    "standard error grows as √VIF. A factor is shown by its generalised VIF to the power 1/df.",
    "A condition index is the largest singular value over another, of the columns scaled to unit "
    "length, with the intercept and not centred. Columns that take over half of their variance "
    "from one index above 30 are nearly dependent (Belsley's rule).",
)


class CollinearityPage(Page[Collinearity]):
    caption, method = "Variance inflation", describe_selector("vif").formula

    @property
    def verdict(self) -> list[str]:
        """Sentences that name each dependency, and say what the VIFs mean."""
        design = self.result.frame.design
        if design.reduction.saturated and design.reduction.dependencies:
            return [
                f"With {counted(design.n, 'row')} for {len(design.columns) + 1} parameters, the "
                "columns cannot help depending on each other. Add rows, or name fewer predictors."
            ]
        vif, near = self.result.table["vif_per_df"].to_numpy(), []
        for members, index in self.result.near.items():
            lead = f"{listing(members)} are nearly dependent (condition index {number(index, 3)})"
            harmless = max(vif[design.names.index(name)] for name in members) <= THRESHOLD / 2
            why = ", but mainly as they lie far from zero, which does their slopes no harm"
            near.append(f"{lead}{why * bool(harmless)}.")
        return [*_few([*map(str, dependency_notes(design))]), *_few(near), *self._inflation(vif)]

    def _inflation(self, vif: Floats) -> list[str]:
        if not (finite := np.isfinite(vif)).any():
            return []
        design, near = self.result.frame.design, self.result.near
        worst, other = int(np.argmax(np.where(finite, vif, 0))), " other" * (not finite.all())
        name, value = design.names[worst], number(vif[worst], 3)
        if vif[worst] <= THRESHOLD:
            return [f"No{other} VIF is above {THRESHOLD:g}: the largest is {value}, for {name}."]
        high = design.names_in(finite & (vif > THRESHOLD))
        who = "all of these" if len(near) == 1 and high in near else listing(high)
        return [
            f"The VIF is above {THRESHOLD:g} for {who}. That of {name} is {value}, so "
            f"its coefficient is {number(math.sqrt(vif[worst]), 2)} times as uncertain as it would "
            "be among unrelated predictors."
        ]

    @property
    def printed_table(self) -> pd.DataFrame:
        table = self.result.table
        return table[["vif"]] if (table["df"] <= 1).all() else table

    @property
    def charts(self) -> list[Chart]:
        return [draw(self.result) for draw in (correlation_chart, vif_chart, proportions_chart)]


def _few(sentences: list[str]) -> list[str]:
    if len(sentences) <= MOST_NAMED + 1:
        return sentences
    return [*sentences[:MOST_NAMED], f"There are {len(sentences) - MOST_NAMED:,} more like these."]


class PruningPage(Page[Pruning]):
    caption, method = "The terms dropped", selector_method("vif")

    @property
    def verdict(self) -> list[str]:
        pruning, pruned = self.result, self.result.pruned
        lead = f"Pruning at a VIF of {pruning.threshold:g} drops"
        chosen = subset_name(pruning.best.terms)
        if pruned.survivors.all():
            return [f"{lead} nothing, and Cp chooses {chosen}."]
        largest = number(pruned.stages[-1].vif_per_df.max(initial=1), 3)
        text = (
            f"{lead} {listing(pruning.table['term'])}, which brings the largest down to {largest}. "
            f"Of the rest, Cp chooses {chosen}."
        )
        # Cp among the survivors cannot see what was dropped, so look from the full model too.
        whole, rest = pruning.frame.design.reduction, pruned.search.space.design.reduction
        if whole.rss and rest.sigma2 > _NOISIER**2 * whole.sigma2:
            text += (
                " But pruning ignores the response, and dropped something that matters: the "
                f"residual standard deviation rose from {number(whole.sigma2**0.5, 3)} to "
                f"{number(rest.sigma2**0.5, 3)}."
            )
        return [text]

    @property
    def printed_table(self) -> pd.DataFrame:
        return self.result.history.add_prefix("step ")

    @property
    def table(self) -> pd.DataFrame:
        return self.result.table

    @property
    def charts(self) -> list[Chart]:
        vifs, subsets = Collinearity.of(self.result.frame), SubsetsPage(self.result.subsets)
        return [vif_chart(vifs, self.result), subsets.plot(subsets.point())]


def correlation_chart(found: Collinearity) -> Chart:
    values = found.correlation.fillna(0).to_numpy()
    shown = _largest(np.abs(values - np.eye(len(values))).max(axis=0, initial=0), MOST_COLUMNS)
    names, values = [str(found.correlation.index[at]) for at in shown], values[np.ix_(shown, shown)]
    layers = [
        *_shades("positive", values, "blue", "positive"),
        *_shades("negative", -values, "red", "negative (−)"),
        *_numbers(values, np.where(values <= -0.1, "−", ""), names, names, "{} and {}"),
    ]
    note = showing(("the {} most correlated of {} columns", len(shown), len(found.correlation)))
    across = _names_across(names, wide=len(names) > MOST_NARROW)
    return Chart(across, names_down(names, grid=False), layers, "Correlations", note)


def proportions_chart(found: Collinearity) -> Chart:
    indices = found.condition_indices[-MOST_INDICES:]
    values = found.proportions.to_numpy()[-MOST_INDICES:]
    shown = _largest(values.sum(axis=0), MOST_COLUMNS)
    names, values = [str(found.proportions.columns[at]) for at in shown], values[:, shown]
    rows = [number(index, 3) for index in indices]
    tied = (values > HIGH_PROPORTION) & (indices > HIGH_INDEX)[:, None]
    tied &= (tied[:, shown > 0].sum(axis=1) > 1)[:, None]
    down, across = np.nonzero(tied)
    frames = rectangles(across - 0.46, across + 0.46, down - 0.44, down + 0.44)
    reading = f"Shares over {HIGH_PROPORTION:g} at one index above {HIGH_INDEX:g} mark a dependency"
    if tied.any():
        reading += ", and are framed."
    else:
        reading += ". Here they are split among several." if found.near else ". There are none."
    total = len(found.condition_indices)
    note = showing(
        ("the {} largest of {} indices", len(rows), total),
        ("the {} columns most involved", len(shown), total),
    )
    layers = [
        *_shades("share", values, "blue", "share of the coefficient's variance"),
        Area("tied", *frames, colour="ink", opacity=0, outline=2),
        *_numbers(values, np.full(values.shape, ""), rows, names, "index {}, {}"),
    ]
    axes = _names_across(names, wide=True), names_down(rows, "condition index", grid=False)
    return Chart(*axes, layers, "Variance decomposition", f"{reading} {note}".strip())


def vif_chart(found: Collinearity, pruning: Pruning | None = None) -> Chart:
    """Bars on a log scale and, with `pruning`, each survivor's VIF after it."""
    total, threshold = len(found.frame.terms), pruning.threshold if pruning else THRESHOLD
    shown = _largest(every := found.table["vif_per_df"].to_numpy(), MOST_BARS)
    vif, rows = every[shown], np.arange(len(shown))
    logs = np.log10([*vif, threshold, THRESHOLD])
    edge = 1.1 * logs[np.isfinite(logs)].max()
    ends, limit, high = np.minimum(logs[:-2], edge), min(logs[-2], edge), vif > threshold
    after = pruning.history.to_numpy()[shown, -1] if pruning and len(pruning.table) else []
    kept, down = np.flatnonzero(np.isfinite(after)), [-0.5, len(rows) - 0.5]

    bar = partial(bars, lengths=ends, half=0.33, opacity=0.7)
    values, tips = (
        [number(v, 3) for v in vif],
        [f"{number(after[at], 3)} after pruning" for at in kept],
    )
    style: Style = {"colour": "ink", "marker": "diamond", "size": 50, "legend": "after pruning"}

    powers = range(0, int(edge) + 1, 1 + int(edge) // 5)
    ticks = {float(power): f"{10**power:,}" if power < 5 else f"1e{power}" for power in powers}
    layers = [
        bar("low", rows[~high], legend=f"up to {threshold:g}"),
        bar("high", rows[high], colour="red", legend=f"above {threshold:g}"),
        guide([limit] * 2, down, key="limit"),
        Labels("values", np.maximum(ends, limit), rows, values, offset=(8, 0), size=12),
        Points("after", np.log10(np.take(after, kept)), kept, tips=tips, **style),
    ]
    names = names_down((found.frame.design.names[at] for at in shown), grid=False)
    across = Axis("VIF (log scale)", (0, 1.22 * edge), ticks)
    note = showing(("the {} largest of {}", len(shown), total))
    return Chart(across, names, layers, "Variance inflation", note)


def _largest(values: Floats, most: int) -> Ints:
    return np.sort(np.argsort(-values, kind="stable")[:most])


def _names_across(names: Sequence[str], wide: bool) -> Axis:
    ticks = {float(at): clip_text(name) for at, name in enumerate(names)}
    crowded = len(names) * (max(map(len, ticks.values()), default=0) + 1) > (72 if wide else 30)
    return Axis("", (-0.5, len(names) - 0.5), ticks, rotate=crowded, grid=False)


def _shades(key: str, values: Floats, colour: Colour, legend: str) -> list[Layer]:
    """The cells above 0, in one layer for each depth of colour."""
    depths = np.round(values * _SHADES)
    layers: list[Layer] = []
    for depth in range(1, _SHADES + 1):
        down, across = np.nonzero(depths == depth)
        cells = rectangles(across - 0.48, across + 0.48, down - 0.47, down + 0.47)
        name = legend * bool(depth == depths.max(initial=0))
        opacity = 0.6 * depth / _SHADES
        layers.append(Area(f"{key} {depth}", *cells, colour=colour, opacity=opacity, legend=name))
    return layers


def _short(value: float) -> str:
    """Two decimals with no leading zero. Only what is 1 to four decimals is written as 1."""
    value = value if abs(value) > 0.99995 else min(max(value, -0.99), 0.99)
    return f"{value:z.2f}".replace("0.", ".").replace(".00", "") or "0"


def _numbers(
    values: Floats, signs: np.ndarray, rows: Sequence[str], columns: Sequence[str], tip: str
) -> list[Layer]:
    """Each cell's value on hover, and in the cell if there is room; else only its sign."""
    down, across = (part.ravel() for part in np.indices(values.shape))
    text = signs.ravel()
    if len(columns) <= MOST_NUMBERED:
        text = np.array([_short(value) for value in values.ravel()], str)
    tips = [
        f"{tip.format(rows[row], columns[column])}: {values[row, column]:z.3f}"
        for row, column in np.ndindex(values.shape)
    ]
    held, size = text != "", 14 if len(columns) <= 6 else 11
    return [
        Points("cells", across, down, marker="square", size=220, opacity=0, tips=tips),
        Labels("text", across[held], down[held], text[held].tolist(), align="middle", size=size),
    ]
