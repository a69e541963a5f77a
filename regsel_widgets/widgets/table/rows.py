"""Filters on the rows, by range or by level, and their weights and groups."""

from typing import Any

import ipywidgets as w
import pandas as pd

from regsel_widgets.design.columns import MOST_LEVELS, levels_of
from regsel_widgets.design.spec import names
from regsel_widgets.errors import InputError
from regsel_widgets.state.columns import Columns
from regsel_widgets.widgets.controls import Form, field, menu, named, offer, typed_number
from regsel_widgets.widgets.parts import Text, button, row, show_if

_NONE = [("none", None)]


class RowSection(Form):
    def __init__(self, table: Columns) -> None:
        super().__init__()
        self.table = table
        self.column = menu("Keep rows by")
        self.low, self.high = field("from", width=120), field("to", width=130)
        self.levels = w.SelectMultiple(rows=5, layout={"width": "220px"})
        self._hint = Text(style="quiet")
        self.clear = button("Clear the filters", icon="times")
        self.weights, self.groups = menu("Weights"), menu("Groups")
        self.groups.tooltip = "Rows that belong together, such as those of one well"
        self.on_edit(self.column, lambda _: self.refresh())
        for end in (self.low, self.high):
            self.on_edit(end, lambda _: self._set(self._range()))
        self.on_edit(self.levels, lambda levels: self._set(list(levels) or None))
        self.on(self.clear, lambda: table.store.edit_table(where={}))
        self.on_edit(self.weights, lambda name: table.assign("weights", name))
        self.on_edit(self.groups, lambda name: table.assign("groups", name))
        self.arrange(
            row(self.column, self.low, self.high, self.levels, self._hint, self.clear),
            row(self.weights, self.groups),
        )

    def refresh(self) -> None:
        table, columns = self.table, self.table.data.columns
        others = named(name for name in columns if name != table.spec.response)
        if (name := self.column.value) not in columns:
            name = next(iter(table.spec.where or columns), None)
        with self.mirroring():
            offer(self.column, named(columns), name)
            offer(self.weights, _NONE + others, table.spec.weights)
            offer(self.groups, _NONE + others, table.spec.groups)
            if name in columns:
                self._show_filter(table.data[name], table.spec.where.get(name))
        show_if(table.spec.where, self.clear)

    def _show_filter(self, column: pd.Series, rule: Any) -> None:
        as_levels = column.name in names(self.table.spec.factors) or isinstance(rule, list | set)
        ranged = column.dtype.kind in "iufM" and (isinstance(rule, tuple) or not as_levels)
        show_if(ranged, self.low, self.high)
        show_if(not ranged, self.levels)
        if ranged:
            self.low.placeholder, self.high.placeholder = _text(column.min()), _text(column.max())
            self.low.value, self.high.value = map(_text, rule or (None, None))
            self._hint.show("Both ends are included.")
            return
        levels = levels_of(column)
        self.levels.options = named(levels[: 5 * MOST_LEVELS])
        self.levels.value = [level for level in levels[: 5 * MOST_LEVELS] if level in names(rule)]
        self._hint.show("Ctrl-click or ⌘-click for several.")

    def _range(self) -> tuple[Any, Any] | None:
        dates = self.table.data[self.column.value].dtype.kind == "M"
        low, high = (
            _typed_date(end.value) if dates else typed_number("Each end of the range", end.value)
            for end in (self.low, self.high)
        )
        return None if low is None and high is None else (low, high)

    def _set(self, rule: Any) -> None:
        where = {**self.table.spec.where, self.column.value: rule}
        self.table.store.edit_table(where={k: v for k, v in where.items() if v is not None})


def _typed_date(text: str) -> pd.Timestamp | None:
    try:
        return pd.Timestamp(text) if text.strip() else None
    except ValueError:
        raise InputError("Each end of the range must be a date, such as 2020-12-31.") from None


def _text(value: Any) -> str:
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
