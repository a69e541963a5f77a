"""What every result has. The notebook, the panels, the exports and the command read only this."""

import copy
import pkgutil
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

import numpy as np
import pandas as pd

from regsel_widgets.analyses.citations import DRAPER
from regsel_widgets.core import FrozenDict
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import TableSpec
from regsel_widgets.errors import InputError, Note
from regsel_widgets.formatting import NO_MATH, table_html, table_text

_EDITABLE = (pd.DataFrame, pd.Series, np.ndarray, list, dict)


@dataclass(frozen=True)
class Call:
    """The call that made a result: `function(data, response, predictors, **options, **table)`.

    `arguments` replace the response and the predictors, and `suffix` follows the call.
    """

    function: str
    table: TableSpec | None
    options: FrozenDict = field(default_factory=FrozenDict)
    arguments: tuple[Any, ...] | None = None
    suffix: str = ""


class Sentences(list[str]):
    """A list that prints as a paragraph."""

    def __str__(self) -> str:
        return " ".join(self)


class Presenter:
    """A result, or something that shows one. `report` and `code` take any Presenter."""

    def presented(self) -> "tuple[Result, Any]":
        """The result, and the Model that goes with it, if any."""
        raise NotImplementedError


def presented(source: object) -> "tuple[Result, Any]":
    if not isinstance(source, Presenter):
        raise InputError(
            f"A {type(source).__name__} is not the result of an analysis. Give one, such as that "
            "of rw.best_subsets or rw.select, or a widget that shows one."
        )
    return source.presented()


@dataclass_transform(eq_default=False, frozen_default=True)
class Result(Presenter):
    """A subclass is a frozen dataclass that has a `table`, and names its page.

    Its tables, arrays, lists and dicts are handed out as copies, so nothing outside can change it.
    """

    page_class: ClassVar[str]  # "module:Class". Pages import results, so this is found on demand.
    table_name: ClassVar[str] = "results"
    works: ClassVar[tuple[str, ...]] = (DRAPER,)
    spec: Call
    frame: ModelFrame | None

    def __init_subclass__(cls, eq: bool = False) -> None:
        dataclass(frozen=True, eq=eq, repr=False)(cls)

    if not TYPE_CHECKING:  # A type checker would then allow any attribute.

        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            return copy.copy(value) if isinstance(value, _EDITABLE) and name[0] != "_" else value

    @property
    def own_notes(self) -> Iterable[Note]:
        """The notes on the analysis, as against those on the table."""
        return ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys([*(self.frame.notes if self.frame else ()), *self.own_notes]))

    @property
    def citations(self) -> tuple[str, ...]:
        return self.works

    @property
    def chosen(self) -> Any:
        """The Model that the analysis chose, if it chooses one."""
        return None

    def presented(self) -> "tuple[Result, Any]":
        return self, self.chosen

    def page(self, model: Any = None) -> Any:
        """Its sentences, tables and charts. `model` takes the place of the one that it chose."""
        return pkgutil.resolve_name(self.page_class)(self, model)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By name, as they are exported."""
        return {self.table_name: self.page().printed_table}

    @property
    def verdict(self) -> Sentences:
        """What the numbers mean."""
        return Sentences(self.page().verdict)

    def plot(self) -> Any:
        """A matplotlib Figure of its charts."""
        return pkgutil.resolve_name("regsel_widgets.export.figures:figure")(self.page().charts)

    def text(self, most: int = 60, without: Container[str] = (), names: Any = None) -> str:
        """As plain text, with at most `most` rows, and its notes worded with these `names`."""
        page = self.page()
        notes = (f"Note: {n.worded(names or {})}" for n in page.printed_notes if n not in without)
        return "\n".join([*page.printed_lead, "", table_text(page.printed_table, most), *notes])

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        page = self.page()
        lead = "".join(f"<p>{escape(line)}</p>" for line in page.printed_lead)
        notes = "".join(f"<p><small>{escape(note)}</small></p>" for note in page.printed_notes)
        return f'<div class="{NO_MATH}">{lead}{table_html(page.printed_table)}{notes}</div>'


class TableResult(Result):
    """The result of an analysis of a table."""

    spec: Call
    frame: ModelFrame

    @property
    def n_rows(self) -> int:
        return self.frame.design.n


def by_name(names: Iterable[Any], name: str | None = None) -> pd.Index:
    """An index of columns' names, in which a tuple is one name."""
    return pd.Index(list(names), object, name=name, tupleize_cols=False)
