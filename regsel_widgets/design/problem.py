"""A table as learning rows and prediction rows, with a response of numbers or of classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.checks import check_choice
from regsel_widgets.core import Bools, Floats, Ints, Name
from regsel_widgets.design.build import build_frame, is_formula, usual_groups
from regsel_widgets.design.classes import MOST_CLASSES, Classes, even_bounds
from regsel_widgets.design.columns import MOST_LEVELS, check_names, kind_of, levels_of
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.rows import passes, wanted_rows
from regsel_widgets.design.spec import TableSpec, row_rules
from regsel_widgets.design.table import plain_table
from regsel_widgets.errors import InputError, Note, counted, listing

TASKS = ("regression", "classification")
FEWEST_LEARNING_ROWS = 6


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """`frame` holds the learning rows, and was made from them alone.

    With `classes`, every y is a class number; `values` is the learning rows' response before any
    bounds cut it. The prediction rows are at positions `rows` of the table. Their `x` and `y` are
    NaN where a value is missing.
    """

    frame: ModelFrame
    classes: Classes | None
    values: Floats
    rows: Ints
    x: Floats
    y: Floats

    @property
    def task(self) -> str:
        return TASKS[self.classes is not None]

    @property
    def labels(self) -> Ints | None:
        return None if self.classes is None else self.frame.design.y.astype(np.int64)


def build_problem(
    data: pd.DataFrame, spec: TableSpec, task: str | None, bounds: Any, holdout: Any
) -> Problem:
    """The prediction rows are those of `holdout`, and those whose response is empty."""
    data = plain_table(data)
    sources, column = _response_columns(data, spec.response)
    held, wells = holdout_rows(data, holdout)
    apart = held | np.any([data[name].isna() for name in sources], axis=0)
    check_names([*spec.where, *{spec.weights} - {None}], data.columns)
    wanted, left_out = wanted_rows(data, spec)
    learning, rows = wanted & ~apart, np.flatnonzero(wanted & apart)
    _require_rows(int(learning.sum()), len(rows))
    classify, labelled = _read_task(data[learning], column, spec, task, bounds)
    spec = _grouped_by_well(data[learning], spec, wells)

    numeric, used, classes = data, spec, None
    if classify:  # Classes are made from the response as it stands.
        transforms = {name: how for name, how in spec.transforms.items() if name != column}
        factors = [name for name in spec.factors if name != column]
        used = replace(spec, transforms=transforms, factors=factors)
    if labelled:
        learnt = _few(levels_of(data[column][learning]), int(learning.sum()), column)
        classes = Classes.of(learnt, data[column].iloc[rows].dropna().tolist())
        numeric = data.copy(deep=False)
        numeric[column] = classes.numbers(data[column])
    frame = build_frame(numeric, used, learning, wells)
    design = frame.design
    _require_rows(design.n, len(rows))
    x, y = _prediction_rows(frame, rows)
    values = frame.original_units(design.y)

    if bounds is not None:
        auto = isinstance(bounds, str) and bounds == "auto"
        classes = Classes.between(even_bounds(values) if auto else bounds)
    elif classify and not labelled:
        learnt = _few(tuple(np.unique(values).tolist()), design.n, frame.response.name)
        classes = Classes.of(learnt, y[~np.isnan(y)].tolist())
    if classes and not labelled:
        design, y = replace(design, y=classes.numbers(values)), classes.numbers(y)
        if not np.ptp(design.y):
            raise InputError(
                f"The bounds put every learning row in one class. Choose them between "
                f"{values.min():g} and {values.max():g}."
            )
    notes = (*left_out, *frame.notes, *_row_notes(x, y), *_class_notes(classes, design.y))
    spec = replace(frame.spec, transforms=spec.transforms, factors=spec.factors)
    frame = replace(frame, design=design, data=data, spec=spec, notes=notes)
    return Problem(frame, classes, values, rows, x, y)


def holdout_choices(data: pd.DataFrame) -> list[tuple[str, Any]]:
    """Likely values of `holdout`, each with its label: none, the last rows, or one well."""
    last = (False,) * (len(data) - len(data) // 5) + (True,) * (len(data) // 5)
    choices: list[tuple[str, Any]] = [("those with no response", None), ("the last fifth", last)]
    for name, column in data.items():
        codes = kind_of(column) == "factor" or "well" in str(name).lower()
        if codes and 1 < column.nunique() <= min(MOST_LEVELS, len(data) / 2):
            choices += [(f"{name} = {level}", {name: level}) for level in levels_of(column)]
    return choices


def _response_columns(data: pd.DataFrame, response: Name) -> tuple[list[Name], Name]:
    """The columns that make the response, and the one that is the response, if one is."""
    if not is_formula(data, response):
        check_names([response], data.columns)
        return [response], response
    from regsel_widgets.design import formula

    parsed = formula.parse(str(response), list(data.columns), [])
    return list(parsed.response_columns), parsed.bare_response


def holdout_rows(data: pd.DataFrame, holdout: Any) -> tuple[Bools, list[Name]]:
    """The rows held out, and the columns by whose levels they were named."""
    if holdout is None:
        return np.zeros(len(data), bool), []
    if isinstance(holdout, Mapping) and holdout:
        rules = row_rules(holdout).items()
        check_names(dict(rules), data.columns)
        mask = np.all([passes(data[name], rule) for name, rule in rules], axis=0)
        return mask, [name for name, rule in rules if isinstance(rule, list)]
    if isinstance(holdout, pd.Series) and not holdout.index.equals(data.index):
        raise InputError("holdout has another index than the table. Build it from the same rows.")
    mask = pd.Series(holdout) if np.ndim(holdout) == 1 else pd.Series()
    if len(mask) != len(data) or not pd.api.types.is_bool_dtype(mask):
        raise InputError(
            f"holdout must be True or False for each of the {len(data):,} rows, or name the "
            'prediction rows by a column, as in {"well": "A"}.'
        )
    return mask.to_numpy(bool, na_value=False), []


def _require_rows(learning: int, predicted: int) -> None:
    if learning < FEWEST_LEARNING_ROWS:
        raise InputError(
            f"The methods need {FEWEST_LEARNING_ROWS} complete learning rows, but have {learning}, "
            f"beside {counted(predicted, 'row')} held out or with no response. Give them more."
        )


def _read_task(
    learning: pd.DataFrame, column: Name, spec: TableSpec, task: str | None, bounds: Any
) -> tuple[bool, bool]:
    """Whether to classify, and whether the response's own cells are labels."""
    if task is not None:
        check_choice("task", task, TASKS)
    if bounds is not None:
        if task == "regression":
            raise InputError('bounds make classes, so the task cannot be "regression". Remove one.')
        if column is not None and kind_of(learning[column]) == "factor":
            raise InputError(f"bounds cut numbers, but {column!r} holds labels. Remove the bounds.")
        return True, False
    kind = "number" if column is None else kind_of(learning[column])
    if task is None:
        return kind == "factor" or column in spec.factors, kind == "factor"
    classify = task == "classification"
    return classify, classify and kind in ("factor", "mixed")


