"""Held-out error, stability, the noise check and Desai's table, in words and charts."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.validation.apparent import ApparentMape
from regsel_widgets.analyses.validation.comparison import STANDARD_ERRORS, Comparison
from regsel_widgets.analyses.validation.noise import NoiseCheck
from regsel_widgets.analyses.validation.selectors import MEAN, label_of
from regsel_widgets.analyses.validation.stability import Stability
from regsel_widgets.core import Bools, Floats
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import counted, listing
from regsel_widgets.formatting import clip_text, number, subset_name
from regsel_widgets.pages.chart import (
    Area,
    Axis,
    Chart,
    Colour,
    Labels,
    Layer,
    Line,
    Points,
    Style,
    span,
)
from regsel_widgets.pages.drawing import LINE_COLOURS, bars, names_down, rectangles, showing
from regsel_widgets.pages.page import Page, axis_label

STEADY = 0.9  # A term that is chosen this often, or left out this often, is settled.
MOST_MODELS = 8
_HEADINGS = {"p": "p", "rmse": "RMSE", "r2": "R²", "original_rmse": "original RMSE"}
_HEADINGS |= {"mape": "MAPE %", "terms": "terms"}
MOST_TERMS = 30  # on a chart of inclusion
_NAMED = 10  # lines on the inclusion plot
_SHARES = {share / 100: f"{share}%" for share in range(0, 101, 25)}


class ComparisonPage(Page[Comparison]):
    caption = "Held-out error, and each selector's choice on all the rows"

    @property
    def verdict(self) -> list[str]:
        found, table = self.result, self.result.table
        name, close = found.recommended, table.index[~found.clearly_worse]
        row = table.loc[name]
        first = (
            f"Recommended: {label_of(name)} ({subset_name(row['terms'])}). It had an RMSE of "
            f"{number(row['rmse'], 3)} and an R² of {row['r2']:.3f} on {found.units.kind}s held "
            f"out, against {number(row['apparent_rmse'], 3)} and {row['apparent_r2']:.3f} in "
            "training."
        )
        if (response := found.frame.response).transform:
            original = f"in its own units, the RMSE was {number(row['original_rmse'], 3)}"
            first += f" Those are for {response.label}; {original}."
        if MEAN in close:
            first = (
                "No selector predicts clearly better than the plain mean, whose held-out RMSE is "
                f"{number(table['rmse'][MEAN], 3)}."
            )
        if len(close) == 1:
            return [first, "Every other selector is clearly worse."]
        tied = listing(map(label_of, close))
        if len(close) > 4:
            tied = f"{len(close)} of the {len(table)} selectors"
        if len(close) == len(table):
            tied = "any of them"
        return [first, f"These data cannot tell {tied} apart, so the smallest model is preferred."]

    @property
    def _splits(self) -> str:
        return (
            f"Every selector was run afresh in {counted(self.result.n_resamples, 'split')} of "
            f"{self.result.folds.n_folds}-fold cross-validation."
        )

    @property
    def method(self) -> str:
        return (
            f"{self._splits} Each split holds out some rows, repeats the scaling, tuning, "
            "selection and fit on the rest, and predicts them. RMSE = √mean (y − ŷ)², MAPE = 100 × "
            "mean |y − ŷ| / y and R² = 1 − RMSE² / variance of y, all pooled over the rows. The "
            "recommendation is the smallest model whose squared error is within two standard "
            "errors of the least."
        )

    @property
    def printed_lead(self) -> list[str]:
        return [*self.verdict, f"{self._splits} Apparent figures are training error."]

    @property
    def printed_table(self) -> pd.DataFrame:
        hidden = ["terms", "apparent_rmse", "failures"]
        table = self.result.table.drop(columns=hidden).dropna(axis=1, how="all")
        return table.assign(terms=self.result.table["terms"])

    @property
    def table(self) -> pd.DataFrame:
        table = self.printed_table.filter(_HEADINGS).rename(columns=_HEADINGS)
        return _by_selector(self.result.frame, table, "RMSE")

    @property
    def charts(self) -> list[Chart]:
        return [error_chart(self.result)]


class StabilityPage(Page[Stability]):
    caption = "The models chosen most often"
    method = (
        "The selector is run again on each subsample. The second chart takes, in each subsample, "
        "the subset with the least n log RSS + penalty × p, after adding a new column of random "
        "numbers. AIC's penalty is 2, and BIC's is log n."
    )

    @property
    def verdict(self) -> list[str]:
        found, shares = self.result, self.result.inclusion
        first = (
            f"{found.label} chooses {subset_name(found.model.terms)} on all the rows, and the same "
            f"in {found.share:.0%} of {counted(found.n_resamples, 'subsample')}, which gave "
            f"{counted(len(found.table), 'model')} in all."
        )
        kinds = {
            "Nearly always in": listing(shares.index[shares >= STEADY]),
            "In or out by chance": listing(shares.index[(shares < STEADY) & (shares > 1 - STEADY)]),
        }
        second = " ".join(f"{kind}: {terms}." for kind, terms in kinds.items() if terms)
        return [first, second or "No term is chosen more than rarely."]

    @property
    def printed_table(self) -> pd.DataFrame:
        return self.result.inclusion.to_frame()

    @property
    def table(self) -> pd.DataFrame:
        table = self.result.table.head(MOST_MODELS)
        return table.assign(share=table["share"].map("{:.1%}".format))[["share", "p", "terms"]]

    @property
    def charts(self) -> list[Chart]:
        found = self.result
        return [inclusion_chart(found), *([penalty_chart(found)] if found.path else [])]


class NoisePage(Page[NoiseCheck]):
    caption = "Training R² of the chosen model"
    method = (
        "Shuffling the response cuts every link to the predictors, so what the selector then finds "
        "is luck. p = (1 + shuffles that did as well) / (1 + shuffles)."
    )

    @property
    def verdict(self) -> list[str]:
        found, (real, median, high, _) = self.result, self.result.table["r2"]
        meaning = "more than" if found.p_value <= 0.05 else "no more than"
        return [
            f"{found.label} reaches an R² of {real:.3f}. On a shuffled response its median is "
            f"{median:.3f}, and one time in twenty it reaches {high:.3f}.",
            f"{found.matches:,} of {counted(found.n_resamples, 'shuffle')} did as well "
            f"(p = {number(found.p_value, 2)}), so the fit is {meaning} luck would explain.",
        ]

    @property
    def table(self) -> pd.DataFrame:
        return self.result.table.rename(columns=_HEADINGS).reset_index()

    @property
    def charts(self) -> list[Chart]:
        return [noise_chart(self.result)]


class ApparentMapePage(Page[ApparentMape]):
    caption = "Apparent MAPE (%), by the number of rows in a sample"
    method = (
        "Each selector's model is fitted once, to all the rows, and scored on samples drawn from "
        "those same rows with replacement. MAPE = 100 × mean |y − ŷ| / y."
    )

    @property
    def verdict(self) -> list[str]:
        mape = self.result.table[self.result.sizes[-1]]
        return [
            f"Training error: the apparent MAPE (%) over {self.result.samples.shape[2]:,} "
            "bootstrap samples of each size, drawn from the rows that each model was fitted to.",
            f"{label_of(mape.idxmin())} looks best, at {number(mape.min(), 3)}%. This favours "
            "large models, so choose on held-out error.",
        ]

    @property
    def table(self) -> pd.DataFrame:
        return _by_selector(self.result.frame, self.result.table, self.result.sizes[-1])

    @property
    def charts(self) -> list[Chart]:
        return [apparent_chart(self.result)]


def _by_selector(frame: ModelFrame, table: pd.DataFrame, merit: Any) -> pd.DataFrame:
    terms = ["every predictor" if own == frame.design.names else own for own in table["terms"]]
    ranked = table.assign(terms=terms).sort_values(merit, kind="stable")
    return ranked.rename(index=label_of).reset_index()


def error_chart(result: Comparison) -> Chart:
    """Each selector's training and held-out RMSE, the least at the top."""
    errors, frame = result.errors, result.frame
    reach = np.sqrt(np.maximum(errors.means - errors.margins(STANDARD_ERRORS), 0))
    table = result.table.assign(reach=reach).sort_values("rmse", kind="stable")
    rmse, apparent = table["rmse"].to_numpy(), table["apparent_rmse"].to_numpy()
    y, worse = np.arange(len(table)), table["clearly_worse"].to_numpy()
    # A selector that is far behind sits at the edge, so that the contenders can be told apart.
    near = rmse <= max(2 * rmse[0], rmse[~worse].max())
    limits = span([*rmse[near], *apparent[near], *table["reach"][near]], 0.06)
    edge = limits[1] + 0.12 * (limits[1] - limits[0]) * (not near.all())
    chosen = (table.index == result.recommended) & near
    tips = [
        f"{label_of(row.Index)}: {subset_name(row.terms)}\n"
        f"held out {number(row.rmse)}, training {number(row.apparent_rmse)}"
        for row in table.itertuples()
    ]
    far = [f"{number(value, 3)} →" for value in rmse[~near]]

    def dots(key: str, x: Floats, rows: Bools, **style: Any) -> Points:
        return Points(key, x[rows], y[rows], tips=[*compress(tips, rows)], legend=key, **style)

    layers = [
        Line("least", [rmse[0]] * 2, [-1, len(y)], colour="ink", dash="dashed", width=1),
        Line("reach", np.c_[table["reach"], rmse][near], np.c_[y, y][near], colour="grey"),
        dots("training", apparent, near, colour="orange", filled=False, size=45),
        dots("held out", rmse, near & ~worse & ~chosen, size=80),
        dots("clearly worse", rmse, near & worse, colour="red", marker="square"),
        dots("recommended", rmse, chosen, colour="green", marker="diamond", size=150),
        Labels("far", np.full(len(far), edge), y[~near], far, colour="red", align="end"),
    ]
    return Chart(
        Axis(f"RMSE of {axis_label(frame)}", (limits[0], edge)),
        names_down(map(label_of, table.index), most=20),
        layers,
        "Error in training, and on rows held out",
        "A grey bar is two standard errors of the gap to the best. A selector is clearly worse "
        "if its bar, and every bar below it, falls short of the dashed line.",
    )


