"""What every result has. The notebook, the panels, the exports and the command read only this."""

import copy
import pkgutil
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from html import escape
from typing import Any, ClassVar, Generic, TypeVar

import pandas as pd

from regsel_widgets.analyses.citations import DRAPER
from regsel_widgets.core.arrays import FrozenDict
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import TableSpec
from regsel_widgets.errors import InputError, Note
from regsel_widgets.formatting import NO_MATH, table_html, table_text

Value = TypeVar("Value")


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


class copied(Generic[Value]):
    """A property that is worked out once and handed out as a copy, which is safe to edit."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.key = f"_{name}"

    def __get__(self, result: Any, owner: type | None = None) -> Value:
        if result is None:
            return self  # type: ignore[return-value]
        if self.key not in vars(result):
            vars(result)[self.key] = self.compute(result)
        return copy.copy(vars(result)[self.key])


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


class Result(Presenter):
    """A subclass is a frozen dataclass with a `spec`, a `frame` and a `table`, and names its page.

    Tables and arrays come from `copied` properties, so nothing outside can change a result.
    """

    page_class: ClassVar[str]  # "module:Class". Pages import results, so this is found on demand.
    works: ClassVar[tuple[str, ...]] = (DRAPER,)

    @property
    def spec(self) -> Call:
        raise NotImplementedError

    @property
    def model_frame(self) -> ModelFrame | None:
        """None for a result that was not made from a table."""
        return None

    @property
    def own_notes(self) -> Iterable[Note]:
        """The notes on the analysis, as against those on the table."""
        return ()

    @property
    def notes(self) -> tuple[Note, ...]:
        frame = self.model_frame
        return tuple(dict.fromkeys([*(frame.notes if frame else ()), *self.own_notes]))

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
        return {"results": self.page().printed_table}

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


@dataclass(frozen=True, eq=False, repr=False)
class TableResult(Result):
    """The result of an analysis of a table."""

    call: Call
    frame: ModelFrame

    @property
    def spec(self) -> Call:
        return self.call

    @property
    def model_frame(self) -> ModelFrame:
        return self.frame

    @property
    def n_rows(self) -> int:
        return self.frame.design.n


def by_name(names: Iterable[Any], name: str | None = None) -> pd.Index:
    """An index of columns' names, in which a tuple is one name."""
    return pd.Index(list(names), object, name=name, tupleize_cols=False)
