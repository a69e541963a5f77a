"""Errors of prediction, and the paired comparisons by which selectors and methods are chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.folds import Folds

T_LEVEL, RANK_LEVEL = 0.1, 0.025  # of the one-sided tests by which one candidate beats another
WORTHWHILE = 0.1  # the share of the other's loss that it must also remove
_BATCH = 2**20  # predictions at a time


@dataclass(frozen=True, eq=False)
class Losses:
    """The loss of each candidate (first axis) on each row.

    The rows count by their `weights`, and only their `units` are independent.
    `null` is the mean loss of a model with no predictors.
    """

    values: Floats
    weights: Floats
    units: Ints
    null: float

    @cached_property
    def shares(self) -> Floats:
        return self.weights / self.weights.sum()

    @cached_property
    def means(self) -> Floats:
        return self.values @ self.weights / self.weights.sum()

    def standard_error(self, values: Floats) -> float:
        count = np.count_nonzero(np.bincount(self.units, self.shares))
        parts = np.bincount(self.units, self.shares * (values - values @ self.shares))
        return float(np.hypot.reduce(parts) * np.sqrt(count / (count - 1))) if count > 1 else np.inf

    @cached_property
    def paired_errors(self) -> Floats:
        """The standard error of each candidate's difference from the best."""
        best = self.values[self.means.argmin()]
        return np.array([self.standard_error(own - best) for own in self.values])

    def margins(self, standard_errors: float) -> Floats:
        """By how much each mean may exceed the least, and still be close to it.

        One wild prediction makes the paired error as large as the difference itself, so it is
        capped at the best candidate's own standard error.
        """
        cap = self.standard_error(self.values[self.means.argmin()])
        return standard_errors * np.minimum(self.paired_errors, cap)

    def close_to_best(self, standard_errors: float) -> Bools:
        """Those within their margins, and any that does better than one of those."""
        least = self.means.min() * (1 + 1e-9) + 1e-20 * self.null
        close = self.means - self.margins(standard_errors) <= least
        return np.asarray(self.means <= self.means[close].max())

    def beats(self, one: int, other: int) -> bool:
        """Whether one candidate's loss is lower by enough to matter, and by more than chance."""
        from scipy import stats

        gains = self.values[other] - self.values[one]
        gain, by_unit = gains @ self.shares, np.bincount(self.units, self.shares * gains)
        if gain <= max(WORTHWHILE * self.means[other], 1e-20 * self.null):
            return False
        if gain > stats.t.isf(T_LEVEL, len(by_unit) - 1) * self.standard_error(gains):
            return True
        # One huge gain, as a skewed response gives, defeats the t test but not the ranks.
        ranks = stats.wilcoxon(by_unit, alternative="greater", method="asymptotic")
        return bool(ranks.pvalue < RANK_LEVEL)


@dataclass(frozen=True, eq=False)
class Errors(Losses):
    """Losses that are the family's deviance, with the `absolute` errors beside them."""

    observed: Floats
    absolute: Floats

    @classmethod
    def of(cls, design: Design, observed: Floats, predicted: Floats, units: Ints) -> Self:
        """From each candidate's one prediction of each row."""
        errors = _errors(design, observed, predicted, np.ptp(observed))
        return cls._weighted(design, observed, errors, design.row_weights, units)

    @classmethod
    def held_out(
        cls, design: Design, folds: Folds, coef: Floats, undo: Callable[[Floats], Floats]
    ) -> Self:
        """From the coefficients of each candidate (second axis) in each split (first axis).

        `undo` gives the scale on which to judge. A row that was never held out has no share.
        """
        observed, (splits, candidates, _) = undo(design.y), coef.shape
        sums, times = np.zeros((2, candidates, design.n)), np.zeros(design.n)
        step = max(_BATCH // (design.n * candidates), 1)
        for start in range(0, splits, step):
            test = folds.held_out(start, min(start + step, splits))
            rows, own = np.flatnonzero(test.any(axis=0)), coef[start : start + step].swapaxes(0, 1)
            predicted = undo(design.family.mean(own[:, :, :1] + own[:, :, 1:] @ design.x[rows].T))
            errors = _errors(design, observed[rows], predicted, np.ptp(observed))
            for total, part in zip(sums, errors, strict=True):
                total[:, rows] += (part * test[:, rows]).sum(axis=1)
            times += test.sum(axis=0)
        means, weights = sums / np.maximum(times, 1), design.row_weights * (times > 0)
        return cls._weighted(design, observed, means, weights, folds.units.of_row)

    @classmethod
    def _weighted(
        cls, design: Design, y: Floats, errors: Any, weights: Floats, units: Ints
    ) -> Self:
        mean = np.average(y, weights=design.weights, keepdims=True)
        null = np.average(design.family.unit_deviance(y, mean), weights=design.weights)
        return cls(errors[0], weights, units, float(null), y, errors[1])

    @property
    def rmse(self) -> Floats:
        return np.sqrt(self.means)

    @property
    def r2(self) -> Floats:
        return np.round(1 - self.means / self.null, 12) + 0.0

    @property
    def percentages(self) -> Floats:
        """Each absolute error as a percentage of y; NaN unless every y is positive."""
        return 100 * self.absolute / (self.observed if self.observed.min() > 0 else np.nan)

    @property
    def mape(self) -> Floats:
        return self.percentages @ self.shares


def _errors(design: Design, y: Floats, predicted: Floats, extent: float) -> tuple[Floats, Floats]:
    """Deviances and absolute errors. An undone log can overflow, so predictions are capped."""
    predicted = np.clip(predicted, y - 1e50 * extent, y + 1e50 * extent)
    return design.family.unit_deviance(y, predicted), np.abs(predicted - y)
