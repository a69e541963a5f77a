"""The part that each column plays, and the edits that change it."""

from contextlib import suppress
from typing import Literal

import pandas as pd

from regsel_widgets.core import Name
from regsel_widgets.design.build import SPARSE, Table, is_formula, usual_groups
from regsel_widgets.design.columns import why_unusable
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import Names, TableSpec, names
from regsel_widgets.errors import InputError
from regsel_widgets.state.store import Store

Role = Literal["free", "in", "out"]


class Columns:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._built: tuple[Table | None, ModelFrame | None] = None, None
        self._judged: pd.DataFrame | None = None
        self._reasons: dict[tuple[Name, bool], str] = {}

    @property
    def data(self) -> pd.DataFrame:
        return self.store.table.data

    @property
    def spec(self) -> TableSpec:
        return self.store.table.spec

    @property
    def frame(self) -> ModelFrame | None:
        """None for a table that cannot be used as it is set up. The panels say why."""
        if self._built[0] is not self.store.table:
            self._built = self.store.table, None
            with suppress(InputError, MemoryError):
                self._built = self.store.table, self.store.table.frame
        return self._built[1]

    @property
    def has_formula(self) -> bool:
        return is_formula(self.data, self.spec.response)

    def candidates(self) -> list[Name]:
        """The columns that could be predictors."""
        taken = (self.spec.response, self.spec.weights, self.spec.groups)
        return [name for name in self.data.columns if name not in taken]

    def why_out(self, name: Name) -> str:
        """Why a column is no predictor by default; empty if it is one."""
        if name == usual_groups(self.data) and self.spec.groups is None:
            return "groups the rows"
        notes = self.frame.notes if self.frame else ()
        if any(note.kind == "sparse_columns" and name in note.columns for note in notes):
            return SPARSE
        if self._judged is not self.data:
            self._judged, self._reasons = self.data, {}
        if (key := (name, name in self.spec.factors)) not in self._reasons:
            self._reasons[key] = why_unusable(self.data[name], key[1])
        return self._reasons[key]

    def chosen(self) -> list[Name]:
        """The predictors, free or forced in."""
        if self.spec.predictors is None:
            return [name for name in self.candidates() if not self.why_out(name)]
        return list(self.spec.predictors)

    def role(self, name: Name) -> Role:
        if name in self.store.settings.include:
            return "in"
        return "free" if name in self.chosen() else "out"

    def set_role(self, columns: Names, role: Role) -> None:
        columns, before = names(columns), self.chosen()
        chosen = [n for n in self.candidates() if (role != "out" if n in columns else n in before)]
        include = [name for name in self.store.settings.include if name not in columns]
        self.store.edit_table(
            predictors=self.spec.predictors if chosen == before else chosen,
            include=(*include, *(columns if role == "in" else ())),
        )

    def assign(self, part: Literal["response", "weights", "groups"], name: Name) -> None:
        """Give a column a part other than predictor. The column that had it may be one again."""
        old, predictors = getattr(self.spec, part), self.spec.predictors
        if predictors is not None:
            back = [old] if old in self.data.columns and not self.why_out(old) else []
            predictors = _without((*predictors, *back), name)
        include = () if self.has_formula and part == "response" else self.store.settings.include
        changes = {"predictors": predictors, "factors": _without(self.spec.factors, name)}
        self.store.edit_table(None, **{part: name}, **changes, include=_without(include, name))

    def treatment(self, name: Name) -> str:
        """A transform, "factor", or "" for a column used as it is."""
        return "factor" if name in self.spec.factors else self.spec.transforms.get(name, "")

    def treat(self, name: Name, treatment: str) -> None:
        transforms = {key: value for key, value in self.spec.transforms.items() if key != name}
        if treatment not in ("", "factor"):
            transforms[name] = treatment
        factors = (*_without(self.spec.factors, name), *([name] if treatment == "factor" else []))
        self.store.edit_table(transforms=transforms, factors=factors)

    def toggle_row(self, position: int) -> None:
        """Leave a row out, or bring it back."""
        self.store.edit_table(drop_rows={*self.spec.drop_rows} ^ {position})


def _without(given: tuple[Name, ...], name: Name) -> tuple[Name, ...]:
    return tuple(other for other in given if other != name)
