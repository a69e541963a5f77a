"""Validates a table against its TableSpec, once, and gives the model frame."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from regsel_widgets.core import Bools, Design, Floats, Name
from regsel_widgets.design.columns import check_names, kind_of, numbers, why_unusable
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.rows import complete_rows, lost_groups, sparse_columns, wanted_rows
from regsel_widgets.design.spec import TableSpec
from regsel_widgets.design.table import plain_table
from regsel_widgets.design.terms import TRANSFORMS, Term, Variable, spans
from regsel_widgets.errors import InputError, Note, listing

MOST_COLUMNS = 1000
MOST_CELLS = 500_000_000
SPARSE = "missing in too many rows"

Columns = dict[Name, pd.Series]

_CLASSIFY = ", or predict its classes in the Six methods tab or with rw.compare_methods."


@dataclass(frozen=True, eq=False)
class Table:
    """A DataFrame and how to use it. Its model frame is built when it is first needed."""

    data: pd.DataFrame
    spec: TableSpec

    @classmethod
    def of(cls, frame: ModelFrame) -> Self:
        table = cls(frame.data, frame.spec)
        vars(table)["frame"] = frame
        return table

    @cached_property
    def frame(self) -> ModelFrame:
        return build_frame(self.data, self.spec)


def array_frame(x: Floats, y: Any, weights: Any = None, labels: Any = None) -> ModelFrame:
    """The frame of arrays that scikit-learn has validated. Each column is a term."""
    w = np.ones(len(x)) if weights is None else np.asarray(weights, float)
    if w.shape != (len(x),) or not (np.isfinite(w).all() and w.min() >= 0 and w.any()):
        raise InputError("weights must hold a finite number for each row: 0 or more, not all 0.")
    rows = np.flatnonzero(w)
    names = tuple(f"x{column}" for column in range(x.shape[1])) if labels is None else tuple(labels)
    terms = tuple(Term(n, range(at, at + 1), (n,), (Variable(n),)) for at, n in enumerate(names))
    design = Design.of(x[rows].T, np.asarray(y, float)[rows], None if weights is None else w[rows])
    data, design = pd.DataFrame(index=pd.RangeIndex(len(x))), replace(design, names=names)
    return ModelFrame(design, terms, Variable("y"), None, data, rows, {}, TableSpec("y"), ())


def is_formula(data: pd.DataFrame, response: Name) -> bool:
    return isinstance(response, str) and "~" in response and response not in data.columns


def usual_groups(data: pd.DataFrame) -> Name:
    """The column that a sample declares as its grouping, if any."""
    name = data.attrs.get("groups")
    return name if name in list(data.columns) else None


def build_frame(
    data: pd.DataFrame, spec: TableSpec, wanted: Bools | None = None, ignore: Sequence[Name] = ()
) -> ModelFrame:
    """`wanted` rows replace the spec's choice. Columns to `ignore` are no default predictors."""
    data = plain_table(data)
    attrs, spec = dict(data.attrs), _with_usual_groups(data, spec)
    data.attrs = {}
    _check_spec(data, spec)
    spec = replace(spec, response=_plain_response(data, spec.response))
    table: Columns = dict(data.items())
    keep, notes = wanted_rows(data, spec) if wanted is None else (wanted, [])
    roles = [name for name in (spec.weights, spec.groups) if name is not None]
    if spec.groups is not None:
        text = f"{spec.groups} groups the rows, so it is no predictor."
        notes.append(Note("groups", text, [spec.groups]))

    parsed = None
    if is_formula(data, spec.response):
        from regsel_widgets.design import formula

        parsed = formula.parse(str(spec.response), list(table), [])
        if formula.has_dot(parsed.text):
            responses = parsed.response_columns
            found, left_out = _default_predictors(table, keep, spec, responses, [*roles, *ignore])
            parsed = formula.parse(parsed.text, list(table), found)
            notes[:0] = [note for note in left_out if not {*note.columns} <= {*parsed.columns}]
        used = list(parsed.columns)
    elif spec.predictors is None:
        found, left_out = _default_predictors(table, keep, spec, [spec.response], [*roles, *ignore])
        used, notes = [spec.response, *found], [*left_out, *notes]
    else:
        used = [spec.response, *(name for name in table if name in spec.predictors)]
    needed, before = {name: table[name] for name in [*used, *roles]}, keep
    keep, missing = complete_rows(needed, keep)
    if missing and spec.groups is not None:
        missing += lost_groups(needed, spec.groups, before, keep)
    kept = {name: _rows(table[name], keep) for name in [*used, *roles]}

    transforms = dict(spec.transforms)
    variables = [
        Variable.number(kept[name], transforms.get(name))
        if name == spec.response
        else Variable.of(kept[name], transforms.get(name), name in spec.factors)
        for name in used
    ]
    if parsed:
        complete = data[keep]
        _check_size(formula.least_width(parsed, complete, variables), len(complete))
        label, y, terms, columns, encoder = formula.materialise(parsed, complete, variables)
        _check_size(len(columns), len(y))
        single = any(variable.single for variable in encoder.response_variables)
        response = Variable(label, transforms.get(label), single=single)
    else:
        response, *variables = variables
        _check_size(sum(len(variable.labels) for variable in variables), int(keep.sum()))
        y, encoder = _response(response, kept[response.name]), None
        places = spans(len(variable.labels) for variable in variables)
        terms = [Term(v.name, at, v.labels, (v,)) for v, at in zip(variables, places, strict=True)]
        columns = [column for v in variables for column in v.encode(kept[v.name])]
    if y.min() == y.max():
        raise InputError(
            f"The response {response.name!r} is constant, so there is nothing to explain. "
            "Choose another response, or more rows."
        )
    names = tuple(term.name for term in terms)
    needs = np.eye(len(terms), dtype=bool)
    for row, term in zip(needs, terms, strict=True):
        row[[names.index(name) for name in term.needs]] = True
    singles = [any(v.single for v in term.variables) for term in terms for _ in term.columns]
    design = Design(
        columns=columns,
        y=y,
        names=names,
        term_of=np.repeat(np.arange(len(terms)), [len(term.columns) for term in terms]),
        needs=needs,
        is_factor=np.array([bool(term.levels) for term in terms], bool),
        single=np.array([*singles, response.single]),
        weights=None if spec.weights is None else numbers(kept[spec.weights]),
        groups=None if spec.groups is None else pd.factorize(kept[spec.groups])[0],
    )
    rows, said = np.flatnonzero(keep), (*notes, *missing)
    return ModelFrame(design, tuple(terms), response, encoder, data, rows, attrs, spec, said)


