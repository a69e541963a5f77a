"""One line on the nature of the data, with a button that acts on it."""

import threading
from collections.abc import Callable

import ipywidgets as w

from regsel_widgets.analyses.advice.advice import Advice, advise
from regsel_widgets.core import Watch
from regsel_widgets.design.build import Table
from regsel_widgets.errors import InputError
from regsel_widgets.formatting import clip_text
from regsel_widgets.pages.advice import advice_sentence, evidence_lines, next_step
from regsel_widgets.state.analysis import Analysis
from regsel_widgets.state.jobs import LOCK
from regsel_widgets.widgets.controls import toggle
from regsel_widgets.widgets.panels.panel import Panel
from regsel_widgets.widgets.parts import Text, button, dispose, row, show_if

HEAD_START = 0.3  # seconds, in which the Workbench reaches the screen


class AdviceLine(Panel):
    """`result` is what `advise` gives. `show_panel` brings a tab to the front."""

    def __init__(self, analysis: Analysis, show_panel: Callable[[str], object]) -> None:
        self._show_panel = show_panel
        super().__init__(analysis, as_tab=True)
        self.layout.min_height = "48px"  # Room is kept, so that the tabs hold still.
        self._timer = threading.Timer(HEAD_START, self.wake)
        self._timer.name, self._timer.daemon = "regsel", True
        self._timer.start()
        self.on_close(self._timer.cancel)
        self.on_close(dispose, self.job_bar)  # It is never shown.

    def wake(self) -> None:
        with LOCK:
            self.active = self.comm is not None

    def build(self) -> list[w.Widget]:
        self.active = False
        self.line, self.evidence = Text(), Text()
        self.line.layout.flex = "1 1 260px"
        self.apply = button("", button_style="primary")
        self.why = toggle("Evidence")
        self.on(self.apply, self._apply)
        drawer = w.VBox([self.evidence], _dom_classes=["rw-drawer", "rw-hidden"])
        self.on(self.why, lambda: show_if(self.why.value, drawer))
        bar = row(Text("Advice", style="heading"), self.line, w.HBox([self.apply, self.why]))
        bar.layout.grid_gap, bar.layout.min_height = "0 8px", "46px"
        self.body.children = [bar, drawer]
        return [self.body]

    def may_start(self) -> bool:
        """The Cp plot comes first: new advice waits until the search has something to show."""
        search = self.analysis.search
        return search.request is None or bool(search.value or search.error)

    def show_error(self, error: BaseException | None) -> None:
        """The tab in front already says what is wrong with the table."""
        repeated = isinstance(error, InputError) and error.note.kind != "memory"
        super().show_error(None if repeated else error)

    def compute(self, request: Table, watch: Watch) -> Advice:
        return advise.on(request, watch)

    def draw(self, result: Advice) -> None:
        self._step = next_step(result, self.store.settings.search.criterion)
        self.line.show(advice_sentence(result, self._step))
        self.evidence.show(*evidence_lines(result))
        self.apply.description = clip_text(self._step.label, 32)
        show_if(self._step.action, self.apply)

    def _apply(self) -> None:
        advice, store, action = self.work.value, self.store, self._step.action
        if advice is None:  # The table has changed since the button was drawn.
            return
        if action == "leave_out":
            self.analysis.columns.set_role(advice.leave_out, "out")
        elif action == "transform":
            store.edit_table(transforms={**store.table.spec.transforms, **advice.transforms})
        elif action == "criterion":
            store.edit_search(criterion=advice.selector)
        elif action == "stepwise":
            self._show_panel("Stepwise")
