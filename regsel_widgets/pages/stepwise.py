"""A stepwise search: its steps in words, and its path on the Cp plot."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.notes import stop_words
from regsel_widgets.analyses.stepwise import Stepwise
from regsel_widgets.analyses.subsets import Subsets, find_subsets
from regsel_widgets.core import Floats, Watch
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.procedure import SELECTORS
from regsel_widgets.core.search.greedy import GreedyModel
from regsel_widgets.core.search.stepwise import ALPHA_ENTER, default_alpha_remove
from regsel_widgets.core.watch import RUNNING
from regsel_widgets.errors import InputError, Note, counted
from regsel_widgets.formatting import number, subset_name
from regsel_widgets.pages.chart import Chart, Labels, Line, Points, span
from regsel_widgets.pages.descriptions import selector_method
from regsel_widgets.pages.model import observed_chart, residual_chart
from regsel_widgets.pages.page import Page, first_finding
from regsel_widgets.pages.subsets import BY_HAND, SubsetPoint, SubsetsPage

FORMULAS = (
    "F = ((RSS without − RSS with) / df) / (RSS with / (n − p)), where the term has df parameters "
    "and the model with it has p.",
    "The p-values take no account of the search, so they are too small. They rank the candidates, "
    "and prove nothing about the winners.",
)
BACKDROP_SECONDS = 3.0


class StepwisePage(Page[Stepwise]):
    caption = "The steps"

    @property
    def verdict(self) -> list[str]:
        steps, procedure = self.result, self.result.outcome.procedure
        direction, options = str(procedure.selector), procedure.options
        enter = options.get("alpha_enter", ALPHA_ENTER)
        remove = options.get("alpha_remove") or default_alpha_remove(direction, enter)
        entering, removing = f"entering at p ≤ {enter:g}", f"removing at p > {remove:g}"
        rule = {"forward": entering, "backward": removing}.get(
            direction, f"{entering} and {removing}"
        )
        if criterion := options.get("criterion"):
            rule = f"by {CRITERIA[criterion].label}"
        terms = subset_name(steps.frame.design.names_in(steps.steps.subset))
        count = counted(steps.n_steps, "step")
        return [f"{SELECTORS[direction].label}, {rule}, ends after {count} with {terms}."]

    @property
    def printed_table(self) -> pd.DataFrame:
        return self.result.table if self.result.n_steps else self.result.coefficients()

    @property
    def printed_notes(self) -> tuple[Note, ...]:
        return *self.result.best.notes, *first_finding(self.result.best)

    @property
    def method(self) -> str:
        return selector_method(self.result.outcome.procedure.selector)

    @property
    def charts(self) -> list[Chart]:
        if path := path_on_cp_plot(self.result, {}, Watch()):
            return [replace(path.plot(self.result.n_steps), note=path.sentence)]
        return [observed_chart(self.result.best), residual_chart(self.result.best)]


def path_on_cp_plot(
    steps: Stepwise, options: Mapping[str, Any], watch: Watch, earlier: Subsets | None = None
) -> "PathCharts | None":
    """Against an `earlier` search with these options, or a brief one. None if Cp is undefined."""
    own = {k: v for k, v in options.items() if k in ("tolerance", "n_best", "max_size", "sigma2")}
    own["time_limit"] = BACKDROP_SECONDS
    if earlier and earlier.search.by_deviance.stop != RUNNING:
        own["time_limit"] = earlier.search.options.time_limit
    own["include"] = steps.outcome.procedure.include
    try:
        return PathCharts(steps, SubsetsPage(find_subsets(steps.frame, own, watch, earlier)))
    except InputError:
        return None


@dataclass(frozen=True, eq=False)
class PathCharts:
    """A stepwise path beside the best subsets by Cp."""

    steps: Stepwise
    subsets: SubsetsPage

    @cached_property
    def points(self) -> list[SubsetPoint]:
        """The model after each step, from step 0."""
        table, design, path = self.steps.table, self.subsets.design, self.steps.path
        start = GreedyModel(design, path[0])
        rss, p = np.append(start.rss, table["rss"]), np.append(start.p, table["p"])
        cp = CRITERIA["cp"].values(design, rss, p, self.subsets.search.dispersion)
        return [SubsetPoint(s, BY_HAND, *at) for s, *at in zip(path, p.tolist(), cp, strict=True)]

    @cached_property
    def _best(self) -> Floats:
        """For each step, the Cp of a better subset of its size; NaN if none is known."""
        found = self.subsets.search
        best = dict(zip(found.fits.p[::-1], found.values[::-1], strict=True))
        others = np.array([best.get(point.p, np.inf) for point in self.points])
        ours = np.array([point.value for point in self.points])
        return np.where(others < ours - 1e-7 * (1 + np.abs(ours)), others, np.nan)

    def plot(self, step: int, zoom: bool = True) -> Chart:
        """The path, with a ring on the model after `step`."""
        chart = self.subsets.plot(self.points[step], zoom)
        p, cp = np.array([(point.p, point.value) for point in self.points]).T
        low, high = chart.limits("y")
        if not zoom:
            high = max(high, span([low, *cp])[1])
        edge = 0.025 * (high - low)
        y, missed = np.clip(cp, low + edge, high - edge), ~np.isnan(self._best)
        seen = np.flatnonzero((y == cp) & (len(p) <= 30 or np.arange(len(p)) == step))
        gaps = np.clip(np.column_stack([self._best, cp])[missed], low, high)
        tips = [f"Step {at}: {self._describe(point)}" for at, point in enumerate(self.points)]
        kept = {layer.key: layer for layer in chart.layers}
        for key in ("bic", "by hand", "caption", "frontier"):
            kept.pop(key, None)
        choice, ring = kept.pop("choice"), kept.pop("shown")
        sizes, numbers = p[missed, None].repeat(2, axis=1), seen.astype(str).tolist()
        layers = [
            Line("path", p, y, colour="orange", width=3, legend="the path"),
            Line("missed", sizes, gaps, colour="purple", width=4, legend="a miss"),
            *kept.values(),
            replace(choice, legend="Cp's choice"),
            Points("steps", p, y, colour="orange", size=45, tips=tips, ids=range(len(p))),
            Labels("numbers", p[seen], y[seen], numbers, align="middle", offset=(-11, 21)),
            replace(ring, y=[y[step]], legend="this step"),
        ]
        return replace(chart, y=replace(chart.y, limits=(low, high)), layers=layers)

    def _describe(self, point: SubsetPoint) -> str:
        terms = self.subsets.design.names_in(point.subset)
        name = subset_name(terms) if len(terms) <= 8 else f"{len(terms)} terms"
        return f"{name} (Cp {number(point.value, 3)})"

    @property
    def sentence(self) -> str:
        """Whether the path missed a better subset."""
        found, last = self.subsets.search, self.points[-1]
        best = "the best subset" if found.complete else "the best subset found"
        if not np.isnan(self._best[-1]):
            subset = found.fits.subsets[np.searchsorted(found.fits.p, last.p)]
            better, own = self._describe(self.subsets.point(subset)), number(last.value, 3)
            return f"It misses {best} of that size: {better} beats its Cp of {own}."
        chosen = self.subsets.point()
        if (chosen.subset == last.subset).all():
            return "The search of all subsets chooses the same by Cp."
        lead = f"That is {best} of its size, but " if last.p in found.fits.p else ""
        return f"{lead}Cp chooses {self._describe(chosen)}."


def step_sentence(steps: Stepwise, step: int) -> str:
    """What happens at a step, from 1. The one after the last move is the stop."""
    tried = steps.candidates[steps.candidates["step"] == step]
    if step <= steps.n_steps:
        move = tried[tried["taken"]].iloc[0]
        verb = "enters" if move["action"] == "enter" else "leaves"
        return f"Step {step}: {move['term']} {verb} ({_score(steps, move)})."
    if (stop := steps.steps.stop) or tried.empty:
        return f"Stop: the search {stop_words(stop) if stop else 'has no move left to try'}."
    words = {"enter": "the best to enter", "remove": "the first to leave"}
    nearest = [
        f"{words[move['action']]} would be {move['term']} ({_score(steps, move)})"
        for _, move in tried.drop_duplicates("action").iterrows()
    ]
    return f"Stop, as no move passes: {', and '.join(nearest)}."


def _score(steps: Stepwise, move: pd.Series) -> str:
    if name := steps.outcome.procedure.options.get("criterion"):
        return f"{CRITERIA[name].label} {number(move[name], 5)}"
    p_value = move["p_value"]
    return f"F {number(move['f'], 3)}, p {'< 0.0001' if p_value < 1e-4 else f'= {p_value:.2g}'}"


def candidates_table(steps: Stepwise, step: int) -> pd.DataFrame:
    """The moves compared at a step: the one taken, then the rejected."""
    tried = steps.candidates[steps.candidates["step"] == step]
    tried = tried.sort_values("taken", ascending=False, kind="stable")
    marks = np.where(tried["taken"], "✓ ", "")
    shown = tried[["term", steps.outcome.procedure.options.get("criterion") or "f", "p_value"]]
    shown.insert(0, "move", marks + tried["action"].astype(object))
    for name in shown.columns.intersection(["f", "cp"]):
        shown[name] = [f"{v:.1e}" if 1e5 <= v < np.inf else number(v, 3) for v in shown[name]]
    return _for_reading(shown.reset_index(drop=True))


def coefficients_table(steps: Stepwise, step: int) -> pd.DataFrame:
    return _for_reading(steps.coefficients(step))


def _for_reading(table: pd.DataFrame) -> pd.DataFrame:
    p_values = ["< 0.0001" if p < 1e-4 else number(p, 2) for p in table["p_value"]]
    labels = {"f": "F", "p_value": "p-value", "vif": "VIF", "coef": "coefficient"}
    labels |= {name: criterion.label for name, criterion in CRITERIA.items()}
    return table.assign(p_value=p_values).rename(columns=labels)
