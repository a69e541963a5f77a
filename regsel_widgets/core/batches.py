"""Chooses by a criterion in hundreds of small resamples at once, with no Python for each.

It works on correlation matrices, which is accurate only for a well-conditioned resample. The
others go through `Procedure.run`, and a property test holds the two routes to the same answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.criteria import CRITERIA, Statistics, choose
from regsel_widgets.core.design import Design
from regsel_widgets.core.procedure import Procedure
from regsel_widgets.core.search.best import SearchOptions
from regsel_widgets.core.subsets import Space

MOST_TERMS = 14
_LEAST_PIVOT = 1e-6  # the share of a column that the earlier ones must leave unexplained
_BATCH = 2**17  # values in the largest array of a batch, which should fit the cache


class Draws(NamedTuple):
    """For each resample, how often it holds each row and, if shuffled, whose response each gets."""

    counts: Ints | Bools
    order: Ints | None = None

    def design(self, whole: Design, at: int) -> Design:
        if self.order is None:
            return whole.take(np.repeat(np.arange(whole.n), self.counts[at]))
        weights = None if whole.weights is None else whole.weights[self.order[at]]
        return replace(whole, y=whole.y[self.order[at]], weights=weights)


def batch_size(design: Design, rows: bool = True) -> int:
    values = rows * design.n * (len(design.columns) + 1)
    return max(1, _BATCH // max(2 ** len(design.names), values))


@dataclass(frozen=True, eq=False)
class Candidates:
    """A procedure's subsets, by their numbers: bit `j` of a number says that term `j` is in.

    Each entry of `numbers` is for the same entry of `p`. One subset alone needs no `options`.
    """

    numbers: list[Ints]
    p: Ints
    options: SearchOptions | None

    @classmethod
    def of(cls, design: Design, procedure: Procedure) -> Self | None:
        """None for a procedure that a Batch cannot follow."""
        terms, criterion = len(design.names), procedure.criterion
        if terms > MOST_TERMS or design.reduction.dependencies or procedure.estimator != "ols":
            return None
        subsets, options = _subsets(np.arange(2**terms), terms), None
        if criterion and criterion.formula:
            options, forced = procedure.search_options, design.subset(procedure.include)
            allowed = Space.of(design, forced, options.max_size).allows(subsets)
        elif procedure.chooses:
            return None
        else:
            allowed = (subsets == design.subset(procedure.terms)).all(axis=1)
        p = 1 + subsets[:, design.term_of].sum(axis=1)
        sizes = np.unique(p[allowed])
        return cls([np.flatnonzero(allowed & (p == size)) for size in sizes], sizes, options)


class Batch:
    """The resamples' correlation matrices, with y last."""

    @classmethod
    def of(cls, design: Design, draws: Draws) -> Self:
        rows: Any = slice(None) if draws.order is None else draws.order
        weights = draws.counts * (1.0 if design.weights is None else design.weights[rows])
        values = np.empty((len(weights), len(design.columns) + 1, design.n))
        values[:, :-1], values[:, -1] = design.x.T, design.y[rows]
        total = weights.sum(axis=1, keepdims=True)
        means = np.einsum("bcn,bn->bc", values, weights) / total
        values -= means[:, :, None]
        products = (values * weights[:, None]) @ values.swapaxes(1, 2)
        return cls(design, draws.counts.sum(axis=1), total, means, products)

    @classmethod
    def of_reductions(cls, design: Design, parts: Sequence[Design]) -> Self:
        reductions = [part.reduction for part in parts]
        r = np.array([each.r * each.scales for each in reductions])
        n, means = np.full(len(r), design.n), np.array([each.means for each in reductions])
        return cls(design, n, design.total_weight, means, r.swapaxes(1, 2) @ r)

    def __init__(
        self, design: Design, n: Ints, total: Any, means: Floats, products: Floats
    ) -> None:
        """For each resample: its rows, their `total` weight, and the columns' centred products."""
        self.design, self.n, self.means = design, n, means
        squares, width = np.einsum("bcc->bc", products), means.shape[1]
        varies = squares > 1e-18 * total * self.means**2
        self.scales = np.sqrt(np.where(varies, squares, 1))
        self.matrix = products / (self.scales[:, :, None] * self.scales[:, None])
        self.shares, pivots = _eliminate(design, self.matrix)
        good = varies.all(axis=1) & (pivots > _LEAST_PIVOT) & (self.n > width)
        self.shares[:, ~good], self.matrix[~good] = 1, np.eye(width)
        self.well_conditioned, self._each = good, np.arange(len(good))

    def fit(self, candidates: Candidates) -> tuple[Bools, Floats, Floats]:
        """The subset, the coefficients (intercept first) and R², in each resample."""
        numbers = self._choose(candidates)
        subsets = _subsets(numbers, len(self.design.names))
        inside = subsets[:, self.design.term_of]
        both, width = inside[:, :, None] & inside[:, None], inside.shape[1]
        left = np.where(both, self.matrix[:, :-1, :-1], np.eye(width))
        scaled = np.linalg.solve(left, self.matrix[:, :-1, -1:] * inside[:, :, None])[:, :, 0]
        slopes = scaled * self.scales[:, -1:] / self.scales[:, :-1]
        intercepts = self.means[:, -1] - np.einsum("bc,bc->b", self.means[:, :-1], slopes)
        r2 = 1 - self.shares[numbers, self._each]
        return subsets, np.column_stack([intercepts, slopes]), r2

    def _choose(self, candidates: Candidates) -> Ints:
        winners = np.array([own[self.shares[own].argmin(axis=0)] for own in candidates.numbers])
        if (options := candidates.options) is None:
            return np.asarray(winners[0])
        criterion, p, k = CRITERIA[options.criterion], candidates.p[:, None], self.matrix.shape[1]
        assert criterion.formula
        tss, n = self.scales[:, -1] ** 2, np.maximum(self.n, k + 1)  # Any fewer are not used.
        sigma2 = options.sigma2 or self.shares[-1] * tss / (n - k)
        rss = self.shares[winners, self._each] * tss
        values = criterion.formula(Statistics(rss, p, n, tss, sigma2, 0.0, self.design.family))
        rows = choose(criterion.loss(values), p, options.rule_in_force, options.tolerance)
        return np.asarray(winners[rows, self._each])


def _eliminate(design: Design, matrix: Floats) -> tuple[Floats, Floats]:
    """Every subset's RSS as a share of the TSS, and the least pivot, for each resample.

    Each term doubles the subsets: it is struck out of one copy, and eliminated from the other.
    """
    left = np.ascontiguousarray(matrix.transpose(1, 2, 0))[:, :, None]
    pivots = np.ones(len(matrix))
    with np.errstate(all="ignore"):
        for width in design.widths.tolist():
            held = left
            for _ in range(width):
                pivots = np.minimum(pivots, held[0, 0, -1])
                held = held[1:, 1:] - held[1:, :1] * (held[:1, 1:] / held[0, 0])
            left = np.concatenate([left[width:, width:], held], axis=2)
    return left[0, 0], np.minimum(pivots, left[0, 0, -1])


def _subsets(numbers: Ints, terms: int) -> Bools:
    return (numbers[:, None] >> np.arange(terms)) & 1 > 0
