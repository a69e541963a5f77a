"""The model frame: a Design, with the table and the terms that give its arrays their meaning."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from regsel_widgets.core import Bools, Design, Floats, Ints, Name
from regsel_widgets.core.folds import SerialDependence, Units, held_out_units, serial_dependence
from regsel_widgets.core.simultaneous import SimultaneousConstant
from regsel_widgets.design.columns import check_names
from regsel_widgets.design.spec import Names, TableSpec, names
from regsel_widgets.design.table import fingerprint
from regsel_widgets.design.terms import TRANSFORMS, Term, Variable, spans
from regsel_widgets.errors import InputError, Note

if TYPE_CHECKING:
    from regsel_widgets.design.formula import Encoder


@dataclass(frozen=True, eq=False, repr=False)
class ModelFrame:
    """`rows` are the positions in `data` of the design's rows. `attrs` are those of the table."""

    design: Design
    terms: tuple[Term, ...]
    response: Variable
    encoder: "Encoder | None"
    data: pd.DataFrame
    rows: Ints
    attrs: Mapping[str, Any]
    spec: TableSpec
    notes: tuple[Note, ...]

    @property
    def units(self) -> Mapping[Name, str]:
        return self.attrs.get("units") or {}

    @property
    def index(self) -> pd.Index:
        return self.data.index[self.rows]

    @property
    def labels(self) -> list[Name]:
        """One for each column of the design."""
        return [label for term in self.terms for label in term.labels]

    @cached_property
    def serial_dependence(self) -> SerialDependence:
        return serial_dependence(self.design)

    @cached_property
    def held_out_units(self) -> Units:
        """The groups, or the blocks of a log, or else the rows."""
        return held_out_units(self.design)

    @cached_property
    def simultaneous_constant(self) -> SimultaneousConstant:
        return SimultaneousConstant(self.design)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.data, self.attrs)

    def take(self, rows: Ints) -> Self:
        return replace(self, design=self.design.take(rows), rows=self.rows[rows])

    @cached_property
    def memo(self) -> dict[str, Any]:
        """For what higher layers work out from this frame alone."""
        return {}

    def only(self, subset: Bools, design: Design) -> Self:
        """The same rows with only some of the terms, whose `design` is given."""
        if subset.all():
            return self
        terms, places = self.terms_in(subset), spans(design.widths)
        # The spec must give these rows again, though the other terms no longer cost any.
        lost = np.setdiff1d(np.arange(len(self.data)), self.rows)
        spec = replace(self.spec, predictors=design.names, drop_rows=lost)
        if self.encoder:
            left, right = self.encoder.text.partition("~")[0], " + ".join(map(str, design.names))
            formula = f"{left.strip()} ~ {right or 1}"
            spec = replace(spec, response=formula, predictors=None)
        terms = [replace(term, columns=at) for term, at in zip(terms, places, strict=True)]
        return replace(self, design=design, terms=tuple(terms), spec=spec)

    def subset(self, wanted: Names) -> Bools:
        """The mask of the terms that the user named, and of those that they need."""
        check_names(names(wanted), self.design.names, "predictor")
        return self.design.subset(names(wanted))

    def terms_in(self, subset: Bools) -> list[Term]:
        return [self.terms[position] for position in np.flatnonzero(subset)]

    def encode(self, new_rows: Any, subset: Bools, strict: bool = True) -> pd.DataFrame:
        """The subset's columns for new rows, with NaN where a value is missing.

        Unless `strict`, what a formula cannot work out is NaN too, and no error.
        """
        terms, new_rows = self.terms_in(subset), self._table(new_rows, subset)
        if self.encoder:
            columns = self.encoder.encode(new_rows, terms, strict)
        else:
            columns = [c for term in terms for c in term.variables[0].encode(new_rows[term.name])]
        return pd.DataFrame(np.reshape(columns, (len(columns), len(new_rows))).T, new_rows.index)

    def encode_each(self, new_rows: Any, subset: Bools) -> tuple[pd.DataFrame, np.ndarray]:
        """The same with NaN for any row that cannot be used, and for each row the reason."""
        table = self._table(new_rows, subset)
        problems = np.full(len(table), "", object)
        for variable in self.variables_in(subset):
            reasons = variable.problems(column := table[variable.name])
            if (bad := reasons != "").any():
                problems[bad] += np.where(problems[bad] == "", "", "; ") + reasons[bad]
                table[variable.name] = column.astype(object).mask(bad)
        x = self.encode(table, subset, strict=False)
        labels = np.array(self.labels, object)[self.design.columns_of(subset)]
        for label, (_, column) in zip(labels, x.items(), strict=True):
            problems[(problems == "") & column.isna().to_numpy()] = (
                f"{label} is not a finite number"
            )
        return x, problems

    def variables_in(self, subset: Bools) -> list[Variable]:
        return list(dict.fromkeys(v for term in self.terms_in(subset) for v in term.variables))

    def _table(self, new_rows: Any, subset: Bools) -> pd.DataFrame:
        if isinstance(new_rows, pd.Series):
            new_rows = new_rows.to_dict()
        if isinstance(new_rows, Mapping):
            several = any(map(np.ndim, new_rows.values()))
            new_rows = pd.DataFrame(dict(new_rows) if several else [new_rows])
        if not isinstance(new_rows, pd.DataFrame) or new_rows.columns.has_duplicates:
            raise InputError("New rows must be a DataFrame or a dict, with each column named once.")
        check_names((variable.name for variable in self.variables_in(subset)), new_rows.columns)
        return new_rows.copy(deep=False)

    def fitted_scale(self, values: Floats) -> Floats:
        """Apply the response's transform."""
        transform = self.response.transform
        with np.errstate(divide="ignore"):
            return TRANSFORMS[transform].apply(values) if transform else values

    def original_units(self, values: Floats) -> Floats:
        """Undo the response's transform."""
        transform = self.response.transform
        with np.errstate(over="ignore"):
            return TRANSFORMS[transform].undo(values) if transform else values
