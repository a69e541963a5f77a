"""The live plot of a criterion against p."""

import traitlets as t

from regsel_widgets.analyses.subsets import Subsets
from regsel_widgets.pages.subsets import BY_HAND, SubsetPoint, SubsetsPage
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import checkbox
from regsel_widgets.widgets.parts import Text, row, show_if
from regsel_widgets.widgets.view import View


class CpPlot(View):
    """Plots a `best_subsets` result.

    `selected` holds the selected terms, which a click changes; None follows the rule's choice.
    """

    result = t.Instance(Subsets, allow_none=True)
    selected = t.Any()
    zoom = t.Bool(True)

    def __init__(self, result: Subsets | None = None, height: int = 320) -> None:
        super().__init__()
        self.page: SubsetsPage | None = None
        self.point: SubsetPoint | None = None
        self.chart = ChartView(height, on_click=lambda _, row: self.select_row(row))
        self._empty = Text("Set result to what best_subsets returns.", style="quiet")
        zoom = checkbox("Zoom in on the choice")
        t.link((self, "zoom"), (zoom, "value"))
        self._tools = row(zoom, Text("Hover to name a subset; click to pick it.", style="quiet"))
        self.arrange(self._empty, self.chart, self._tools)
        self._showing = False
        self.observe(self._changed, ["result", "selected", "zoom"])
        self.show(result)

    def show(self, result: Subsets | None, selected: object = None) -> None:
        """Set both traits, and draw once."""
        self._showing = True
        try:
            self.result, self.selected = result, selected
        finally:
            self._showing = False
        self._draw()

    def select_row(self, row: int) -> None:
        """Select a row of the result's table."""
        if self.result and row != BY_HAND:
            self.selected = self.result.frame.design.names_in(self.result.search.fits.subsets[row])

    def _changed(self, change: t.Bunch) -> None:
        if not self._showing:
            self.show(self.result, None if change.name == "result" else self.selected)

    def _draw(self) -> None:
        result = self.result
        show_if(result, self.chart, self._tools)
        show_if(not result, self._empty)
        if result is None:
            return
        with self.guard():
            if not self.page or self.page.result is not result:
                self.page = SubsetsPage(result)
            subset = None if self.selected is None else result.frame.subset(self.selected)
            self.point = self.page.point(subset)
            self.chart.show(self.page.plot(self.point, self.zoom))
