"""What the panels share: they follow an Analysis, and work and draw only while they can be seen."""

from collections.abc import Hashable
from typing import Any, ClassVar

import ipywidgets as w
import pandas as pd
import traitlets as t

from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.result import Presenter, Result
from regsel_widgets.checks import check_keywords
from regsel_widgets.core import Name, Watch
from regsel_widgets.design.spec import Names
from regsel_widgets.errors import InputError, Note
from regsel_widgets.pages.page import first_finding
from regsel_widgets.state.analysis import Analysis
from regsel_widgets.state.jobs import LOCK, Computation
from regsel_widgets.state.settings import SHARED_KEYWORDS, TABS, Section, Settings
from regsel_widgets.state.store import Store
from regsel_widgets.widgets.controls import Form, JobBar, show_value
from regsel_widgets.widgets.parts import set_class, show_if

SETTLE = 3.0  # seconds that a new widget's picture waits for a result


class Panel(Form, Presenter):
    """Takes the arguments of `rw.explore`, or an `analysis` to follow; and its own settings.

    A subclass names its `section` of the Settings, gives its parts from `build`, and fills them in
    `draw`. What it draws is the subset search, unless it has a `compute` of its own.
    """

    section: ClassVar[str] = ""
    active = t.Bool(True)
    revision = t.Int(0)  # It rises whenever the content changes.

    def __init__(
        self, data: Any = None, response: Name = None, predictors: Names = None, **options: Any
    ) -> None:
        kind, name = TABS.get(self.section, Section), type(self).__name__
        self._alone, as_tab = not isinstance(data, Analysis), options.pop("as_tab", False)
        check_keywords(name, options, [*kind.names(), *SHARED_KEYWORDS * self._alone])
        own = {key: options.pop(key) for key in kind.names() if key in options}
        if self._alone:
            data = Analysis(Store(data, Settings.of(response, predictors, **options)))
        elif response is not None or predictors is not None:
            raise InputError(f"A {name} that follows an analysis takes its columns from there.")
        self.analysis: Analysis = data
        self.store: Store = data.store
        # A panel outside a Workbench has settings of its own, so that several can follow one.
        self._key: Hashable = self.section if self._alone or as_tab else object()
        start = data.store.settings.tabs.get(self._key, kind())
        data.store.set_tab(self._key, start.edit(**self.normalised(own)))

        super().__init__()
        self._computes = type(self).compute is not Panel.compute
        self.work = Computation() if self._computes else data.search
        self.job, self.job_bar = self.work.job, JobBar(self.work.job)
        self.body = w.VBox(_dom_classes=["rw-hidden"])
        self._bound: list[tuple[w.Widget, str, str]] = []
        self._drawn: object = None
        self.arrange(*self.build())
        if self._alone:
            self.on_close(data.close)
        if self._computes:
            self.work.observe(self._follow, "revision")
            self.on_close(self.work.forget)
        data.observe(self._follow, "revision")
        self.on_close(data.unobserve, self._follow, "revision")
        self.observe(self._follow, "active")
        self._follow()

    def build(self) -> list[w.Widget]:
        """The parts. Among them are `job_bar`, and `body`, which holds whatever shows a result."""
        raise NotImplementedError

    @property
    def needs_search(self) -> bool:
        return not self._computes

    def request(self) -> Any:
        """All that `compute` depends on. It runs again whenever this changes."""
        return self.store.table

    def compute(self, request: Any, watch: Watch) -> Any:
        """Call an analysis. This runs on a worker thread, so it must not touch a widget."""

    def draw(self, value: Any) -> None:
        """Draw what the work gave, or has so far."""
        raise NotImplementedError

    def show_settings(self) -> None:
        """Put the controls where the settings are."""
        for control, trait, name in self._bound:
            show_value(control, getattr(self.settings, name), trait)

    @property
    def settings(self) -> Any:
        """This panel's Section."""
        return self.store.settings.tabs[self._key]

    def update(self, **changes: Any) -> None:
        """Change several of its settings as one step."""
        with LOCK:
            self.store.set_tab(self._key, self.settings.edit(**self.normalised(changes)))

    def normalised(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The changes as they are stored."""
        return changes

    def bind(self, control: w.Widget, name: str, trait: str = "value") -> Any:
        """Make a control show and edit one of the settings."""
        self._bound.append((control, trait, name))
        self.on_edit(control, lambda value: self.update(**{name: value}), trait)
        return control

    @property
    def result(self) -> Any:
        """What its function gives for these settings. It waits for running work."""
        return self.wait()

    def wait(self) -> Any:
        if self.needs_search:
            self.analysis.wait()
        with LOCK:
            self._start()
        return self.work.wait()

    @property
    def shown(self) -> tuple[Result | None, Model | None]:
        """The current result and its model, whose code, report and tables the user can save."""
        value = self.work.value
        return value, (value and value.chosen) if self._computes else self.analysis.model

    @property
    def subject(self) -> Result | None:
        """What its code repeats: the selected model, or else the result of its own work."""
        return self.shown[not self._computes]

    def presented(self) -> tuple[Any, Model | None]:
        self.wait()
        return self.shown

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables of what the panel shows, by name."""
        return tables_of(*self.shown)

    def settle(self, seconds: float = SETTLE) -> None:
        if self.needs_search:
            self.analysis.search.job.wait(seconds)
        self.job.wait(seconds)

    def finding(self, model: Model) -> list[Note]:
        """The advice's first finding. A Workbench has its own line for that."""
        return first_finding(model) if self._alone else []

    def may_start(self) -> bool:
        return True

    def redraw(self) -> None:
        self._drawn = None
        self._follow()

    @property
    def _has_inputs(self) -> bool:
        return not self.needs_search or self.analysis.search.value is not None

    def _start(self) -> None:
        if self.needs_search:
            self.analysis.start_search()
        if self._computes and self._has_inputs:
            self.work.ask(self.request(), self.compute)

    def _follow(self, _: object = None) -> None:
        with LOCK:
            if self._computes and not (self._has_inputs and self.request() == self.work.request):
                self.work.forget()
            if not self.active:
                return
            if self.may_start():
                self._start()
            search, value = self.analysis.search, self.work.value
            error = (search.error if self.needs_search else None) or self.work.error
            if (state := (value, error, search.value, self.store.settings)) != self._drawn:
                self._drawn = state
                self._show(value, error)

    def _show(self, value: Any, error: Exception | None) -> None:
        """What was drawn for earlier settings fades, and takes no clicks, until it is replaced."""
        set_class(self.body, "rw-stale", value is None and error is None)
        with self.mirroring():
            self.show_settings()
        self.show_error(error)
        drawn = False
        try:
            if value is not None and not error:
                with self.guard(), self.mirroring():
                    self.draw(value)
                    drawn = True
        finally:
            if value is not None or error:
                show_if(drawn, self.body)
            self.revision += 1


def tables_of(*results: Result | None) -> dict[str, pd.DataFrame]:
    tables = {name: table for each in results if each for name, table in each.tables.items()}
    return {name: table for name, table in tables.items() if not table.empty}
