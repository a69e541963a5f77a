"""How a result is shown: in a notebook, a panel, a report or a terminal."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import pandas as pd

from regsel_widgets.analyses.advice.advice import advise
from regsel_widgets.analyses.model import Model
from regsel_widgets.design.build import Table
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.terms import Variable
from regsel_widgets.errors import Note
from regsel_widgets.pages.chart import Chart

Shown = TypeVar("Shown", bound=Any)


class Page(Generic[Shown]):
    """A subclass gives the `verdict`, and any other part that it has. Each is made on demand.

    `model` is one that the user picked in place of the result's own choice.
    """

    def __init__(self, result: Shown, model: Model | None = None) -> None:
        self.result, self.model = result, model

    @property
    def verdict(self) -> list[str]:
        """What the numbers mean, in a sentence or two."""
        raise NotImplementedError

    @property
    def charts(self) -> Sequence[Chart]:
        return ()

    @property
    def caption(self) -> str:
        return "The results"

    @property
    def table(self) -> pd.DataFrame:
        """As a panel or a report shows it."""
        return self.printed_table

    @property
    def method(self) -> str:
        """How the numbers were made."""
        return ""

    @property
    def notes(self) -> Sequence[Note]:
        """Those on the analysis. The notes on the table are shown with the table."""
        return list(self.result.own_notes)

    # The printed form, whose table has the names by which Python reaches its columns.

    @property
    def printed_lead(self) -> list[str]:
        return self.verdict

    @property
    def printed_table(self) -> pd.DataFrame:
        return self.result.table

    @property
    def printed_notes(self) -> Sequence[Note]:
        return [*self.result.notes, *first_finding(self.result.chosen)]


def first_finding(model: Model | None) -> list[Note]:
    """The most pressing problem with the data, to go beside any choice of terms."""
    if model is None or not model.selected:
        return []
    if "findings" not in (memo := model.frame.memo):
        memo["findings"] = advise.on(Table.of(model.frame)).findings
    return [Note("finding", f"{each.sentence} {each.remedy}") for each in memo["findings"][:1]]


def axis_label(frame: ModelFrame, variable: Variable | None = None) -> str:
    """A column's name with its unit and transform; by default, the response's."""
    variable = variable or frame.response
    unit = frame.units.get(variable.name)
    if unit and variable.transform:
        return f"{variable.transform}({variable.name} in {unit})"
    return f"{variable.label} ({unit})" if unit else str(variable.label)