def _plain_response(data: pd.DataFrame, response: Name) -> Name:
    """`y ~ .` means what the column y alone does."""
    left, _, right = (part.strip().strip("`") for part in str(response).partition("~"))
    return left if is_formula(data, response) and right == "." and left in data else response


def _with_usual_groups(data: pd.DataFrame, spec: TableSpec) -> TableSpec:
    usual, taken = usual_groups(data), (spec.response, spec.weights, *(spec.predictors or ()))
    if spec.groups is None and usual is not None and usual not in taken:
        return replace(spec, groups=usual)
    return spec


def _check_spec(data: pd.DataFrame, spec: TableSpec) -> None:
    formula = is_formula(data, spec.response)
    if formula and spec.predictors is not None:
        raise InputError("A formula names its own predictors. Give a formula or predictors.")
    roles = {"the response": spec.response, "the weights": spec.weights, "the groups": spec.groups}
    named = [name for name in (spec.weights, spec.groups) if name is not None]
    named += [*(spec.predictors or ()), *spec.factors, *spec.transforms, *spec.where]
    check_names(named if formula else [spec.response, *named], data.columns)
    check_names(spec.transforms.values(), TRANSFORMS, "transform")
    for role, name in roles.items():
        if name is not None and name in (spec.predictors or ()):
            raise InputError(f"{name!r} is {role}, so it cannot be a predictor too. Remove it.")
    if spec.groups is not None and kind_of(data[spec.groups]) == "other":
        raise InputError(f"{spec.groups!r} holds no labels to group by. Choose another column.")
    if spec.response in spec.factors:
        raise InputError(
            f"The response {spec.response!r} must be a number. Take it from factors{_CLASSIFY}"
        )


def _default_predictors(
    table: Columns, keep: Bools, spec: TableSpec, responses: Sequence[Name], roles: Sequence[Name]
) -> tuple[list[Name], list[Note]]:
    """Every usable column, judged on the rows that the analysis will use. Notes name the rest."""
    found = [name for name in table if name not in (*responses, *roles)]
    found, reasons = _screen(table, found, keep, spec)
    known = complete_rows({name: table[name] for name in responses}, keep)[0]
    sparse = sparse_columns({name: table[name] for name in found}, known)
    found = [name for name in found if name not in sparse]
    reasons |= dict.fromkeys(sparse, SPARSE)
    complete = complete_rows({name: table[name] for name in [*responses, *found]}, keep)[0]
    if complete.sum() < keep.sum():
        found, more = _screen(table, found, complete, spec)
        reasons |= {name: f"{reason} in the complete rows" for name, reason in more.items()}
    by_reason = defaultdict(list)
    for name, reason in reasons.items():
        by_reason[reason].append(name)
    left_out = [
        Note(
            "sparse_columns" if why == SPARSE else "columns_left_out",
            f"Left out {listing(names, 20)}: {why}.",
            names,
        )
        for why, names in by_reason.items()
    ]
    if not found:
        lead = "No column is a usable predictor. Add one, or name one in predictors."
        raise InputError(" ".join([lead, *left_out]))
    return found, left_out


def _screen(
    table: Columns, names: Sequence[Name], keep: Bools, spec: TableSpec
) -> tuple[list[Name], dict[Name, str]]:
    reasons = {name: why_unusable(_rows(table[name], keep), name in spec.factors) for name in names}
    usable = [name for name in names if not reasons[name]]
    return usable, {name: reason for name, reason in reasons.items() if reason}


def _rows(column: pd.Series, keep: Bools) -> pd.Series:
    return column if keep.all() else column[keep]


def _response(variable: Variable, column: pd.Series) -> np.ndarray:
    if kind_of(column) == "factor" and pd.to_numeric(column.astype(object), "coerce").isna().any():
        raise InputError(
            f"The response {variable.name!r} holds labels, such as {column.iloc[0]!r}. "
            f"Choose a column of numbers{_CLASSIFY}"
        )
    numbers(column)  # Refused here, a stray word does not bring the advice meant for predictors.
    return variable.values(column)


def _check_size(columns: int, rows: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"The predictors make {columns:,} columns, counting each level of a factor, and the "
            f"limit is {MOST_COLUMNS:,}. Name fewer predictors."
        )
    if columns * rows > MOST_CELLS:
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is past the limit of {MOST_CELLS:,} values. "
            "Use fewer rows or predictors."
        )
