"""One self-contained HTML file on a result, to hand over or to print."""

import base64
import datetime
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import jinja2
import pandas as pd

from regsel_widgets.analyses.advice.advice import advise
from regsel_widgets.analyses.failures import within_memory
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.result import Result, presented
from regsel_widgets.analyses.running import watching
from regsel_widgets.analyses.validation.comparison import Comparison, validate
from regsel_widgets.analyses.validation.selectors import MEAN, OWN
from regsel_widgets.core import Watch
from regsel_widgets.core.watch import Listener
from regsel_widgets.design.build import Table
from regsel_widgets.design.columns import describe
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.terms import Variable
from regsel_widgets.errors import InputError, counted
from regsel_widgets.export.code import code, same_table_again
from regsel_widgets.export.figures import figure, png
from regsel_widgets.formatting import number, subset_name, table_html
from regsel_widgets.pages.advice import evidence_lines
from regsel_widgets.pages.chart import Chart
from regsel_widgets.pages.page import Page, axis_label

MOST_TABLE_ROWS = 120  # of a table
VALIDATION_SECONDS = 60.0


@dataclass(frozen=True, eq=False)
class Section:
    verdict: Sequence[str]
    charts: Sequence[Chart] = ()
    caption: str = ""
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    method: str = ""
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, page: Page[Any]) -> Self:
        return cls(page.verdict, page.charts, page.caption, page.table, page.method, page.notes)


@within_memory()
def report(
    result: Any,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    progress: bool | Listener = True,
    cancel: threading.Event | None = None,
) -> Path:
    """Write a report on the result of any analysis, or on a widget's, and give its path.

    Where the result chose a model, the report adds the advice on the data, the model's
    diagnostics, and its held-out error with the whole procedure repeated in each split.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so {path.name!r} must end in .html.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {str(path.parent)!r}. Create it first.")
    with watching(progress, cancel) as watch:
        path.write_text(render(*presented(result), watch, title), "utf-8")
    return path


def render(result: Result, model: Model | None, watch: Watch, title: str | None = None) -> str:
    frame, sections = result.frame, dict[str, Section]()
    if frame:
        sections["The data"] = _data(frame, model)
    if model:
        watch.announce("Checking the data")
        sections["Advice"] = Section(evidence_lines(advise.on(Table.of(model.frame), watch)))
    if result is not model:
        sections["The choice" if model else "The result"] = Section.of(result.page(model))
    summary = list(result.verdict)
    if model:
        sections["The model"] = Section.of(_with_intervals(model, watch).page())
        sentences, validation = _held_out(model, result, watch)
        summary = [_headline(model), *sentences]
        sections |= {"Error on unseen rows": validation} if validation else {}

    watch.announce("Drawing the report")
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    return environment.get_template("report.html").render(
        title=title or _title(frame, model),
        made=f"{datetime.date.today():%d %B %Y}, regsel-widgets {version('regsel-widgets')}",
        equation=model and model.equation,
        summary=summary,
        sections=dict(_each_note_once(sections)),
        methods=list(dict.fromkeys(each.method for each in sections.values() if each.method)),
        citations=sorted({*result.citations, *(model.citations if model else ())}),
        code=code(result if model is result.chosen else model, standalone=True),
        picture=_picture,
        table=lambda table: table_html(table, MOST_TABLE_ROWS),
    )


def _each_note_once(sections: dict[str, Section]) -> Iterator[tuple[str, Section]]:
    given = set[str]()
    for name, section in sections.items():
        notes = [note for note in dict.fromkeys(section.notes) if note not in given]
        yield name, replace(section, notes=notes)
        given.update(section.notes)


def _with_intervals(model: Model, watch: Watch) -> Result:
    if model.interval_method == "bootstrap":
        with suppress(InputError):  # It was cancelled.
            return model.summary(
                model.intervals(progress=watch.listener or False, cancel=watch.cancel)
            )
    return model


def _title(frame: ModelFrame | None, model: Model | None) -> str:
    if frame is None or frame.spec.response is None:
        return "A regression analysis"
    return f"{'A model for' if model else 'An analysis of'} {frame.response.name}"


def _headline(model: Model) -> str:
    candidates = counted(len(model.frame.terms), "candidate predictor")
    return (
        f"The model uses {len(model.terms)} of {candidates} ({subset_name(model.terms)}), and was "
        f"fitted to {counted(model.n_rows, 'row')}."
    )


def _held_out(model: Model, result: Result, watch: Watch) -> tuple[list[str], Section | None]:
    """The sentences for the summary, and the section behind them. A comparison has its own."""
    if isinstance(result, Comparison):
        found, name = result, result.recommended
    else:
        try:
            found = validate(model, Watch(VALIDATION_SECONDS, watch.listener, watch.cancel))
            name = OWN
        except InputError as error:
            return [f"Its error on unseen rows could not be measured. {error}"], None
    row, response = found.table.loc[name], model.frame.response
    miss, guess = (number(rmse, 3) for rmse in (row["rmse"], found.table.loc[MEAN, "rmse"]))
    unit = f" {model.frame.units.get(response.name, '')}".rstrip()
    scale = f" in {response.label}" if response.transform else unit
    sentences = [
        f"On rows that it had not seen, its typical error (RMSE) was {miss}{scale}, against "
        f"{guess} for always guessing the mean. Its R² there was {number(row['r2'], 3)}."
    ]
    if response.transform:
        original = number(row["original_rmse"], 3)
        sentences.append(f"In the units of {response.name}, the RMSE was {original}{unit}.")
    if model.procedure.terms is not None:
        sentences.append("The terms were picked on these same rows, so that error is too low.")
    section = None if found is result else replace(Section.of(found.page()), verdict=sentences)
    return [*sentences, *(note for note in found.notes if note.kind == "unfinished")], section


def _data(frame: ModelFrame, model: Model | None) -> Section:
    attrs, caption = frame.attrs, "The columns, and their range in the rows used"
    name, rows = attrs.get("name", "The table"), counted(len(frame.data), "row")
    if ("source" in attrs or "citation" in attrs) and not same_table_again(frame):
        name = f"An edited table that began as {name}"
    lead = f"{name}: {frame.design.n:,} of {rows} used."
    source = f"Source: {attrs['citation']}." if "citation" in attrs else ""
    verdict = [text for text in (lead, attrs.get("description"), source) if text]
    table = pd.DataFrame(list(_columns(frame, model)))
    return Section(verdict, (), caption, table, notes=[*attrs.get("notes", ()), *frame.notes])


def _columns(frame: ModelFrame, model: Model | None) -> Iterator[dict[str, Any]]:
    spec, used = frame.spec, frame.terms_in(model.subset) if model else []
    roles = {v.name: "candidate" for term in frame.terms for v in term.variables}
    roles |= {v.name: "in the model" for term in used for v in term.variables}
    roles |= {spec.weights: "weights", spec.groups: "groups"}
    if spec.response is not None:
        left = frame.encoder.response_variables if frame.encoder else [frame.response]
        roles |= {variable.name: "response" for variable in left}
    for name, column in frame.data.items():
        row = {
            "column": axis_label(frame, Variable(name)),
            "part": roles.get(name, "not used"),
            "type": describe(column),
            "missing": int(column.isna().sum()),
        }
        if name in roles and column.dtype.kind in "iuf":
            ends = column.iloc[frame.rows].astype(float).quantile([0, 0.5, 1])
            row |= dict(zip(["least", "median", "greatest"], ends, strict=True))
        yield row


def _picture(chart: Chart) -> str:
    return f"data:image/png;base64,{base64.b64encode(png(figure([chart]), dpi=140)).decode()}"
