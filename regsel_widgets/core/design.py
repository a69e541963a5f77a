"""The arrays that every method works on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints, Name
from regsel_widgets.core.families import GAUSSIAN, Family
from regsel_widgets.core.linalg import Reduction, reduce


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """A *term* is one predictor, of one or more columns. A *subset* is a mask over the terms."""

    columns: Sequence[Floats] | Floats  # one for each coefficient but the intercept
    y: Floats
    names: tuple[Name, ...]  # of the terms
    term_of: Ints  # for each column, the position of its term
    needs: Bools  # needs[a, b]: term a can be in a model only with b. Each needs itself.
    is_factor: Bools  # by term
    single: Bools  # by column, and last for y: whether it was stored in single precision
    weights: Floats | None = None
    groups: Ints | None = None  # numbered from 0
    family: Family = GAUSSIAN

    @classmethod
    def of(
        cls, columns: Sequence[Floats] | Floats, y: Floats, weights: Floats | None = None
    ) -> Self:
        """Each column is a numeric term, named by its position."""
        k = len(columns)
        terms = tuple(range(k)), np.arange(k), np.eye(k, dtype=bool), np.zeros(k, bool)
        return cls(columns, y, *terms, np.zeros(k + 1, bool), weights)

    @property
    def n(self) -> int:
        return len(self.y)

    @cached_property
    def x(self) -> Floats:
        """The design matrix, without the intercept."""
        return np.asarray(self.columns, float).reshape(len(self.columns), self.n).T

    @cached_property
    def reduction(self) -> Reduction:
        return reduce(self.columns, self.y, self.weights, self.single)

    @cached_property
    def widths(self) -> Ints:
        """Each term's number of columns."""
        return np.bincount(self.term_of, minlength=len(self.names))

    @property
    def row_weights(self) -> Floats:
        return np.ones(self.n) if self.weights is None else self.weights

    @property
    def total_weight(self) -> float:
        return self.n if self.weights is None else float(self.weights.sum())

    @property
    def root_weights(self) -> Floats:
        """The square roots of the weights, once those are scaled to a mean of 1."""
        return np.sqrt(self.row_weights * (self.n / self.total_weight))

    def take(self, rows: Ints | Bools) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        columns = self.x.T[:, rows]
        return replace(self, columns=columns, y=self.y[rows], weights=weights, groups=groups)

    def only(self, subset: Bools) -> Self:
        """The same rows with only some of the terms."""
        columns = self.columns_of(subset)
        return replace(
            self,
            columns=[self.columns[column] for column in columns],
            names=self.names_in(subset),
            term_of=np.repeat(np.arange(subset.sum()), self.widths[subset]),
            needs=self.needs[np.ix_(subset, subset)],
            is_factor=self.is_factor[subset],
            single=self.single[[*columns, -1]],
        )

    def with_column(self, column: Floats) -> Self:
        """The same rows with one more term, which is numeric and last."""
        needs = np.pad(self.needs, (0, 1))
        needs[-1, -1] = True
        return replace(
            self,
            columns=[*self.columns, column],
            names=(*self.names, None),
            term_of=np.append(self.term_of, len(self.names)),
            needs=needs,
            is_factor=np.append(self.is_factor, False),
            single=np.insert(self.single, -1, False),
        )

    def subset(self, names: Iterable[Name] | None = None) -> Bools:
        """The named terms and those that they need; by default, all the terms."""
        if names is None:
            return np.ones(len(self.names), bool)
        return np.asarray(self.needs[[self.names.index(name) for name in names]].any(axis=0))

    def names_in(self, subset: Bools) -> tuple[Name, ...]:
        return tuple(compress(self.names, subset.tolist()))

    def columns_of(self, subset: Bools) -> Ints:
        return np.flatnonzero(subset[self.term_of])

    def names_at(self, columns: Iterable[int]) -> tuple[Name, ...]:
        """The terms to which some columns belong."""
        return tuple(self.names[term] for term in np.unique(self.term_of[list(columns)]))
