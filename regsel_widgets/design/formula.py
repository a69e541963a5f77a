"""Formulas, read by formulaic. Only designs that have one import this module."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.types import Term as FormulaTerm
from formulaic.transforms import TRANSFORMS, stateful_transform

from regsel_widgets.core import Bools, Floats, Name
from regsel_widgets.design.columns import check_names
from regsel_widgets.design.spelling import check_spelling, skeleton
from regsel_widgets.design.terms import LARGEST, Term, Variable, refuse_rows
from regsel_widgets.errors import InputError

_NAME = re.compile(r"""`([^`]+)`|Q\(['"](.+?)['"]\)|(?<![\w.])([^\W\d]\w*)(?![\w(])""")
_CODED = re.compile(r"(?:C|factor)\(`?(.+?)`?\)")


@stateful_transform
def _spline(x: Any, *arguments: Any, _state: Any = None, **options: Any) -> Any:
    """formulaic's B-spline, continued beyond the range of the training rows."""
    return TRANSFORMS["bs"](x, *arguments, _state=_state, **{"extrapolation": "extend"} | options)


# The functions that R's users expect, beside formulaic's own.
_FUNCTIONS = {"sqrt": np.sqrt, "log1p": np.log1p, "factor": TRANSFORMS["C"], "bs": _spline}


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except InputError:
        raise
    except (FormulaicError, DataMismatchWarning, SyntaxError, ValueError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"The formula {text!r} cannot be used: {cause} Write it as 'y ~ a + log(b) + a:c', "
            "with backticks around names that hold spaces or signs."
        ) from error


@dataclass(frozen=True)
class ParsedFormula:
    text: str
    formula: formulaic.Formula
    columns: tuple[Name, ...]

    @property
    def response_columns(self) -> tuple[Name, ...]:
        used = {name for part in self.formula.lhs for name in _columns_in(part, self.columns)}
        return tuple(name for name in self.columns if name in used)

    @property
    def bare_response(self) -> Name:
        """The column that is the whole left side, if one is."""
        factors = [factor for part in self.formula.lhs for factor in part.factors]
        bare = len(factors) == 1 and factors[0].eval_method is factors[0].EvalMethod.LOOKUP
        return factors[0].expr if bare else None


def has_dot(text: str) -> bool:
    return "." in re.findall(r"[\w.]+", skeleton(text.partition("~")[2]))


def parse(text: str, columns: Sequence[Name], usable: Sequence[Name]) -> ParsedFormula:
    """Read a formula, in which "." stands for the `usable` columns."""
    check_spelling(text, len(usable))
    with _explained(text):
        dot = {"__formulaic_variables_available__": [n for n in usable if isinstance(n, str)]}
        formula = formulaic.Formula(text, _context=dot)
        sides = formula.lhs, formula.rhs
        if not all(isinstance(side, formulaic.SimpleFormula) for side in sides):
            raise ValueError("It has several parts.")
    wanted = {name for side in sides for part in side for name in _columns_in(part, columns)}
    if "1" not in list(formula.rhs):
        raise InputError("Every model here has an intercept. Remove the '- 1' or '0 +'.")
    return ParsedFormula(text, formula, tuple(name for name in columns if name in wanted))


def least_width(parsed: ParsedFormula, table: pd.DataFrame, variables: Sequence[Variable]) -> int:
    """The fewest columns that the right side can make, found without making them."""
    widths = {variable.name: len(variable.labels) for variable in variables}

    def width(expression: str) -> int:
        coded = _CODED.fullmatch(expression)
        if coded and coded[1] in widths:
            return int(table[coded[1]].nunique()) - 1
        return widths.get(expression, 1)

    parts = (part for part in parsed.formula.rhs if part.degree)
    return sum(math.prod(width(factor.expr) for factor in part.factors) for part in parts)


def _columns_in(part: FormulaTerm, columns: Sequence[Name]) -> set[Name]:
    # formulaic's own list of variables cuts a name such as Air.Flow at its dot.
    found: set[Name] = set()
    for factor in part.factors:
        if factor.eval_method is factor.EvalMethod.LOOKUP:
            check_names([factor.expr], columns)
            found.add(factor.expr)
        else:
            found.update("".join(groups) for groups in _NAME.findall(factor.expr))
    return found & set(columns)


@dataclass(frozen=True)
class Encoder:
    """Turns new rows into the columns that a formula gave for the training rows.

    Each term has one of the `recipes`, which several may share.
    """

    text: str
    recipes: dict[Name, formulaic.ModelSpec]
    response_recipe: formulaic.ModelSpec
    response_variables: tuple[Variable, ...]

    def response(self, table: pd.DataFrame) -> Floats:
        """The left side, with NaN where a value is missing."""
        frame, complete = _frame(table, self.response_variables)
        values = np.full(len(table), np.nan)
        if complete.any():
            with _explained(self.text):
                matrix = self.response_recipe.get_model_matrix(frame[complete], context=_FUNCTIONS)
                values[complete] = _finite(matrix)[0]
        return values

    def encode(self, table: pd.DataFrame, terms: Sequence[Term], strict: bool) -> list[Floats]:
        variables = list(dict.fromkeys(v for term in terms for v in term.variables))
        frame, complete = _frame(table, variables)
        columns = np.full((sum(len(term.labels) for term in terms), len(table)), np.nan)
        if terms and complete.any():
            wanted, matrices = {term.name for term in terms}, {}
            with _explained(self.text):
                for key, recipe in {id(self.recipes[n]): self.recipes[n] for n in wanted}.items():
                    part = recipe.subset([t for t in recipe.terms if str(t) in wanted])
                    matrices[key] = part.get_model_matrix(frame[complete], context=_FUNCTIONS)
            blocks = (matrices[id(self.recipes[t.name])][[*t.labels]] for t in terms)
            columns[:, complete] = np.vstack([_finite(block, strict) for block in blocks])
        return list(columns)


def materialise(
    parsed: ParsedFormula, table: pd.DataFrame, variables: Sequence[Variable]
) -> tuple[Name, Floats, list[Term], list[Floats], Encoder]:
    """The response's label and values, the terms, their columns, and the means to repeat them."""
    with _explained(parsed.text):
        frame = _frame(table, variables)[0]
        left, right = parsed.formula.get_model_matrix(frame, context=_FUNCTIONS, na_action="ignore")
    if left.shape[1] != 1:
        raise InputError(
            f"The left side of {parsed.text!r} must be one column of numbers. Predict a column of "
            "labels in the Six methods tab or with rw.compare_methods."
        )
    recipe = right.model_spec
    parts = {part: recipe.term_indices[part] for part in recipe.terms if part.degree}
    parts = {part: places for part, places in parts.items() if places}
    names = [variable.name for variable in variables]
    terms, columns, recipes = [], list[Floats](), dict[Name, formulaic.ModelSpec]()
    for part, places in parts.items():
        needs = [other for other in parts if set(other.factors) < set(part.factors)]
        block, recipes[str(part)] = right.iloc[:, places], recipe
        if part.degree > 1 and any(factor in recipe.factor_contrasts for factor in part.factors):
            # formulaic's coding counts on the earlier terms, of which a subset holds only these.
            with _explained(parsed.text):
                own = formulaic.Formula(["1", *needs, part])
                block = own.get_model_matrix(frame, context=_FUNCTIONS, na_action="ignore")
            recipes[str(part)] = block.model_spec
            block = block.iloc[:, block.model_spec.term_indices[part]]
        span, used = range(len(columns), len(columns) + block.shape[1]), _columns_in(part, names)
        sources = tuple(variable for variable in variables if variable.name in used)
        terms.append(Term(str(part), span, tuple(block), sources, tuple(map(str, needs))))
        columns.extend(_finite(block))
    sources = tuple(v for v in variables if v.name in parsed.response_columns)
    encoder = Encoder(parsed.text, recipes, left.model_spec, sources)
    _check_rows_stand_alone(encoder, table, [t for t in terms if "(" in str(t.name)], columns)
    return left.columns[0], _finite(left)[0], terms, columns, encoder


def _check_rows_stand_alone(
    encoder: Encoder, table: pd.DataFrame, terms: Sequence[Term], columns: Sequence[Floats]
) -> None:
    """Refuse a term that gives a row another value when that row is predicted by itself."""
    for row in (0, len(table) // 2, len(table) - 1) if terms else ():
        alone = iter(encoder.encode(table.iloc[[row]], terms, strict=False))
        for name, at in ((term.name, at) for term in terms for at in term.columns):
            if not abs(next(alone)[0] - columns[at][row]) <= 1e-6 * np.abs(columns[at]).max():
                raise InputError(
                    f"{name} depends on the other rows, so it would predict new rows wrongly. "
                    "Use center(x) or scale(x), which remember the training rows, or add the "
                    "column to the table."
                )


def _frame(table: pd.DataFrame, variables: Sequence[Variable]) -> tuple[pd.DataFrame, Bools]:
    """The validated, transformed columns, and which rows are complete."""
    frame, complete = {}, np.ones(len(table), bool)
    for variable in variables:
        values = variable.values(table[variable.name])
        complete &= ~np.isnan(values)
        if variable.levels is not None:
            codes = np.nan_to_num(values, nan=-1).astype(int)
            values = pd.Categorical.from_codes(codes, variable.levels)
        frame[variable.name] = values
    return pd.DataFrame(frame, index=table.index), complete


def _finite(matrix: pd.DataFrame, strict: bool = True) -> Floats:
    """The columns. A value that is not finite is an error if `strict`, and otherwise NaN."""
    columns = np.ascontiguousarray(matrix.to_numpy(float).T)
    bad = ~(np.abs(columns) <= LARGEST)
    for name, rows in zip(matrix.columns, bad & strict, strict=True):
        refuse_rows(rows, matrix[name], f"{name} is not a finite number")
    return np.where(bad, np.nan, columns) if bad.any() else columns
