"""Correlations, VIFs and dependencies, and what pruning by VIF leaves."""

from dataclasses import dataclass, replace
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd

from regsel_widgets.analyses.collinearity import Collinearity
from regsel_widgets.analyses.pruning import Pruning, prune_vif
from regsel_widgets.core import Watch
from regsel_widgets.core.watch import Progress
from regsel_widgets.design.spec import without_none
from regsel_widgets.errors import InputError
from regsel_widgets.formatting import table_html
from regsel_widgets.pages import collinearity as charts
from regsel_widgets.pages.model import quality
from regsel_widgets.pages.subsets import SubsetsPage
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import sized
from regsel_widgets.widgets.panels.panel import Panel, tables_of
from regsel_widgets.widgets.parts import Equation, Folded, Text, button, columns, row, show_if


@dataclass(frozen=True)
class Diagnosis:
    """`pruning` is None while it runs, or if it cannot be done, as `why_not` then says."""

    collinearity: Collinearity
    pruning: Pruning | None = None
    why_not: str = ""


class CollinearityPanel(Panel):
    """`result.collinearity` and `result.pruning` are what `collinearity` and `prune_vif` give."""

    section = "collinearity"

    def build(self) -> list[w.Widget]:
        self.verdict, self.notes = Text(style="callout"), Text(style="quiet")
        self.correlations, self.vifs, self.proportions = ChartView(), ChartView(), ChartView()
        label = "Largest VIF"
        self.threshold = w.BoundedFloatText(min=1, max=1e9, description=label, **sized(label, 70))
        self.pruned, self.equation = Text(style="callout"), Equation()
        self.quality = Text(style="quiet")
        self.steps, self.plot = w.HTML(_dom_classes=["rw-scroll"]), ChartView(220)
        self.use = button("Use this model", "Pick it in the Subsets tab", icon="check")
        self.bind(self.threshold, "threshold")
        self.on(self.use, lambda: self.analysis.pick(self.work.value.pruning.best.terms))
        model = w.VBox([self.steps, self.equation, self.quality, row(self.use)])
        self._pruning = columns(model, self.plot)
        self.body.children = [
            self.verdict,
            Folded("Formulas", *charts.FORMULAS),
            columns(self.correlations, self.vifs),
            self.proportions,
            row(Text("Prune, then choose by Cp", style="heading"), self.threshold),
            self.pruned,
            self._pruning,
            self.notes,
        ]
        return [self.job_bar, self.body]

    def request(self) -> tuple[Any, ...]:
        shared = self.store.settings
        options = without_none(include=shared.include or None, n_jobs=shared.search.n_jobs)
        return self.store.table, options | self.settings.keywords()

    def compute(self, request: Any, watch: Watch) -> Diagnosis:
        table, options = request
        found = Diagnosis(Collinearity.of(table.frame))
        found.collinearity.page().charts  # noqa: B018 (this thread works out their numbers)

        def relay(update: Progress) -> None:
            """While the survivors are searched, the diagnosis is the result so far."""
            if watch.listener:
                watch.listener(replace(update, so_far=lambda: found))

        try:
            pruning = prune_vif.on(table, replace(watch, listener=relay), **options)
            return replace(found, pruning=pruning)
        except InputError as error:
            return replace(found, why_not=error.note)

    @property
    def shown(self) -> tuple[Collinearity | None, None]:
        return self.work.value and self.work.value.collinearity, None

    def tables(self) -> dict[str, pd.DataFrame]:
        pruning = self.work.value and self.work.value.pruning
        return super().tables() | (tables_of(pruning, pruning.best) if pruning else {})

    def draw(self, result: Diagnosis) -> None:
        found, pruning = result.collinearity, result.pruning
        self.verdict.show(" ".join(found.verdict))
        for view, chart, least in [
            (self.correlations, charts.correlation_chart(found), 170),
            (self.vifs, charts.vif_chart(found, pruning), 170),
            (self.proportions, charts.proportions_chart(found), 60),
        ]:
            view.height = int(np.clip(24 * len(chart.y.ticks or ()), least, 440))
            view.show(chart)
        wide = len(found.frame.labels) > charts.MOST_NARROW
        self.correlations.layout.flex = "1 1 100%" if wide else None
        self.pruned.show(str(pruning.verdict) if pruning else result.why_not or "Pruning…")
        self.notes.show(*dict.fromkeys([*found.notes, *(pruning.notes if pruning else ())]))
        show_if(pruning, self._pruning)
        if pruning:
            self._draw_pruning(pruning)

    def _draw_pruning(self, pruning: Pruning) -> None:
        steps = pruning.table.rename(columns={"term": "dropped", "vif": "its VIF then"})
        self.steps.value = table_html(steps, most=12) if len(steps) else ""
        self.equation.show_terms(pruning.best.equation)
        self.quality.show(quality(pruning.best))
        page = SubsetsPage(pruning.subsets)
        chart = page.plot(page.point())
        layers = [layer for layer in chart.layers if layer.key != "shown"]
        self.plot.show(replace(chart, layers=layers, title="Cp, with the survivors as full model"))
        show_if(not self._alone, self.use)
        self.use.disabled = self.analysis.is_selected(pruning.best.subset)
