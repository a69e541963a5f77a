"""The whole analysis in one widget."""

from html import escape
from pkgutil import resolve_name
from typing import Any

import ipywidgets as w
import pandas as pd

from regsel_widgets.analyses.advice.advice import Advice
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.result import Presenter
from regsel_widgets.analyses.subsets import Subsets
from regsel_widgets.checks import check_choice
from regsel_widgets.core import Name
from regsel_widgets.design.spec import Names
from regsel_widgets.export.code import code
from regsel_widgets.state.analysis import Analysis
from regsel_widgets.state.settings import Settings
from regsel_widgets.state.store import Store
from regsel_widgets.widgets.advice_line import AdviceLine
from regsel_widgets.widgets.controls import Form, toggle
from regsel_widgets.widgets.cp_plot import CpPlot
from regsel_widgets.widgets.criterion_chooser import CriterionChooser
from regsel_widgets.widgets.data_selector import DataSelector
from regsel_widgets.widgets.export_drawer import ExportDrawer
from regsel_widgets.widgets.parts import show_if

# Each tab's title, with its name in the Settings and its class. One is built when first opened.
PANELS = {
    "Subsets": ("subsets", "subsets:SubsetsPanel"),
    "Collinearity": ("collinearity", "collinearity:CollinearityPanel"),
    "Stepwise": ("stepwise", "stepwise:StepwisePanel"),
    "Shrinkage": ("shrinkage", "shrinkage:ShrinkagePanel"),
    "Validation": ("validation", "validation:ValidationPanel"),
    "Six methods": ("six_methods", "methods:MethodsPanel"),
    "Predict": ("predict", "predict:PredictPanel"),
}


class Workbench(Form, Presenter):
    """Takes the arguments of `explore`.

    `selector` is its DataSelector, `chooser` its CriterionChooser and `plot` its CpPlot.
    `result`, `model` and `code` wait for any search that is running.
    """

    def __init__(
        self, data: Any = None, response: Name = None, predictors: Names = None, **options: Any
    ) -> None:
        self.store = Store(data, Settings.of(response, predictors, **options))
        super().__init__()
        self.selector, self.chooser = DataSelector(self.store), CriterionChooser(self.store)
        self.analysis = Analysis(self.store)
        self.on_close(self.analysis.close)
        self.code_toggle, self.export_toggle = toggle("Code", "code"), toggle("Export", "download")
        self.code_view, self.export = w.HTML(), ExportDrawer()
        self.selector.footer.children += (self.code_toggle, self.export_toggle)

        self.panels: dict[str, Any] = {}
        pages = [w.VBox([self.chooser] * (title == "Subsets")) for title in PANELS]
        self.tabs = w.Tab(pages, titles=list(PANELS))
        self.on_edit(self.tabs, lambda at: self.show_panel([*PANELS][at or 0]), "selected_index")
        for control in (self.code_toggle, self.export_toggle):
            self.on(control, self._show_exports)
        self._show_tab()
        self.store.observe(self._show_tab, "revision")
        self.advice_line = AdviceLine(self.analysis, self.show_panel)
        self.arrange(self.selector, self.code_view, self.export, self.advice_line, self.tabs)

    def show_panel(self, title: str) -> Any:
        """Bring a tab to the front, and give its panel."""
        check_choice("title", title, PANELS)
        self.store.update(tab=PANELS[title][0])
        return self._panel(title)

    @property
    def _front(self) -> str:
        return next(title for title, (name, _) in PANELS.items() if name == self.store.settings.tab)

    def _panel(self, title: str) -> Any:
        if title not in self.panels:
            kind = resolve_name(f"{__package__}.panels.{PANELS[title][1]}")
            panel = self.panels[title] = kind(self.analysis, as_tab=True)
            panel.active = title == self._front
            panel.observe(self._show_exports, "revision")
            self.tabs.children[[*PANELS].index(title)].children += (panel,)
        return self.panels[title]

    def _show_tab(self, _: object = None) -> None:
        front = self._front
        if front in self.panels and self.panels[front].active:
            return
        with self.mirroring():
            self.tabs.selected_index = [*PANELS].index(front)
        for title, panel in self.panels.items():
            panel.active = title == front
        self._panel(front)
        self._show_exports()

    @property
    def settings(self) -> dict[str, Any]:
        """All that is set on every tab, as plain data: `explore(data, **settings)` repeats it."""
        return self.store.settings.keywords()

    @property
    def subsets(self) -> Any:
        """The Subsets panel."""
        return self._panel("Subsets")

    @property
    def plot(self) -> CpPlot:
        plot: CpPlot = self.subsets.plot
        return plot

    @property
    def data(self) -> pd.DataFrame:
        """The table that the results come from, whatever was since done to the one given."""
        return self.store.table.data.copy(deep=False)

    @property
    def result(self) -> Subsets:
        """The current `best_subsets` result."""
        return self.analysis.wait()

    @property
    def model(self) -> Model:
        """The selected model: the rule's choice, or the user's pick."""
        return self.presented()[1]

    @property
    def code(self) -> str:
        """A script that rebuilds `model`: from its file if it has one, or else from `data`."""
        return code(self.model)

    @property
    def advice(self) -> Advice:
        """What `advise` says of the table as it is set up."""
        self.advice_line.wake()
        return self.advice_line.result

    def pick(self, terms: Names) -> None:
        """Show the model of these terms. None returns to the rule's choice."""
        self.analysis.pick(terms)

    def presented(self) -> tuple[Subsets, Model]:
        result, model = self.analysis.wait(), self.analysis.model
        assert model
        return result, model

    def _show_exports(self, _: object = None) -> None:
        """Code and downloads are those of the tab in front."""
        if not (panel := self.panels.get(self._front)):
            return
        show_if(self.code_toggle.value, self.code_view)
        show_if(self.export_toggle.value, self.export)
        if self.code_toggle.value:
            shown = panel.subject
            script = "# There is no result yet." if shown is None else code(shown)
            self.code_view.value = f"<pre>{escape(script)}</pre>"
        if self.export_toggle.value:
            self.export.show(panel)

    def settle(self) -> None:
        self.panels[self._front].settle()

    def __repr__(self) -> str:
        return f"Workbench(response={self.selector.response!r})"


def explore(
    data: Any = None, response: Name = None, predictors: Names = None, **options: Any
) -> Workbench:
    """Open the Workbench.

    `data` is a DataFrame, a sample's name or a path, and the cement sample by default. `response`
    is a column or a formula: by default a sample's own, or the last column of numbers. The other
    arguments are those of `best_subsets`, or all that a Workbench's `settings` gives.
    """
    return Workbench(data, response, predictors, **options)
