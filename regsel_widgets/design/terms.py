"""Terms, and how a table's columns become their numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.core import Floats, Name
from regsel_widgets.design.columns import MOST_LEVELS, kind_of, levels_of, numbers
from regsel_widgets.errors import InputError, counted, listing

LARGEST = 1e100  # Squares of larger values, summed, could overflow.


@dataclass(frozen=True)
class Transform:
    """`mean(fitted, residuals)` is Duan's smearing estimate: the mean of `undo(fitted + e)`."""

    apply: Callable[[Floats], Floats]
    undo: Callable[[Floats], Floats]
    domain: str
    mean: Callable[[Floats, Floats], Floats]


TRANSFORMS = {
    "log": Transform(np.log, np.exp, "above 0", lambda f, e: np.exp(f) * np.exp(e).mean()),
    "log10": Transform(np.log10, lambda f: 10**f, "above 0", lambda f, e: 10**f * np.mean(10**e)),
    "log1p": Transform(
        np.log1p, np.expm1, "above -1", lambda f, e: np.exp(f) * np.exp(e).mean() - 1
    ),
    "sqrt": Transform(
        np.sqrt,
        lambda f: np.maximum(f, 0) ** 2,
        "0 or above",
        lambda f, e: (np.maximum(f, 0) + e.mean()) ** 2 + e.var(),
    ),
}


@dataclass(frozen=True)
class Variable:
    """A column of the table as a model reads it: a factor if it has `levels`, else a number.

    `single` says that the table holds it in single precision.
    """

    name: Name
    transform: str | None = None
    levels: tuple[Any, ...] | None = None
    single: bool = False

    @classmethod
    def number(cls, column: pd.Series, transform: str | None) -> "Variable":
        return cls(column.name, transform, single=column.dtype == np.float32)

    @classmethod
    def of(cls, column: pd.Series, transform: str | None, as_factor: bool) -> "Variable":
        kind = kind_of(column)
        if kind == "other" or not (as_factor or kind == "factor"):
            return cls.number(column, transform)
        if transform:
            raise InputError(f"{column.name!r} is a factor, so it has no {transform}. Remove that.")
        levels = levels_of(column)
        if len(levels) > MOST_LEVELS:
            raise InputError(
                f"{column.name!r} has {len(levels):,} levels, and a factor can have {MOST_LEVELS}. "
                "Merge some levels, or leave it out."
            )
        return cls(column.name, None, levels)

    @property
    def label(self) -> Name:
        return f"{self.transform}({self.name})" if self.transform else self.name

    def values(self, column: pd.Series) -> Floats:
        """The transformed numbers, or a factor's level numbers; NaN where missing."""
        if self.levels is not None:
            codes = pd.Index(self.levels, dtype=object).get_indexer(column.astype(object))
            new = column[(codes < 0) & column.notna().to_numpy()].unique().tolist()
            if new:
                raise InputError(
                    f"{self.name!r} has the new level {listing(map(repr, new))}. The model knows "
                    f"{listing(map(repr, self.levels))}: use those, or fit it again.",
                    kind="new_level",
                    columns=[self.name],
                )
            return np.where(codes < 0, np.nan, codes)
        values = numbers(column, remedy="; if they are labels, name the column in {factors}")
        huge = f"{self.name!r} is infinite or beyond {LARGEST:g}"
        refuse_rows(np.abs(values) > LARGEST, column, huge)
        if not self.transform:
            return values
        transform = TRANSFORMS[self.transform]
        with np.errstate(all="ignore"):
            changed = transform.apply(values)
        problem = (
            f"The {self.transform} of {self.name!r} needs values {transform.domain}, but fails"
        )
        refuse_rows(~np.isfinite(changed) & ~np.isnan(values), column, problem)
        return changed

    def problems(self, column: pd.Series) -> np.ndarray:
        """For each cell, why `values` has no number for it; empty if it has one."""
        if self.levels is not None:
            bad = {"has the new level": ~column.astype(object).isin(self.levels).to_numpy()}
        else:
            plain = column.dtype.kind in "iufbMm"
            values = numbers(column if plain else pd.to_numeric(column.astype(object), "coerce"))
            bad = {"is not a number:": np.isnan(values), "is too large:": np.abs(values) > LARGEST}
            if self.transform:
                with np.errstate(all="ignore"):
                    changed = TRANSFORMS[self.transform].apply(values)
                bad[f"has no {self.transform}:"] = ~np.isfinite(changed)
        reasons = np.where(column.isna(), f"{self.name} is missing", "").astype(object)
        for words, rows in bad.items():
            rows = rows & (reasons == "")
            reasons[rows] = [f"{self.name} {words} {cell!r}" for cell in column[rows].tolist()]
        return reasons

    def encode(self, column: pd.Series) -> list[Floats]:
        """The model's columns. A factor has one for each level after its first."""
        values = self.values(column)
        if self.levels is None:
            return [values]
        missing = 0 * values
        return [(values == level) + missing for level in self._coded]

    @property
    def labels(self) -> tuple[Name, ...]:
        if self.levels is None:
            return (self.label,)
        return tuple(f"{self.name}[{self.levels[level]}]" for level in self._coded)

    @property
    def _coded(self) -> range:
        # A factor of one level keeps a constant column, and is then reported as a dependency.
        return range(1, len(self.levels or ())) or range(1)


@dataclass(frozen=True)
class Term:
    """One predictor, which enters and leaves a model whole.

    `columns` are its positions in the design. `needs` are the terms that must be in with it.
    """

    name: Name
    columns: range
    labels: tuple[Name, ...]
    variables: tuple[Variable, ...]
    needs: tuple[Name, ...] = ()

    @property
    def levels(self) -> tuple[Any, ...] | None:
        return self.variables[0].levels if len(self.variables) == 1 else None


def spans(widths: Iterable[int]) -> list[range]:
    """Consecutive ranges of the given lengths."""
    edges = np.cumsum([0, *widths]).tolist()
    return list(map(range, edges, edges[1:]))


def refuse_rows(bad: Sequence[bool] | np.ndarray, column: pd.Series, problem: str) -> None:
    """Raise, naming the rows, if any is `bad`."""
    if np.any(bad):
        cells = [f"row {row} ({value})" for row, value in column[bad].iloc[:3].items()]
        others = int(np.sum(bad)) - len(cells)
        places = listing([*cells, counted(others, "other row")] if others else cells)
        remedy = "Correct the values, or leave those rows out."
        raise InputError(f"{problem} in {places}.", remedy, "bad_cells", [column.name])