def inclusion_chart(result: Stability) -> Chart:
    shares = result.inclusion.to_numpy()
    order = np.argsort(-shares, kind="stable")[:MOST_TERMS]
    y, inside = np.arange(len(order)), result.model.subset[order]
    ends = shares[order]

    layers = [
        bars("chosen", y[inside], ends, 0.36, legend="chosen on all the rows"),
        bars("not chosen", y[~inside], ends, 0.16, colour="grey", legend="not chosen"),
        Labels("shares", ends, y, [f"{share:.0%}" for share in ends], offset=(5, 0)),
    ]
    across = Axis("share of the subsamples", (0, 1.14), _SHARES)
    names = names_down(result.inclusion.index[order], most=20)
    note = showing(("the {} most chosen of {} terms", len(order), len(shares)))
    return Chart(across, names, layers, f"How often {result.label} chooses each term", note)


def penalty_chart(result: Stability) -> Chart:
    """The inclusion plot. The terms that last longest are named at its right."""
    table, noise = result.by_penalty, result.noise.to_numpy()
    assert result.path
    x, shares, bic = table.index.to_numpy(), table.to_numpy().T, result.path.bic
    order = np.argsort(-shares.mean(axis=1), kind="stable")[:MOST_TERMS]
    named, rest = order[:_NAMED], order[_NAMED:]
    ends = np.append(shares[named, -1], noise[-1])
    places = _spread_out(ends, np.append(shares[named].mean(axis=1), noise.mean()), 0.075)
    layers: list[Layer] = [
        Line(
            "marks",
            [[2.0] * 2, [bic] * 2],
            [[0, 1.04]] * 2,
            colour="grey",
            dash="dotted",
            width=1.5,
        ),
        Labels("AIC", [2], [1.08], ["AIC"], align="end" if bic > 2 else "start"),
        Labels("BIC", [bic], [1.08], ["BIC"], align="start" if bic > 2 else "end"),
        Line("rest", np.tile(x, (len(rest), 1)), shares[rest], colour="grey", width=1, opacity=0.6),
    ]
    names = [*(clip_text(str(result.frame.design.names[term]), 12) for term in named), "pure noise"]
    for at, (name, line) in enumerate(zip(names, [*shares[named], noise], strict=True)):
        real = at < len(named)
        colour, key = (LINE_COLOURS[at % len(LINE_COLOURS)], str(at)) if real else ("ink", "noise")
        across, up = [x[-1], 1.07 * x[-1]], [line[-1], places[at]]
        layers += [
            Line(key, x, line, colour=colour, dash="solid" if real else "dashed", width=3 - real),
            Line(f"{key} leader", across, up, colour=colour, width=1, opacity=0.45),
            Labels(f"{key} name", across[1:], up[1:], [name], colour=colour, offset=(4, 0)),
        ]
    return Chart(
        Axis("penalty for each parameter", (0, 1.5 * x[-1]), {at: f"{at:g}" for at in x[::10]}),
        Axis("share of the subsamples", (-0.04, 1.13), _SHARES),
        layers,
        "Which terms stay in as the penalty grows",
        f"At AIC's penalty a column of pure noise gets in {np.interp(2, x, noise):.0%} of the "
        "time. A term whose line keeps near the dashed one, or under it, is no better.",
    )


