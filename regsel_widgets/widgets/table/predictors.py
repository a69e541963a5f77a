"""One line for each column: free, forced in or left out, and how it is treated."""

from html import escape

import ipywidgets as w

from regsel_widgets.core import Name
from regsel_widgets.design.columns import describe, kind_of
from regsel_widgets.design.terms import TRANSFORMS
from regsel_widgets.state.columns import Columns
from regsel_widgets.widgets.controls import Form, menu, offer, switch
from regsel_widgets.widgets.parts import Text, button, row, show_if

_PAGE = 20
_ROLES = {"free": "The search decides", "in": "In every subset", "out": "In no subset"}
TRANSFORM_OPTIONS = [("as is", ""), *((name, name) for name in TRANSFORMS)]


class _Line(w.HBox):
    def __init__(self) -> None:
        self.column: Name = None
        self.label = w.HTML(layout={"flex": "1"})
        self.role = switch([(role.title(), role) for role in _ROLES], tooltips=[*_ROLES.values()])
        self.treatment = menu(options=[*TRANSFORM_OPTIONS, ("factor", "factor")], width=84)
        super().__init__([self.label, self.role, self.treatment], _dom_classes=["rw-predictor"])


class PredictorSection(Form):
    def __init__(self, table: Columns) -> None:
        super().__init__()
        self.table = table
        self.lines: list[_Line] = []
        self._grid = w.Box(_dom_classes=["rw-predictors"])
        self.page = menu("Columns", width=110)
        self.all_free, self.all_out = button("All free"), button("All out")
        self._formula = Text(
            "The formula names the predictors. Choose a column as the response to edit them here."
        )
        self.on_edit(self.page, lambda _: self.refresh())
        self.on(self.all_free, lambda: table.store.edit_table(predictors=None, include=()))
        self.on(self.all_out, lambda: table.store.edit_table(predictors=(), include=()))
        hint = Text("Free: the search decides. In: in every subset. Out: left out.", style="quiet")
        self.on_close(lambda: setattr(self._grid, "children", self.lines))  # All are closed.
        self._tools = row(self.all_free, self.all_out, self.page, hint)
        self.arrange(self._formula, self._tools, self._grid)

    def refresh(self) -> None:
        table = self.table
        show_if(table.has_formula, self._formula)
        show_if(not table.has_formula, self._tools, self._grid)
        names = table.candidates()
        starts = range(0, len(names), _PAGE)
        start = self.page.value if self.page.value in starts else 0
        show_if(len(starts) > 1, self.page)
        shown = names[start : start + _PAGE]
        self.lines += [self._new_line() for _ in range(len(shown) - len(self.lines))]
        with self.mirroring():
            pages = [(f"{s + 1} to {min(s + _PAGE, len(names))}", s) for s in starts]
            offer(self.page, pages, start)
            for line, name in zip(self.lines, shown, strict=False):
                self._fill(line, name)
        self._grid.children = self.lines[: len(shown)]

    def _new_line(self) -> _Line:
        line = _Line()
        self.on_edit(line.role, lambda role: self.table.set_role([line.column], role))
        self.on_edit(line.treatment, lambda how: self.table.treat(line.column, how))
        return line

    def _fill(self, line: _Line, name: Name) -> None:
        column = self.table.data[name]
        missing = int(column.isna().sum())
        about = self.table.why_out(name) or describe(column)
        about += f", {missing:,} missing" * bool(missing)
        line.column = name
        line.label.value = f'<b>{escape(str(name))}</b> <span class="rw-quiet">{about}</span>'
        line.role.value, line.treatment.value = self.table.role(name), self.table.treatment(name)
        labels = kind_of(column) in ("factor", "other")
        line.treatment.disabled = labels and not line.treatment.value
