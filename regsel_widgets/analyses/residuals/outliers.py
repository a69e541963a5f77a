"""Finds outliers by deleting rows from the full model's fit."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from regsel_widgets.core import Bools, Design, Floats
from regsel_widgets.core.least_squares import least_squares, standardise

OUTLIER_LEVEL = 0.01
GROUP_LEVEL = 0.05  # Bonferroni's bound is far from tight for groups.
SMALL = 50  # rows
_ROUNDS = 3
_REMOTE = 6  # times the median leverage


def two_sided(t: Floats, df: int) -> Floats:
    """The p-values of t statistics."""
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(df, -np.abs(t)))


@dataclass(frozen=True, eq=False)
class DeletionFit:
    """A least squares fit, updated to use only the `kept` rows. `q` is that fit's basis.

    `y` is the centred response times `root`, the weights' roots scaled to give it unit length.
    Every array has a value for each row, kept or not.
    """

    design: Design
    q: Floats
    y: Floats
    root: Floats
    kept: Bools

    @classmethod
    def of(cls, design: Design) -> Self:
        """The full model, on all the rows."""
        reduction, q = design.reduction, least_squares(design, design.subset()).q
        root = np.sqrt(design.row_weights / reduction.tss)
        return cls(design, q, root * (design.y - reduction.means[-1]), root, np.ones(len(q), bool))

    def with_column(self, column: Floats) -> Self:
        """The fit to all rows, with one more column."""
        return self.of(self.design.with_column(column))

    def reweighted(self, deviations: Floats) -> Self:
        """The fit to all rows, each weighted down by its standard deviation."""
        return self.of(replace(self.design, weights=self.design.row_weights / deviations**2))

    @cached_property
    def z(self) -> Floats:
        """A basis that is orthonormal over the kept rows."""
        values, vectors = np.linalg.eigh(self.q[self.kept].T @ self.q[self.kept])
        # Where the kept rows give no information, as on a level that they lack, leverage is huge.
        return np.asarray(self.q @ (vectors / np.sqrt(np.maximum(values, 1e-14))))

    def residuals_of(self, columns: Floats) -> Floats:
        """What the model leaves unexplained of weighted columns."""
        return np.asarray(columns - self.z @ (self.z.T @ (columns.T * self.kept).T))

    @cached_property
    def residuals(self) -> Floats:
        return self.residuals_of(self.y)

    @property
    def fitted(self) -> Floats:
        return (self.y - self.residuals) / self.root

    @cached_property
    def rss(self) -> float:
        return float(self.residuals[self.kept] @ self.residuals[self.kept])

    @property
    def residual_df(self) -> int:
        return int(self.kept.sum()) - self.q.shape[1]

    @cached_property
    def leverage(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self.z, self.z))

    @cached_property
    def standardised(self) -> Floats:
        """Each residual over its standard deviation."""
        variance = np.where(self.kept, 1 - self.leverage, 1 + self.leverage)
        sigma = max(np.sqrt(self.rss / self.residual_df), 1e-12)
        return standardise(self.residuals, variance, sigma)

    def without_outliers(self) -> Self:
        """Set aside the rows that the rest cannot predict, by Bonferroni's t test.

        Outliers hide each other, so a fifth of the rows are set aside first, by their residuals
        and again by their leverage, and those that the rest do predict are taken back.
        """
        most = min(len(self.y) // 5, self.residual_df // 4)
        kept = self.kept.copy()
        for by_leverage in (True, False):
            fit = self
            for batch in filter(len, np.array_split(range(most), _ROUNDS)):
                extremeness = fit.leverage if by_leverage else np.abs(fit.standardised)
                fewer = fit.kept.copy()
                fewer[np.argsort(-extremeness * fewer, kind="stable")[: len(batch)]] = False
                fit = replace(fit, kept=fewer)
            kept &= fit._with_rows_restored().kept
        return fit if kept.all() and self._is_far_from(fit) else replace(self, kept=kept)

    def _is_far_from(self, fewer: Self) -> bool:
        """In a small table no one row may stand out, yet those set aside may do so together."""
        from scipy.special import betainc

        n, out = len(self.y), int(np.sum(~fewer.kept))
        if n > SMALL or out < 2:
            return False
        p_value = betainc(fewer.residual_df / 2, out / 2, fewer.rss / self.rss)
        return bool(p_value * math.comb(n, out) < GROUP_LEVEL)

    def _with_rows_restored(self) -> Self:
        fit = self
        while not fit.kept.all():
            # Half of the false alarms go to the rows of high leverage, which can do most harm.
            pull = np.minimum(fit.leverage, 10) ** 2
            levels = OUTLIER_LEVEL * (1 / len(pull) + pull / pull.sum()) / 2
            back = ~fit.kept
            back[back] = two_sided(fit.standardised[back], fit.residual_df) >= levels[back]
            # A row of high leverage would hide others near it, so those come back last, together.
            near = back & (fit.leverage <= _REMOTE * np.median(fit.leverage))
            if not near.any():
                return replace(fit, kept=fit.kept | back) if back.any() else fit
            fit = replace(fit, kept=fit.kept | near)
        return fit