def _grouped_by_well(learning: pd.DataFrame, spec: TableSpec, wells: list[Name]) -> TableSpec:
    """To predict a new well, the methods are tested on whole wells, if there are three or more."""
    taken = (spec.response, spec.weights, *(spec.predictors or ()))
    free = [name for name in wells if name not in taken and learning[name].nunique() >= 3]
    ungrouped = spec.groups is None and usual_groups(learning) is None
    return replace(spec, groups=free[0]) if ungrouped and free else spec


def _few(levels: tuple[Any, ...], rows: int, name: Name) -> tuple[Any, ...]:
    if len(levels) > min(MOST_CLASSES, 0.8 * rows):
        raise InputError(
            f"{name!r} has {len(levels):,} different values in {rows:,} learning rows: too many "
            f"for classes, of which there can be {MOST_CLASSES}, most with several rows. Merge "
            "some labels, or cut numbers into classes with bounds."
        )
    return levels


def _prediction_rows(frame: ModelFrame, rows: Ints) -> tuple[Floats, Floats]:
    table = frame.data.iloc[rows]
    try:
        x = frame.encode(table, frame.design.subset()).to_numpy()
    except InputError as error:
        note, wells = error.note, "A column of wells belongs in {groups}."
        remedy = wells if note.kind == "new_level" else note.remedy
        text = f"A prediction row cannot be used. {note.text}"
        raise InputError(text, remedy, note.kind, note.columns) from None
    if frame.encoder:
        return x, frame.encoder.response(table)
    return x, frame.response.values(table[frame.response.name])


def _row_notes(x: Floats, y: Floats) -> list[Note]:
    blind = np.isnan(x).any(axis=1)
    counts = {
        "Predicted, and not scored: {} with no response.": np.sum(np.isnan(y) & ~blind),
        "Not predicted: {} with a missing predictor.": blind.sum(),
    }
    texts = (text.format(counted(int(n), "prediction row")) for text, n in counts.items() if n)
    return [Note("prediction_rows", text) for text in texts]


def _class_notes(classes: Classes | None, y: Floats) -> list[Note]:
    if classes is None:
        return []
    notes = []
    if any(str(label) != str(number) for number, label in classes.labels.items()):
        pairs = (f"{number} = {label}" for number, label in sorted(classes.labels.items()))
        notes.append(f"For R(%) the classes are numbered {listing(pairs, 12)}.")
    troubles = ["no learning row, so never predicted", "one learning row, so missed when held out"]
    for count, trouble in enumerate(troubles):
        if rare := [repr(label) for n, label in classes.labels.items() if np.sum(y == n) == count]:
            notes.append(f"Classes with {trouble}: {listing(rare)}.")
    return [Note("classes", text) for text in notes]
