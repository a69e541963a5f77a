"""How much a least squares fit varies between samples, with or without the usual assumptions."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats
from regsel_widgets.core.folds import Units
from regsel_widgets.core.least_squares import LeastSquares
from regsel_widgets.core.linalg import triangle


@dataclass(frozen=True, eq=False)
class Covariance:
    """`root @ root.T` is that of Q′y, for the fit's orthonormal Q, on `df` degrees of freedom."""

    fit: LeastSquares
    root: Floats
    df: float

    @classmethod
    def classical(cls, fit: LeastSquares) -> Self:
        return cls(fit, fit.sigma * np.eye(fit.p), fit.residual_df)

    @classmethod
    def robust(cls, fit: LeastSquares, units: Units) -> Self:
        """The jackknife, which leaves out each unit: HC3 for rows, and CR3 for groups or blocks."""
        q, residuals = fit.q, fit.pearson_residuals
        if units.kind == "row":
            by_row = q * (residuals / np.maximum(1 - fit.leverage, 1e-8))[:, None]
            return cls(fit, triangle(by_row).T, fit.residual_df)
        count, scores, unseen = units.count, [], []
        order, ends = np.argsort(units.of_row, stable=True), np.cumsum(np.bincount(units.of_row))
        for rows in np.split(order, ends[:-1]):
            left, lengths, axes = np.linalg.svd(q[rows], full_matrices=False)
            # What only this unit determines leaves no residual, and keeps its classical variance.
            alone = lengths**2 > 1 - 1e-8
            gains = lengths / np.where(alone, np.inf, 1 - lengths**2)
            scores.append((residuals[rows] @ left * gains) @ axes * math.sqrt(1 - 1 / count))
            unseen.append(fit.sigma * axes[alone])
        return cls(fit, triangle(np.vstack([*scores, *unseen])).T, count - 1)

    @property
    def errors(self) -> Floats:
        """Each coefficient's standard error, the intercept's first."""
        return np.asarray(np.linalg.norm(self.fit.directions @ self.root, axis=1))

    def interval(self, level: float) -> Floats:
        from scipy.special import stdtrit

        reach = stdtrit(self.df, (1 + level) / 2) * self.errors
        return self.fit.coef[:, None] + np.outer(reach, [-1, 1])

    def test(self, columns: Bools) -> tuple[int, float, float, float]:
        """Wald's test that some of the fit's slopes are 0: two degrees of freedom, F and p."""
        from scipy.special import fdtrc

        at = np.append(False, columns & self.fit.independent)
        count, errors = int(at.sum()), self.errors[at]
        # A covariance from a few clusters is itself uncertain, as in Hotelling's test.
        left = self.df - (count - 1) * (self.df != self.fit.residual_df)
        if not count or left < 1:
            return count, 0, np.nan, np.nan
        scaled = self.fit.directions[at] @ self.root / errors[:, None]
        whitened = np.linalg.lstsq(scaled, self.fit.coef[at] / errors)[0]
        f = float(whitened @ whitened) / count * left / self.df
        return count, left, f, float(fdtrc(count, left, f))
