"""A model's equation, coefficients and diagnostic plots."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w
import traitlets as t

from regsel_widgets.analyses.model import LeastSquares, Model
from regsel_widgets.core.watch import Watch
from regsel_widgets.formatting import table_html
from regsel_widgets.pages import model as charts
from regsel_widgets.pages.chart import Chart
from regsel_widgets.state.jobs import GRACE, Job
from regsel_widgets.state.settings import MODEL_PAGES
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import Form, JobBar, checkbox, menu, named, offer, switch
from regsel_widgets.widgets.parts import Equation, Text, button, row, show_if, worded

_HEAD_START = 0.25  # seconds, in which the click is drawn before slow intervals begin
_ANY_MODEL = MODEL_PAGES[:3]  # The rest are for least squares.


def _is_slow(model: Model) -> bool:
    """Whether its intervals, or the checks on the rows behind them, would delay a click."""
    large = model.n_rows * len(model.frame.labels) > 100_000
    return large or model.interval_method in ("bootstrap", "spread")


class ModelView(Form):
    """Shows `model`. `on_row(position)` hears a click on a row's point."""

    model = t.Instance(Model, allow_none=True)

    def __init__(
        self, model: Model | None = None, on_row: Callable[[int], object] | None = None
    ) -> None:
        super().__init__()
        self.equation, self.quality = Equation(), Text(style="quiet")
        self.page, self.term = switch(named(_ANY_MODEL)), menu("Term", width=200)
        self.table = w.HTML(_dom_classes=["rw-scroll", "rw-tight"], layout={"max_height": "290px"})
        self.caveat = Text(style="quiet")
        # Slow intervals fill in from the background. A spread waits to be asked for.
        self.job, self._intervals = Job(self._deliver), None
        self.tests = checkbox("t and F tests, which ignore the selection")
        self.resample = button("Show the spread over resamples", icon="random")
        self.on(self.resample, self._resample)
        self.chart = ChartView(240, on_click=lambda _, at: on_row and on_row(at))
        tools = row(self.tests, self.resample, JobBar(self.job))
        pages = self.term, self.table, self.caveat, tools, self.chart
        self.arrange(self.equation, self.quality, self.page, self.message, *pages)
        self.on_close(self.job.abandon)
        for control in (self.page, self.term, self.tests):
            self.on_edit(control, lambda _: self._draw_page())
        self.observe(self._draw, "model")
        self.model = model

    def _resample(self, delay: float = 0) -> None:
        model = self.model

        def work(watch: Watch) -> Any:
            assert model and watch.cancel
            watch.cancel.wait(delay)
            return model.intervals(progress=watch.listener or False, cancel=watch.cancel)

        self.job.start(work, 0 if delay else GRACE)

    def _deliver(self, intervals: Any, error: Exception | None) -> None:
        self._intervals = intervals
        self.show_error(error)
        self._draw_page()

    def _draw(self, _: object) -> None:
        self.job.abandon()
        self._intervals = None
        if (model := self.model) is None:
            return
        with self.guard(), self.mirroring():
            self.equation.show_terms(model.equation)
            self.quality.show(charts.quality(model))
            pages = MODEL_PAGES if isinstance(model, LeastSquares) else _ANY_MODEL
            offer(
                self.page, named(pages), self.page.value if self.page.value in pages else pages[0]
            )
            labels = list(map(str, model.coef.index[1:]))
            kept = labels.index(self.term.label) if self.term.label in labels else 0
            offer(self.term, zip(labels, range(len(labels)), strict=True), kept)
            self._draw_page()
            if isinstance(model, LeastSquares) and _is_slow(model):
                self._resample(_HEAD_START)

    def _draw_page(self) -> None:
        if (model := self.model) is None:
            return
        tabular = self.page.value == "Coefficients"
        show_if(tabular, self.table, self.caveat)
        show_if(self.page.value == "Added variable" and self.term.options, self.term)
        ols, waiting = isinstance(model, LeastSquares), self._intervals is None and _is_slow(model)
        show_if(tabular and waiting and not ols, self.resample)
        show_if(tabular and ols and model.selected, self.tests)
        if tabular:
            table, notes = model.coef.to_frame(), []
            if not waiting:
                summary = model.summary(self._intervals, tests=ols and self.tests.value)
                table, notes = summary.table, summary.interval_notes
            if (
                "kept" in table and not self.tests.value
            ):  # It takes the place of the standard error.
                table = table.drop(columns="se").assign(kept=table["kept"].map("{:.0%}".format))
                notes = [note for note in notes if note.kind != "tests"]
            self.table.value = table_html(table, most=len(table))
            self.caveat.show(" ".join(map(worded, notes)))
        drawable = not tabular and (self.page.value != "Added variable" or self.term.options)
        show_if(drawable, self.chart)
        if not tabular:
            self.chart.show(self._chart(model))

    def _chart(self, model: Model) -> Chart:
        page = self.page.value
        if page in _ANY_MODEL:
            return charts.observed_chart(model) if page == "Fit" else charts.residual_chart(model)
        assert isinstance(model, LeastSquares)
        if page == "Added variable":
            return charts.added_variable_chart(model, self.term.value)
        return charts.quantile_chart(model) if page == "Q-Q" else charts.influence_chart(model)