def noise_chart(result: NoiseCheck) -> Chart:
    shuffled, r2 = np.clip(result.shuffled, 0, 1), result.r2
    counts, edges = np.histogram(shuffled, 40, (0, 1))
    top, full = 1.15 * counts.max(), counts > 0
    side: Style = {"align": "end", "offset": (-7, 0)} if r2 > 0.5 else {"offset": (7, 0)}
    columns = rectangles(edges[:-1][full], edges[1:][full] - 0.002, 0, counts[full])
    layers = [
        Area("shuffled", *columns, colour="grey", legend="shuffled response"),
        Line("real", [r2, r2], [0, top], width=3, legend="real response"),
        Labels("value", [r2], [0.95 * top], [f"R² {r2:.3f}"], bold=True, **side),
    ]
    axes = Axis("training R² of the chosen model", (-0.01, 1.01)), Axis("shuffles", (0, top))
    return Chart(*axes, layers, f"What {result.label} finds in a shuffled response")


def apparent_chart(result: ApparentMape) -> Chart:
    """The spread of each selector's apparent MAPE in the smallest and the largest samples."""
    mean, size = result.table[result.sizes[-1]], result.sizes
    order = np.argsort(mean.to_numpy(), kind="stable")
    order = order[mean.to_numpy()[order] <= 4 * mean.min()]
    far = listing(map(label_of, mean.index.delete(order)))
    y = np.arange(len(order))

    def middle(at: int, colour: Colour, half: float) -> Area:
        low, high = np.quantile(result.samples[at, order], [0.05, 0.95], axis=1)
        corners = rectangles(low, high, y - half, y + half)
        return Area(f"size {at}", *corners, colour=colour, legend=f"{size[at]} rows")

    layers = [
        middle(0, "grey", 0.08),
        middle(-1, "orange", 0.25),
        Points("mean", mean.to_numpy()[order], y, colour="ink", size=35, legend="mean"),
    ]
    return Chart(
        Axis("apparent MAPE (%)"),
        names_down(map(label_of, mean.index[order]), most=20),
        layers,
        "Training error on bootstrap samples",
        "Bars span the middle 90% of the samples. A larger sample narrows the bar, and leaves the "
        "mean where it is." + f" Off the scale: {far}." * bool(far),
    )


def _spread_out(values: Floats, ties: Floats, gap: float) -> Floats:
    """Places between 0 and 1 near the values, in their order and at least `gap` apart."""
    order, steps = np.lexsort((ties, values)), gap * np.arange(len(values))
    places = np.empty(len(values))
    places[order] = np.minimum(np.maximum.accumulate(values[order] - steps), 1 - steps[-1]) + steps
    return places
