"""The Cp plot, the subset table and grid, and the selected model."""

from functools import partial
from html import escape

import ipywidgets as w
import numpy as np

from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.subsets import Subsets
from regsel_widgets.core import Design
from regsel_widgets.errors import InputError
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import as_label, offer
from regsel_widgets.widgets.cp_plot import CpPlot
from regsel_widgets.widgets.model_view import ModelView
from regsel_widgets.widgets.panels.panel import Panel
from regsel_widgets.widgets.parts import Text, button, columns, row, show_if


class SubsetsPanel(Panel):
    """`result` is what `best_subsets` gives, and `model` the selected Model."""

    section = "subsets"

    def build(self) -> list[w.Widget]:
        self.verdict, self.notes = Text(style="callout"), Text(style="quiet")
        self.plot = CpPlot()
        self.model_view = ModelView(on_row=self._toggle_row)
        self.plot.layout.flex, self.model_view.layout.flex = "1 1 310px", "1 1 370px"
        self.grid = ChartView(on_click=lambda _, row: self.plot.select_row(row))
        self.heading = w.HTML(_dom_classes=["rw-listing"])
        self.table = w.Select(rows=9, layout={"width": "auto"}, _dom_classes=["rw-listing"])
        self.ticks: list[w.Checkbox] = []
        self._tick_row = row()
        self._tick_row.add_class("rw-ticks")
        self._tick_look = {"layout": w.Layout(width="auto"), "style": w.widget_bool.CheckboxStyle()}
        self.refusal = Text(style="error")  # Beside the ticks, as the top may be off the screen.
        self.back = button("Back to the rule's choice", icon="undo")
        self.on(self.back, lambda: self.analysis.pick(None))
        self.on_edit(self.table, self.plot.select_row)
        self.on_edit(self.plot, self.analysis.pick, "selected")
        self.bind(self.plot, "zoom", "zoom")
        self.on_edit(self.model_view.page, lambda page: self.update(page=page))
        self.bind(self.model_view.tests, "tests")
        self.on_edit(self.model_view.term, lambda at: self.update(added_variable=at))
        listing = [Text("The subsets", style="heading"), self.heading, self.table]
        listing += [Text("Or tick any subset", style="heading"), self._tick_row, self.refusal]
        self.on_close(lambda: setattr(self._tick_row, "children", self.ticks))  # All are closed.
        self.body.children = [
            self.verdict,
            columns(self.plot, self.model_view),
            columns(self.grid, w.VBox([*listing, row(self.back)], layout={"flex": "1 1 420px"})),
            self.notes,
        ]
        return [self.job_bar, self.body]

    @property
    def model(self) -> Model | None:
        return self.presented()[1]

    def draw(self, result: Subsets) -> None:
        picked, view = self.analysis.picked, self.model_view
        self.plot.show(result, picked)
        page, point = self.plot.page, self.plot.point
        assert page and point
        self.verdict.show(" ".join(page.verdict) if picked is None else page.picked_sentence(point))
        view.model = self.analysis.model
        wanted = {view.page: self.settings.page, view.term: self.settings.added_variable}
        for control, value in wanted.items():
            if value in dict(control.options).values():
                control.value = value
        grid = page.grid(point)
        self.grid.height = int(np.clip(20 * len(grid.y.ticks or ()), 110, 640))
        self.grid.show(grid)
        heading, lines = page.lines()
        self.heading.value = f"<pre>{escape(heading)}</pre>"
        lines = [(text.replace(" ", "\N{NO-BREAK SPACE}"), at) for text, at in lines]
        offer(self.table, lines, point.row)
        self._draw_ticks(result.frame.design, point.subset)
        self.refusal.show()
        show_if(picked is not None, self.back)
        self.notes.show(*result.notes, *self.finding(result.best))

    def _draw_ticks(self, design: Design, subset: np.ndarray) -> None:
        for term in range(len(self.ticks), len(design.names)):
            self.ticks.append(w.Checkbox(indent=False, **self._tick_look))
            self.on_edit(self.ticks[-1], partial(self._tick, term))
        for tick, name, held in zip(self.ticks, design.names, subset.tolist(), strict=False):
            tick.description, tick.value = as_label(name), held
        self._tick_row.children = self.ticks[: len(design.names)]

    def _tick(self, term: int, on: bool) -> None:
        if (subset := self.analysis.subset) is None:
            return
        design = self.store.table.frame.design
        wanted = subset | design.needs[term] if on else subset & ~design.needs[:, term]
        try:
            self.analysis.pick(design.names_in(wanted))
        except InputError as error:
            self.refusal.show(error.note)
            with self.mirroring():
                self._draw_ticks(design, subset)

    def _toggle_row(self, position: int) -> None:
        with self.guard():
            self.analysis.columns.toggle_row(position)
