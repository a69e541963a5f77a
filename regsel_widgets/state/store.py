"""Holds the table and the Settings, and tells the widgets when either changes."""

import os
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd
import traitlets as t

from regsel_widgets.checks import check_keywords
from regsel_widgets.core import FrozenDict, Name
from regsel_widgets.data.samples import SAMPLES, load_sample
from regsel_widgets.design.build import Table, is_formula
from regsel_widgets.design.columns import kind_of, why_unusable
from regsel_widgets.design.spec import TABLE_KEYWORDS, Names, TableSpec, names
from regsel_widgets.design.table import plain_table
from regsel_widgets.state.jobs import LOCK
from regsel_widgets.state.settings import Section, Settings

TABLE_SETTINGS = ("response", "predictors", *TABLE_KEYWORDS, "include")


class Store(t.HasTraits):
    """`revision` rises once for each change. An edit that is refused changes nothing.

    `source` is the user's own DataFrame. `table` has it as it was when it was given, so that
    editing it in place cannot alter a result half way.
    """

    revision = t.Int(0)

    def __init__(self, source: Any, settings: Settings) -> None:
        """`source` is a DataFrame, a sample's name or a path."""
        super().__init__()
        self.source = _read(source)
        self._as_given, data = _copy(self.source), plain_table(self.source)
        self.settings = replace(settings, table=_with_response(settings.table, data))
        self.table = Table(data, self.settings.table)

    def update(self, **changes: Any) -> None:
        """Change some fields of the Settings."""
        with LOCK:
            self._commit(replace(self.settings, **changes))

    def edit_search(self, **changes: Any) -> None:
        with LOCK:
            self.update(search=self.settings.search.edit(**changes))

    def set_tab(self, key: Hashable, section: Section | None) -> None:
        """None removes it."""
        with LOCK:
            tabs = {**self.settings.tabs, key: section}
            self.update(tabs=FrozenDict({name: each for name, each in tabs.items() if each}))

    def edit_table(self, data: pd.DataFrame | None = None, **changes: Any) -> None:
        """Change how the table is used. New `data` keep the settings, if they have the response."""
        check_keywords("The table", changes, TABLE_SETTINGS)
        with LOCK:
            include = names(changes.pop("include", self.settings.include))
            if data is not None:
                response = changes.get("response", self.table.spec.response)
                plain = plain_table(data)
                if response not in plain.columns and not is_formula(plain, response):
                    return self.load(data)
                changes = {"drop_rows": ()} | changes
            spec = replace(self.settings.table, **changes)
            return self._commit(replace(self.settings, table=spec, include=include), data)

    def load(
        self, source: Any = None, response: Name = None, predictors: Names = None, **table: Any
    ) -> None:
        """Start afresh on a DataFrame, a sample's name or a path."""
        check_keywords("The table", table, TABLE_SETTINGS)
        data, include = _read(source), names(table.pop("include", None))
        spec = _with_response(TableSpec(response, predictors, **table), plain_table(data))
        with LOCK:
            self._commit(replace(self.settings, table=spec, include=include), data)

    def source_was_edited(self) -> bool:
        return not self.source.equals(self._as_given)

    def _commit(self, settings: Settings, source: pd.DataFrame | None = None) -> None:
        old, table = self.settings, self.table
        if source is not None or settings.table != old.table:
            table = Table(table.data if source is None else plain_table(source), settings.table)
            settings = settings.after(self.table, table)
        elif (settings.include, settings.search) != (old.include, old.search):
            settings = replace(settings, picked=None)
        if source is not None:
            self.source, self._as_given = source, _copy(source)
        if table is not self.table or settings != old:
            self.settings, self.table = settings, table
            self.revision += 1


def _copy(source: Any) -> Any:
    return source.copy(deep=False) if isinstance(source, pd.DataFrame) else source


def _read(source: Any) -> Any:
    if source is None or (isinstance(source, str) and source in SAMPLES):
        return load_sample(source or "cement")
    if isinstance(source, str | os.PathLike):
        from regsel_widgets.data.read import read_table

        return read_table(source)
    return source


def _with_response(spec: TableSpec, data: pd.DataFrame) -> TableSpec:
    """If the spec has none: a sample's own response, or else the last column of numbers."""
    if spec.response is not None:
        return spec
    if data.attrs.get("response") in data.columns:
        return replace(spec, response=data.attrs["response"])
    backwards = data.columns[::-1]
    usable = (n for n in backwards if kind_of(data[n]) == "number" and not why_unusable(data[n]))
    return replace(spec, response=next(usable, next(iter(backwards), None)))
