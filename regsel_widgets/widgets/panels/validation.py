"""How far to trust a selector: held-out error, stability, a noise check and Desai's table."""

from typing import Any

import ipywidgets as w

from regsel_widgets.analyses.result import Result
from regsel_widgets.analyses.validation.apparent import apparent_mape
from regsel_widgets.analyses.validation.comparison import compare_selectors
from regsel_widgets.analyses.validation.noise import noise_check
from regsel_widgets.analyses.validation.stability import stability
from regsel_widgets.core import Watch
from regsel_widgets.core.procedure import all_selectors
from regsel_widgets.design.spec import without_none
from regsel_widgets.formatting import table_html
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import menu, switch
from regsel_widgets.widgets.panels.panel import Panel
from regsel_widgets.widgets.parts import Folded, Text, button, columns, row, show_if, worded

_VIEWS: dict[str, tuple[str, Any]] = {
    "comparison": ("Compare selectors", compare_selectors),
    "stability": ("Stability", stability),
    "noise": ("Noise check", noise_check),
    "apparent": ("Training MAPE", apparent_mape),
}
_OF_ONE_SELECTOR = ("stability", "noise")
_BLOCKS = {"automatic": "auto", "no": False, "yes": True}
_ROW = 21  # pixels, for each name on a chart


class ValidationPanel(Panel):
    """`result` is what the function of its `view` gives."""

    section = "validation"

    def build(self) -> list[w.Widget]:
        views = switch([(label, name) for name, (label, _) in _VIEWS.items()])
        selectors = [("as in Subsets", None), *((s.label, n) for n, s in all_selectors().items())]
        self.view = self.bind(views, "view")
        self.selector = self.bind(menu("Selector", selectors), "selector")
        self.blocks = self.bind(menu("Blocks", _BLOCKS.items(), 115), "blocks")
        self.blocks.tooltip = "Hold out runs of consecutive rows, as a log or a time series needs"
        counts = [("usual", None), *((f"{count:,}", count) for count in (20, 100, 1000, 10_000))]
        self.resamples = self.bind(menu("Resamples", counts, 95), "n_resamples")
        self.again = button("Draw again", "Repeat with new random resamples", icon="random")
        self.on(self.again, lambda: self.update(seed=self.settings.seed + 1))

        self.verdict, self.notes = Text(style="callout"), Text(style="quiet")
        self.charts, self.caption = [ChartView(), ChartView()], Text(style="heading")
        self.table, self.method = w.HTML(_dom_classes=["rw-scroll"]), Folded("Method and formulas")
        words = self.notes, self.method, self.caption
        self.body.children = [self.verdict, columns(*self.charts), *words, self.table]
        controls = row(self.selector, self.blocks, self.resamples, self.again)
        return [self.view, controls, self.job_bar, self.message, self.body]

    def show_settings(self) -> None:
        super().show_settings()
        show_if(self.settings.view in _OF_ONE_SELECTOR, self.selector)
        show_if(self.settings.view != "apparent", self.blocks)

    def request(self) -> tuple[Any, ...]:
        settings, store = self.settings, self.store
        blocks = ["blocks"] * (settings.view != "apparent")
        options = settings.keywords("n_resamples", "seed", "selector", *blocks)
        options |= without_none(include=store.settings.include or None)
        search = store.settings.search.in_force()
        search.pop("n_best", None)  # How many subsets are listed has no bearing on the choice.
        criterion = search.pop("criterion", "cp")
        if settings.view not in _OF_ONE_SELECTOR:
            options.pop("selector", None)
            options["options"] = {criterion: search}
        elif not settings.selector:
            options |= {"selector": criterion, **search}
        return store.table, settings.view, options

    def compute(self, request: Any, watch: Watch) -> Result:
        table, view, options = request
        result: Result = _VIEWS[view][1].on(table, watch, **options)
        return result

    def draw(self, result: Result) -> None:
        page = result.page()
        unfinished, charts = [note for note in page.notes if note.kind == "unfinished"], page.charts
        self.verdict.show(" ".join([*unfinished, *page.verdict]))
        for view, chart in zip(self.charts, charts, strict=False):
            view.height = max(_ROW * len(chart.y.ticks or ()), 260)
            view.show(chart)
        show_if(len(charts) > 1, self.charts[1])
        self.caption.show(page.caption)
        self.table.value = table_html(page.table)
        self.method.show(page.method)
        self.notes.show(" ".join(worded(note) for note in page.notes if note not in unfinished))
