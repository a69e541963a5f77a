"""Formulas, read by formulaic. Only designs that have one import this module."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.types import Term as FormulaTerm

from regsel_widgets.core import Bools, Floats, Name
from regsel_widgets.design.columns import check_names
from regsel_widgets.design.terms import LARGEST, Term, Variable, refuse_rows, spans
from regsel_widgets.errors import InputError

_NAME = re.compile(r"""`([^`]+)`|Q\(['"](.+?)['"]\)|(?<![\w.])([^\W\d]\w*)(?![\w(])""")
_CODED = re.compile(r"C\(`?(.+?)`?\)")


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


def parse(text: str, columns: Sequence[Name], usable: Sequence[Name]) -> ParsedFormula:
    """Read a formula, in which "." stands for the `usable` columns."""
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
    """Turns new rows into the columns that a formula gave for the training rows."""

    text: str
    recipe: formulaic.ModelSpec
    response_recipe: formulaic.ModelSpec
    response_variables: tuple[Variable, ...]

    def response(self, table: pd.DataFrame) -> Floats:
        """The left side, with NaN where a value is missing."""
        frame, complete = _frame(table, self.response_variables)
        values = np.full(len(table), np.nan)
        if complete.any():
            with _explained(self.text):
                matrix = self.response_recipe.get_model_matrix(frame[complete])
                values[complete] = _finite(matrix)[0]
        return values

    def encode(self, table: pd.DataFrame, terms: Sequence[Term]) -> list[Floats]:
        variables = list(dict.fromkeys(v for term in terms for v in term.variables))
        frame, complete = _frame(table, variables)
        wanted = {term.name for term in terms}
        labels = [label for term in terms for label in term.labels]
        columns = np.full((len(labels), len(table)), np.nan)
        if terms and complete.any():
            with _explained(self.text):
                recipe = self.recipe.subset([t for t in self.recipe.terms if str(t) in wanted])
                columns[:, complete] = _finite(recipe.get_model_matrix(frame[complete])[labels])
        return list(columns)


def materialise(
    parsed: ParsedFormula, table: pd.DataFrame, variables: Sequence[Variable]
) -> tuple[Name, Floats, list[Term], list[Floats], Encoder]:
    """The response's label and values, the terms, their columns, and the means to repeat them."""
    with _explained(parsed.text):
        frame = _frame(table, variables)[0]
        left, right = parsed.formula.get_model_matrix(frame, context={}, na_action="ignore")
    if left.shape[1] != 1:
        raise InputError(
            f"The left side of {parsed.text!r} must be one column of numbers. Predict a column of "
            "labels in the Six methods tab or with rw.compare_methods."
        )
    recipe = right.model_spec
    parts = {part: recipe.term_indices[part] for part in recipe.terms if part.degree}
    parts = {part: places for part, places in parts.items() if places}
    names = [variable.name for variable in variables]
    terms = []
    for (part, places), span in zip(parts.items(), spans(map(len, parts.values())), strict=True):
        used = _columns_in(part, names)
        needs = [str(other) for other in parts if set(other.factors) < set(part.factors)]
        own = tuple(variable for variable in variables if variable.name in used)
        terms.append(Term(str(part), span, tuple(right.columns[places]), own, tuple(needs)))
    columns = _finite(right.iloc[:, [place for places in parts.values() for place in places]])
    sources = tuple(v for v in variables if v.name in parsed.response_columns)
    encoder = Encoder(parsed.text, recipe, left.model_spec, sources)
    return left.columns[0], _finite(left)[0], terms, list(columns), encoder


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


def _finite(matrix: pd.DataFrame) -> Floats:
    columns = np.ascontiguousarray(matrix.to_numpy(float).T)
    for name, values in zip(matrix.columns, columns, strict=True):
        refuse_rows(~(np.abs(values) <= LARGEST), matrix[name], f"{name} is not a finite number")
    return columns
