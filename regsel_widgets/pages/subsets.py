"""The best subsets: the Cp plot, the grid of which terms each holds, and what was chosen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.failures import explained
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.subsets import Subsets
from regsel_widgets.core import Bools, Floats, Ints
from regsel_widgets.errors import counted
from regsel_widgets.formatting import clip_text, digits_for, number, subset_name
from regsel_widgets.pages.chart import Area, Axis, Chart, Labels, Layer, Line, Points, Style, span
from regsel_widgets.pages.descriptions import selector_method
from regsel_widgets.pages.drawing import guide, names_down, rectangles, showing, whole_ticks
from regsel_widgets.pages.page import Page

BY_HAND = -1  # the id of a point that is not in the table
MOST_SUBSETS = 600
GRID_COLUMNS, GRID_ROWS = 32, 40


@dataclass(frozen=True)
class SubsetPoint:
    """One subset on the plot. `row` is its row in the table, or `BY_HAND`."""

    subset: Bools
    row: int
    p: int
    value: float


class SubsetsPage(Page[Subsets]):
    """What does not depend on the selected subset is worked out once."""

    caption = "The best subset of each size"

    def __init__(self, result: Subsets, model: Model | None = None) -> None:
        super().__init__(result, model)
        self.search, self.design = result.search, result.frame.design
        self._by_hand: dict[bytes, SubsetPoint] = {}  # A robust fit of many rows is slow.

    def point(self, subset: Bools | None = None) -> SubsetPoint:
        """Any subset's place on the plot; by default, that of the rule's choice."""
        search = self.search
        subset = search.subset if subset is None else subset
        for row in np.flatnonzero((search.fits.subsets == subset).all(axis=1)).tolist():
            return SubsetPoint(subset, row, int(search.fits.p[row]), search.values[row])
        if (key := subset.tobytes()) not in self._by_hand:
            with explained(self.result.frame):
                fits = search.score(subset)
            value = search.values_of(fits)[0]
            self._by_hand[key] = SubsetPoint(subset, BY_HAND, int(fits.p[0]), value)
        return self._by_hand[key]

    @property
    def _bic_differs(self) -> bool:
        return bool((self.search.bic_subset != self.search.subset).any())

    @property
    def verdict(self) -> list[str]:
        search, chosen, label = self.search, self.point(), self.search.criterion.label
        found = " found" * (not search.complete)
        why = f"the {'highest' if search.criterion.larger_is_better else 'lowest'} {label}{found}"
        if search.choice_is_near_p:
            why = f"the smallest model{found} with {label} at most p + {search.options.tolerance:g}"
        sentences = [f"Chosen: {self._describe(chosen)}, {why}."]
        if self._bic_differs:
            other = subset_name(self.design.names_in(search.bic_subset))
            sentences.append(f"BIC would choose {other}{found and ', of those found'}.")
        if self.model and self.model is not self.result.best:
            sentences.insert(0, self.picked_sentence(self.point(self.model.subset)))
        return sentences

    def picked_sentence(self, picked: SubsetPoint) -> str:
        """Where a subset that the user picked stands, beside the best of its size."""
        lead = f"Your pick: {self._describe(picked)}"
        others = self.search.values[self.search.fits.p == picked.p]
        if not len(others):
            return f"{lead}."
        if np.isclose(picked.value, others[0], rtol=1e-10):
            return f"{lead}, the best {'' if self.search.complete else 'found '}of its size."
        return f"{lead}. The best listed of that size has {number(others[0])}."

    def _describe(self, point: SubsetPoint) -> str:
        name = subset_name(self.design.names_in(point.subset))
        return f"{name} ({self.search.criterion.label} {number(point.value)} at p = {point.p})"

    @property
    def printed_lead(self) -> list[str]:
        size, response = counted(len(self.design.names), "predictor"), self.result.frame.response
        rows = counted(self.design.n, "row")
        return [f"Best subsets of {size} for {response.label}, on {rows}.", *self.verdict]

    @property
    def table(self) -> pd.DataFrame:
        columns = dict.fromkeys(["p", self.search.options.criterion, "adj_r2", "bic", "terms"])
        best = self.result.table[self.search.fits.ranks() == 0]
        return best[[*columns]].reset_index(drop=True)

    @property
    def method(self) -> str:
        return selector_method(self.search.options.criterion)

    @property
    def charts(self) -> list[Chart]:
        selected = self.point(self.model.subset if self.model else None)
        return [self.plot(selected), self.grid(selected)]

    @cached_property
    def rows(self) -> Ints:
        """The rows of the table that are drawn: the best few of each size, if there are many."""
        ranks = self.search.fits.ranks()
        depth = np.searchsorted(np.cumsum(np.bincount(ranks)), MOST_SUBSETS, side="right")
        return np.flatnonzero(ranks < max(int(depth), 1))

    @cached_property
    def names(self) -> dict[int, str]:
        design, subsets = self.design, self.search.fits.subsets
        return {row: subset_name(design.names_in(subsets[row])) for row in self.rows.tolist()}

    @cached_property
    def _tips(self) -> np.ndarray:
        p, values = self.search.fits.p, self.search.values
        return np.array([self._tip(name, p[row], values[row]) for row, name in self.names.items()])

    @cached_property
    def _digits(self) -> int:
        return digits_for(self.search.values[self.rows])

    def _tip(self, name: str, p: int, value: float) -> str:
        score = f"{self.search.criterion.label} {number(value, self._digits)}"
        return f"{clip_text(name, 300)}\n{score}, p = {p}"

    def plot(self, shown: SubsetPoint, zoom: bool = True) -> Chart:
        search, rows = self.search, self.rows
        label, p, values = search.criterion.label, search.fits.p[rows], search.values[rows]
        low, high = self._window() if zoom else span([*values, shown.value], 0.07)
        edge = 0.025 * (high - low)
        across = (min(p.min(), shown.p) - 0.5, max(p.max(), shown.p) + 0.5)
        size = 70 if len(rows) < 60 else 40 if len(rows) < 200 else 20

        def cloud(key: str, which: Bools, **style: Any) -> Points:
            y = np.clip(values[which], low + edge, high - edge)
            tips = self._tips[which].tolist()
            return Points(key, p[which], y, ids=rows[which], tips=tips, size=size, **style)

        def mark(key: str, point: SubsetPoint, **style: Any) -> Points:
            tip = self._tip(subset_name(self.design.names_in(point.subset)), point.p, point.value)
            y = np.clip(point.value, low + edge, high - edge)
            return Points(key, [point.p], [y], ids=[point.row], tips=[tip], **style)

        best = search.fits.ranks()[rows] == 0
        above, below = values > high - edge, values < low + edge
        inside, depth = ~above & ~below, high - low
        frontier = np.clip(values[best], low - 30 * depth, high + 30 * depth)
        layers: list[Layer] = [
            Line("frontier", p[best], frontier, width=1.5, opacity=0.6),
            cloud("others", inside & ~best, colour="grey", opacity=0.8, legend="runner-up"),
            cloud("above", above, marker="triangle-up", colour="grey", legend="off the scale"),
            cloud("below", below, marker="triangle-down", colour="grey", legend="off the scale"),
            cloud("best", inside & best, legend="best of its size"),
        ]
        if search.criterion.near_p:
            layers[:0] = self._guides(np.array(across))
        if self._bic_differs:
            style = {"marker": "square", "filled": False, "colour": "green", "size": 200}
            layers.append(
                mark("bic", self.point(search.bic_subset), legend="BIC's choice", **style)
            )
        style = {"colour": "red", "marker": "diamond", "size": 130}
        layers.append(mark("choice", self.point(), legend="chosen", **style))
        if shown.row == BY_HAND:
            style = {"colour": "purple", "marker": "cross", "size": 110}
            layers.append(mark("by hand", shown, legend="by hand", **style))
        ring = mark("shown", shown, colour="ink", filled=False, size=480, legend="selected")
        layers += [ring, self._caption(shown, across, np.ravel(ring.y)[0], (low, high))]
        sizes = Axis("p (parameters, with intercept)", across, whole_ticks(*across))
        note = showing(("the best {} of {} subsets", len(rows), len(search.fits)))
        return Chart(sizes, Axis(label, (low, high)), layers, note=note)

    def _guides(self, across: Floats) -> list[Layer]:
        label, options = self.search.criterion.label, self.search.options
        line = guide(across, across, f"{label} = p", "p")
        if options.rule_in_force != "near_p" or not options.tolerance:
            return [line]
        x, y = [*across, *across[::-1]], [*across, *(across[::-1] + options.tolerance)]
        legend = f"up to p + {options.tolerance:g}"
        return [Area("band", x, y, colour="grey", opacity=0.18, legend=legend), line]

    def _caption(
        self, shown: SubsetPoint, across: tuple[float, float], y: float, up: tuple[float, float]
    ) -> Labels:
        """The subset's name, on the side of the frontier where no other point lies."""
        terms = self.design.names_in(shown.subset)
        name = subset_name(terms)
        place, height = np.interp(shown.p, across, (0, 1)), np.interp(y, up, (0, 1))
        over = height < 0.08 or (self.search.criterion.larger_is_better and height < 0.92)
        text = [name if len(name) <= 24 else counted(len(terms), "term")]
        beside = 0 < self.point(self.search.bic_subset).p - shown.p <= 2
        left = place > (0.3 if beside else 0.85)  # BIC's mark would be under the name.
        style: Style = {"align": "start" if place < 0.15 else "end" if left else "middle"}
        style |= {"offset": (0, -24 if over else 24), "size": 14, "bold": True}
        return Labels("caption", [shown.p], [y], text, **style)

    def _window(self) -> tuple[float, float]:
        """The range in which the choice is made."""
        search = self.search
        loss, p = search.criterion.loss(search.values), search.fits.p
        if not np.isfinite(loss[search.choice]):
            return span(search.values)
        least = loss.min()
        if search.criterion.near_p and least <= 2 * p.max():
            bottom, top = min(least, 0), max(2 * p.max() + 3, 1.1 * loss[search.choice])
        else:
            finite = np.isfinite(loss) & (search.fits.ranks() == 0)
            later = loss[finite & (p >= p[search.choice])]
            bottom, top = least, max(np.quantile(loss[finite], 0.6, method="lower"), later.max())
            top += 0.6 * (top - bottom)
        low, high = span(search.criterion.loss(np.array([bottom, top])), 0.13)
        return (low, top) if search.criterion.near_p and bottom <= 0 else (low, high)

    def grid(self, shown: SubsetPoint) -> Chart:
        """One column for each subset, in the table's order, and one row for each term."""
        search, rows, design = self.search, self.rows, self.design
        centre = np.searchsorted(search.fits.p[rows], shown.p)
        if shown.row in self.names:
            centre = np.searchsorted(rows, shown.row)
        # The window moves in steps, so that most clicks leave the cells where they are.
        step = GRID_COLUMNS // 2
        start = np.clip((centre - step // 2) // step * step, 0, max(len(rows) - GRID_COLUMNS, 0))
        window = slice(start, start + GRID_COLUMNS)
        rows, tips = rows[window], self._tips[window]
        held, p = search.fits.subsets[rows], search.fits.p[rows]
        imbalance = np.abs(held.mean(axis=0) - 0.5)
        terms = np.sort(np.argsort(imbalance, kind="stable")[:GRID_ROWS])
        x, y = np.nonzero(held[:, terms])
        sizes, firsts, counts = np.unique(p, return_index=True, return_counts=True)
        down = (-0.5, len(terms) - 0.5)
        at = np.flatnonzero(rows == shown.row)
        selected, size = rectangles(at - 0.5, at + 0.5, *down), 110 if len(rows) < 20 else 60
        bands = rectangles(firsts[::2] - 0.5, (firsts + counts)[::2] - 0.5, *down)
        layers = [
            Area("sizes", *bands, colour="grey", opacity=0.12),
            Area("shown", *selected, colour="red", opacity=0.2, outline=1.5),
            Points("held", x, y, marker="square", size=size, ids=rows[x], tips=tips[x].tolist()),
        ]
        every, middles = 1 + len(sizes) // 13, firsts + (counts - 1) / 2
        ticks = dict(zip(middles[::every], map(str, sizes[::every]), strict=True))
        across = Axis("p", (-0.5, len(rows) - 0.5), ticks, grid=False)
        names = names_down((design.names[term] for term in terms), most=18)
        note = showing(
            ("{} of {} subsets", len(rows), len(search.fits)),
            ("the {} terms on which they differ most", len(terms), len(design.names)),
        )
        return Chart(across, names, layers, "Which predictors each subset holds", note)

    def lines(self) -> tuple[str, list[tuple[str, int]]]:
        """The table as a heading and lines of fixed width, each with its row."""
        search, rows = self.search, self.rows
        other = "r2" if search.options.criterion == "adj_r2" else "adj_r2"
        fit = search.values_of(search.fits[rows], other)
        line = "{:>3} {:>11} {:>7}  {}".format
        heading = line("p", search.criterion.label, "R²" if other == "r2" else "adj R²", "terms")
        lines = []
        for (row, name), r2 in zip(self.names.items(), fit, strict=True):
            value = number(search.values[row], self._digits)
            lines.append((line(search.fits.p[row], value, f"{r2:.4f}", clip_text(name, 200)), row))
        return heading, lines
