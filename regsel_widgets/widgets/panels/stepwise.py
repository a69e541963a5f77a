"""A stepwise search, one step at a time, with its path on the Cp plot."""

from functools import partial
from typing import Any

import ipywidgets as w

from regsel_widgets.analyses.procedures import step_criteria
from regsel_widgets.analyses.stepwise import Stepwise, stepwise
from regsel_widgets.core import Watch
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.search.stepwise import default_alpha_remove
from regsel_widgets.design.spec import without_none
from regsel_widgets.formatting import table_html
from regsel_widgets.pages import stepwise as charts
from regsel_widgets.state.jobs import Computation
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import checkbox, menu, sized, switch
from regsel_widgets.widgets.panels.panel import SETTLE, Panel
from regsel_widgets.widgets.parts import Folded, Text, button, columns, row, show_if


class StepwisePanel(Panel):
    """`result` is what `stepwise` gives for the controls, and `step` is the slider through it."""

    section = "stepwise"

    def build(self) -> list[w.Widget]:
        self._path = Computation()  # The Cp plot behind the steps. `result` does not wait for it.
        self.on_close(self._path.forget)
        self._path.observe(lambda _: self.redraw(), "revision")
        controls = self._build_controls()
        self.verdict, self.notes = Text(style="callout"), Text(style="quiet")
        self.step = w.IntSlider(1, min=1, max=1, readout=False, layout={"width": "180px"})
        self.back = button("Back", icon="step-backward")
        self.next, self.zoom = button("Next", icon="step-forward"), checkbox("Zoom in")
        self.use = button("Use this model", "Pick it in the Subsets tab", icon="check")
        self.on(self.back, lambda: setattr(self.step, "value", self.step.value - 1))
        self.on(self.next, lambda: setattr(self.step, "value", self.step.value + 1))
        self.on(self.use, lambda: self.analysis.pick(self.result.model(self._shown).terms))
        self.on_edit(self.step, lambda step: self.update(step=step))
        self.bind(self.zoom, "zoom")
        self.plot = ChartView(320, on_click=self._clicked)
        self.sentence = Text(style="heading")
        self.candidates, self.coefficients = (w.HTML(_dom_classes=["rw-scroll"]) for _ in range(2))
        self.candidates.layout.max_height = "215px"
        self._plot_box = w.VBox([self.plot, self.zoom])
        tables = [Text("The moves compared", style="quiet"), self.candidates]
        tables += [Text("The model after this step", style="quiet"), self.coefficients]
        self.body.children = [
            self.verdict,
            row(self.back, self.step, self.next, self.use),
            self.sentence,
            columns(self._plot_box, w.VBox(tables)),
            Folded("Formulas", *charts.FORMULAS),
            self.notes,
        ]
        return [controls, self.message, self.job_bar, self.body]

    def _build_controls(self) -> w.Widget:
        ways = [("Forward", "forward"), ("Backward", "backward"), ("Both ways", "both")]
        self.direction = switch(ways, value="both")
        rules = [("p-value", None), *((CRITERIA[name].label, name) for name in step_criteria())]
        self.criterion = menu("Step by", rules, 115)
        self.alpha_enter, self.alpha_remove = (
            w.FloatText(step=0.01, description=label, **sized(label, 65))
            for label in ("Enter at p ≤", "Remove at p >")
        )
        for name in ("direction", "criterion", "alpha_enter"):
            self.bind(getattr(self, name), name)
        self.on_edit(self.alpha_remove, lambda level: self.update(alpha_remove=level))
        return row(self.direction, self.criterion, self.alpha_enter, self.alpha_remove)

    def normalised(self, changes: dict[str, Any]) -> dict[str, Any]:
        """A new search is shown at its end."""
        return {"step": None} | changes if changes.keys() - {"zoom"} else changes

    @property
    def _levels(self) -> list[str]:
        """Those that apply to this direction and rule."""
        unused = {"forward": "alpha_remove", "backward": "alpha_enter"}.get(self.settings.direction)
        levels = () if self.settings.criterion else ("alpha_enter", "alpha_remove")
        return [name for name in levels if name != unused]

    def show_settings(self) -> None:
        super().show_settings()
        settings = self.settings
        usual = default_alpha_remove(settings.direction, settings.alpha_enter)
        self.alpha_remove.value = usual if settings.alpha_remove is None else settings.alpha_remove
        for name in ("alpha_enter", "alpha_remove"):
            show_if(name in self._levels, getattr(self, name))

    def request(self) -> tuple[Any, ...]:
        options = self.settings.keywords("direction", "criterion", *self._levels)
        return self.store.table, options | without_none(include=self.store.settings.include or None)

    def compute(self, request: Any, watch: Watch) -> Stepwise:
        return stepwise.on(request[0], watch, **request[1])

    def settle(self, seconds: float = SETTLE) -> None:
        super().settle(seconds)
        self._path.job.wait(seconds)

    @property
    def _shown(self) -> int:
        """The step whose model is shown. The slider has one more place, the stop."""
        return int(min(self.step.value, self.step.max - 1))

    def _clicked(self, key: str, step: int) -> None:
        if key == "steps":
            self.step.value = step

    def draw(self, result: Stepwise) -> None:
        options, earlier = self.store.settings.search.in_force(), self.analysis.search.value
        work = partial(charts.path_on_cp_plot, result, options, earlier=earlier)
        self._path.ask((result, options), lambda _, watch: work(watch))
        self.step.max = result.n_steps + 1
        self.step.value = step = min(self.settings.step or self.step.max, self.step.max)
        self.back.disabled, self.next.disabled = step == 1, step == self.step.max
        self.sentence.show(charts.step_sentence(result, step))
        self.candidates.value = table_html(charts.candidates_table(result, step))
        self.coefficients.value = table_html(charts.coefficients_table(result, self._shown))
        self.notes.show(*result.best.notes, *self.finding(result.best))
        show_if(not self._alone, self.use)
        self.use.disabled = self.analysis.is_selected(result.path[self._shown])
        if self._path.error:
            raise self._path.error
        path: charts.PathCharts | None = self._path.value
        self.verdict.show(" ".join([*result.verdict, *([path.sentence] if path else [])]))
        show_if(path, self._plot_box)
        if path:
            self.plot.show(path.plot(self._shown, self.settings.zoom))
