"""Ridge, principal components and the robust fits, each beside least squares."""

from functools import partial
from typing import Any

import ipywidgets as w
import numpy as np

from regsel_widgets.analyses.model import Model, Ridge
from regsel_widgets.analyses.selection import fit
from regsel_widgets.core import Floats, Watch
from regsel_widgets.core.estimators import ESTIMATORS
from regsel_widgets.errors import InputError
from regsel_widgets.export.code import code
from regsel_widgets.formatting import table_html
from regsel_widgets.pages import descriptions
from regsel_widgets.pages.model import quality
from regsel_widgets.pages.shrinkage import Shrinkage, shrinkage_of
from regsel_widgets.state.settings import ShrinkageSettings
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import JobBar, field, menu, sized, switch, typed_number
from regsel_widgets.widgets.criterion_chooser import CostChooser
from regsel_widgets.widgets.panels.panel import Panel
from regsel_widgets.widgets.parts import Equation, Folded, Text, button, columns, row, show_if

METHODS = tuple(ShrinkageSettings.choices["estimator"])
SLIDERS = {"r": "r", "components": "Components", "epsilon": "ε"}


class ShrinkagePanel(Panel):
    """`result` and `model` are the current fit, and `code` repeats it."""

    section = "shrinkage"

    def build(self) -> list[w.Widget]:
        self.method = switch([(ESTIMATORS[name].label, name) for name in METHODS])
        self.scope = menu("Fit", [("all predictors", False), ("the chosen subset", True)], 150)
        # Sliders count whole steps, since a browser would round any other value and send it back.
        self._stops: dict[str, Floats] = {}
        self.sliders = {
            name: w.IntSlider(description=label, readout=False, **sized(label, 260))
            for name, label in SLIDERS.items()
        }
        self.fields = {name: field("", width=90) for name in SLIDERS}
        self.cost = CostChooser()
        self.resets = {
            "hkb": self._reset("Hoerl-Kennard-Baldwin", "r", "hkb"),
            "gcv": self._reset("GCV", "r", "gcv"),
            "components": self._reset("Cross-validated", "components", None),
            "epsilon": self._reset("Desai's ε", "epsilon", None),
        }
        for name in SLIDERS:
            self.on_edit(self.sliders[name], partial(self._slide, name))
            self.on_edit(self.fields[name], partial(self._type, name))
        self.bind(self.method, "estimator")
        self.bind(self.scope, "chosen_subset")
        for trait in ("C", "gamma"):
            self.bind(self.cost, trait, trait)
        tuning = {name: (self.sliders[name], self.fields[name]) for name in SLIDERS}
        self._tools = {
            "ridge": row(*tuning["r"], self.resets["hkb"], self.resets["gcv"]),
            "pcr": row(*tuning["components"], self.resets["components"]),
            "svr": w.VBox([row(*tuning["epsilon"], self.resets["epsilon"]), self.cost]),
        }
        self.verdict, self.notes = Text(style="callout"), Text(style="quiet")
        self.equation, self.quality = Equation(), Text(style="quiet")
        self.main = ChartView()
        self.side = ChartView(on_click=lambda _, count: self._set("components", count))
        self.table = w.HTML(_dom_classes=["rw-scroll"], layout={"max_height": "290px"})
        self.help = Folded("Formula")
        self.body.children = [
            columns(self.main, self.side),
            self.verdict,
            columns(self.table, w.VBox([self.equation, self.quality])),
            self.notes,
        ]
        controls = [row(self.method, self.scope), self.help, *self._tools.values()]
        return [*controls, JobBar(self.analysis.search.job), self.job_bar, self.message, self.body]

    def _reset(self, label: str, option: str, rule: str | None) -> w.Button:
        reset = button(label, f"Let this rule choose {option}")
        self.on(reset, lambda: self._set(option, rule))
        return reset

    def _slide(self, option: str, step: int) -> None:
        if option in self._stops:
            self._type(option, f"{self._stops[option][step]:.3g}")

    def _type(self, option: str, text: str) -> None:
        self._set(option, typed_number(SLIDERS[option], text))

    def _set(self, option: str, value: object) -> None:
        self.update(**{option: "hkb" if option == "r" and value is None else value})

    def show_settings(self) -> None:
        super().show_settings()
        for name, tools in self._tools.items():
            show_if(name == self.settings.estimator, tools)
        lead, formula = descriptions.ESTIMATORS[self.settings.estimator]
        self.help.show(formula, lead=lead)

    @property
    def needs_search(self) -> bool:
        return bool(self.settings.chosen_subset)

    def request(self) -> tuple[Any, ...]:
        settings, table, subset = self.settings, self.store.table, self.analysis.subset
        options = settings.keywords("estimator", *ESTIMATORS[settings.estimator].options)
        if settings.C != "percentile":
            options.pop("gamma", None)
        if settings.chosen_subset and subset is not None:
            options["terms"] = table.frame.design.names_in(subset)
        return table, options | {"estimator": settings.estimator}

    def compute(self, request: Any, watch: Watch) -> Shrinkage:
        (table, options), design = request, request[0].frame.design
        if isinstance(components := options.get("components"), int):
            width = len(design.columns_of(design.subset(options.get("terms"))))
            options = options | {"components": min(components, width)}
        watch.announce(f"Fitting: {ESTIMATORS[options['estimator']].label.lower()}")
        empty = options.get("terms") == ()
        if empty or not (found := shrinkage_of(fit.on(table, watch, **options))):
            raise InputError("The intercept alone has nothing to shrink. Fit all predictors.")
        return found

    @property
    def result(self) -> Model:
        model: Model = self.wait().model
        return model

    model = result

    @property
    def shown(self) -> tuple[Model | None, Model | None]:
        return (model := self.work.value and self.work.value.model), model

    def draw(self, result: Shrinkage) -> None:
        model = result.model
        self._mirror(result)
        self.main.show(result.charts[0])
        self.side.show(result.charts[1])
        self.verdict.show(" ".join(result.sentences).strip())
        self.equation.show_terms(model.equation)
        self.quality.show(quality(model))
        self.table.value = table_html(result.table, most=len(result.table))
        self.notes.show(*model.notes)

    def _mirror(self, result: Shrinkage) -> None:
        """Put the controls where the fit is."""
        model = result.model
        for name in set(SLIDERS) & set(ESTIMATORS[model.procedure.estimator].options):
            value, slider = getattr(model, name), self.sliders[name]
            self._stops[name] = result.stops
            with slider.hold_sync():
                slider.max = len(result.stops) - 1
                slider.value = int(np.abs(result.stops - value).argmin())
            self.fields[name].value = f"{value:.4g}"
        in_force = {n for n in ("components", "epsilon") if getattr(self.settings, n) is None}
        in_force.add(model.rule if isinstance(model, Ridge) else "")
        for name, reset in self.resets.items():
            reset.icon = "check" * (name in in_force)

    @property
    def code(self) -> str:
        return code(self.result)
