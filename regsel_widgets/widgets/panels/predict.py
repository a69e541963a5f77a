"""Predictions from the selected model, for typed values or for a file."""

from typing import Any

import ipywidgets as w
import pandas as pd

from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.prediction import interval_sentence, predictions, typical_row
from regsel_widgets.core import Name
from regsel_widgets.core.watch import Watch
from regsel_widgets.data.read import read_table
from regsel_widgets.design.terms import Variable
from regsel_widgets.errors import InputError
from regsel_widgets.export.files import is_log, to_csv, to_las
from regsel_widgets.formatting import number, table_html
from regsel_widgets.pages.methods_rows import depth_column
from regsel_widgets.pages.page import axis_label
from regsel_widgets.pages.prediction import prediction_chart, prediction_sentences
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import (
    JobBar,
    as_label,
    field,
    menu,
    named,
    switch,
    typed_number,
)
from regsel_widgets.widgets.panels.panel import Panel
from regsel_widgets.widgets.parts import (
    Equation,
    Text,
    button,
    columns,
    dispose,
    row,
    set_class,
    show_if,
)
from regsel_widgets.widgets.transfer import Download, FilePicker

_SOURCES = [("Typed values", "typed"), ("Another file", "file"), ("This table", "table")]


class PredictPanel(Panel):
    """`result` is what `predictions` gives for the selected model and the new rows."""

    section = "predict"

    def build(self) -> list[w.Widget]:
        self.rows: pd.DataFrame | None = None
        self.table: pd.DataFrame | None = None
        self._file: pd.DataFrame | None = None
        self.fields: dict[Name, w.Widget] = {}
        self._model: Model | None = None
        self.equation, self.source = Equation(), switch(_SOURCES)
        self._form, self.picker = row(), FilePicker(self, self._read)
        self.verdict, self.caveat = Text(style="callout"), Text(style="quiet")
        self.chart = ChartView(260, quick_points=True)
        self.cells = w.HTML(_dom_classes=["rw-scroll"])
        self.as_csv = button("Save as CSV", icon="table")
        self.as_las = button("Save as LAS", icon="file")
        self.link, self._many = Download(), columns(self.chart, self.cells)
        self.bind(self.source, "source")
        self.on(
            self.as_csv, lambda: self.link.offer("predictions.csv", to_csv(*self.tables().values()))
        )
        self.on(self.as_las, self._save_log)
        saving = row(self.as_csv, self.as_las, self.link)
        self.body.children = [self.verdict, self._many, self.caveat, saving]
        self._asking = w.VBox([self.equation, self.source, self._form, self.picker])
        self.observe(self._show_inputs, "revision")
        show_if(False, self._asking)
        return [
            JobBar(self.analysis.search.job),
            self.job_bar,
            self._asking,
            self.message,
            self.body,
        ]

    def _show_inputs(self, _: object) -> None:
        """They outlast a mistyped value, but not the model that they belong to."""
        show_if(self._model and not (self.work.error or self.analysis.search.error), self._asking)
        set_class(self._asking, "rw-stale", self.work.value is None)

    @property
    def result(self) -> pd.DataFrame:
        """It waits for the search."""
        _, model = self.presented()
        assert model
        return predictions(model, self._new_rows(model))

    def _new_rows(self, model: Model) -> pd.DataFrame:
        if self.settings.source == "table":
            return self.store.table.data
        if self.settings.source == "typed":
            typed = self._typed(model).items()
            return pd.DataFrame([{v.name: _entered(v, value) for v, value in typed}])
        if self._file is None:
            raise InputError("Open a file that has the model's predictors as columns.")
        return self._file

    def _typed(self, model: Model) -> dict[Variable, Any]:
        """What each field holds: the user's entry, or else a typical value."""
        given, typed = self.settings.values, {}
        for variable, usual in typical_row(model).items():
            entry = given.get(variable.name)
            if variable.levels is not None:
                typed[variable] = entry if entry in variable.levels else usual
            else:
                typed[variable] = number(usual, 6).replace(",", "") if entry is None else str(entry)
        return typed

    @property
    def needs_search(self) -> bool:
        return True

    def request(self) -> Model | None:
        return self.analysis.model

    def compute(self, request: Model, watch: Watch) -> Model:
        request.held_out_errors(watch)
        return request

    def draw(self, model: Model) -> None:
        source = self.settings.source
        if model is not self._model:
            self._lay_out_fields(model)
        for variable, value in self._typed(model).items():
            self.fields[variable.name].value = value
        self.equation.show_terms(model.equation)
        show_if(source == "typed", self._form)
        show_if(source == "file", self.picker)
        self.rows = self.table = None
        self.link.clear()
        rows = self._new_rows(model)
        self.table, self.rows = predictions(model, rows), rows
        self.verdict.show(*prediction_sentences(model, self.table))
        notes = rows.attrs.get("notes", ()) if source == "file" else ()
        self.caveat.show(interval_sentence(model), *notes)
        show_if(len(rows) > 1, self._many)
        show_if(is_log(rows), self.as_las)
        if len(rows) > 1:
            response = model.frame.spec.response
            along = rows.columns[0] if is_log(rows) else depth_column(rows, response)
            depth = None if along is None else rows[along]
            self.chart.show(prediction_chart(model, self.table, depth))
            self.cells.value = table_html(self.table, most=12)

    @property
    def shown(self) -> tuple[Model | None, Model | None]:
        return self.analysis.model, self.analysis.model

    def tables(self) -> dict[str, pd.DataFrame]:
        if self.rows is None or self.table is None:
            return {}
        return {"predictions": pd.concat([self.rows, self.table], axis=1)}

    def _lay_out_fields(self, model: Model) -> None:
        self._model, old = model, self.fields.values()
        self.fields = {v.name: self._field(model, v) for v in self._typed(model)}
        self._form.children = list(self.fields.values())
        for control in old:
            dispose(control)

    def _field(self, model: Model, variable: Variable) -> w.Widget:
        def edit(value: Any) -> None:
            self.update(values={**self.settings.values, variable.name: value})

        label, levels = as_label(axis_label(model.frame, Variable(variable.name))), variable.levels
        control = field(label, width=100) if levels is None else menu(label, named(levels), 110)
        self.on_edit(control, edit)
        return control

    def _read(self, source: Any) -> None:
        self._file = read_table(source)
        self.redraw()

    def _save_log(self) -> None:
        assert self._model and self.rows is not None and self.table is not None
        name = self._model.frame.response.name
        curves = to_las(self.rows, self.table, name, self._model.frame.units.get(name, ""))
        self.link.offer("predictions.las", curves)


def _entered(variable: Variable, entry: Any) -> Any:
    if variable.levels is not None:
        return entry
    if (value := typed_number(variable.name, entry)) is None:
        raise InputError(f"Type a value for {variable.name}.")
    return float(value)
