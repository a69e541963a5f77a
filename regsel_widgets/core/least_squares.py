"""A fitted linear model, and least squares with its standard errors and diagnostics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.linalg import DEPENDENT, triangle


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """What every estimator gives: a slope for each column of the `subset`, and the intercept."""

    design: Design
    subset: Bools
    slopes: Floats
    intercept: float

    @cached_property
    def columns(self) -> Ints:
        return self.design.columns_of(self.subset)

    @property
    def coef(self) -> Floats:
        return np.append(self.intercept, self.slopes)

    def predict(self, x: Floats) -> Floats:
        """The mean response at rows of the subset's columns."""
        return self.design.family.mean(self.intercept + x @ self.slopes)

    @cached_property
    def fitted(self) -> Floats:
        """Summed about the columns' means, so that a far origin costs no digits."""
        design, means = self.design, self.design.reduction.means
        linear = np.zeros(design.n)
        for column, slope in zip(self.columns, self.slopes, strict=True):
            linear += slope * (design.columns[column] - means[column])
        return design.family.mean(linear + (self.intercept + means[self.columns] @ self.slopes))

    @property
    def residuals(self) -> Floats:
        return self.design.y - self.fitted

    @property
    def pearson_residuals(self) -> Floats:
        design = self.design
        return self.residuals * np.sqrt(design.row_weights * design.family.weights(self.fitted))

    @cached_property
    def deviance(self) -> float:
        design = self.design
        return float(design.row_weights @ design.family.unit_deviance(design.y, self.fitted))

    @property
    def r2(self) -> float:
        return 1 - self.deviance / self.design.reduction.tss


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquares(Fit):
    """`independent` marks the columns that were fitted, and `r` is their R factor.

    A column that depends exactly on the ones before it has a slope of 0.
    """

    independent: Bools
    r: Floats

    @property
    def p(self) -> int:
        return len(self.r) + 1

    @property
    def residual_df(self) -> int:
        return self.design.n - self.p

    @cached_property
    def sigma(self) -> float:
        """The residual standard deviation; 0 for a fit that is exact but for rounding."""
        exact = self.deviance < DEPENDENT**2 * self.design.reduction.tss
        return 0.0 if exact else float(np.sqrt(self.deviance / self.residual_df))

    @cached_property
    def _whitener(self) -> Floats:
        """Turns the centred, independent columns into orthonormal ones."""
        scales = self.design.reduction.scales[self.columns[self.independent]]
        return np.linalg.inv(self.r) / scales[:, None]

    @cached_property
    def q(self) -> Floats:
        """An orthonormal basis of the weighted columns, the intercept's first."""
        design, root = self.design, np.sqrt(self.design.row_weights)
        used = self.columns[self.independent]
        centred, q = np.empty((len(used), design.n)), np.empty((self.p, design.n))
        for row, column in zip(centred, used, strict=True):
            row[:] = (design.columns[column] - design.reduction.means[column]) * root
        q[0] = root / np.sqrt(design.total_weight)
        np.matmul(self._whitener.T, centred, out=q[1:])
        return q.T

    def unit_variance(self, x: Floats) -> Floats:
        """The variance of the fitted value at rows of the subset's columns, when σ is 1."""
        centred = (x - self.design.reduction.means[self.columns])[..., self.independent]
        return 1 / self.design.total_weight + np.sum((centred @ self._whitener) ** 2, axis=-1)

    @cached_property
    def directions(self) -> Floats:
        """A row for each coefficient, the intercept's first: how it depends on Q′y."""
        rows, means = np.zeros((len(self.columns) + 1, self.p)), self.design.reduction.means
        rows[1:, 1:][self.independent] = self._whitener
        rows[0] = -means[self.columns] @ rows[1:]
        rows[0, 0] = self.design.total_weight**-0.5
        return rows

    @property
    def unit_errors(self) -> Floats:
        """Each coefficient's standard error when σ is 1."""
        return np.asarray(np.linalg.norm(self.directions, axis=1))

    def clustered_errors(self, clusters: Ints) -> Floats:
        """The cluster-robust standard error (CR1) of each independent column's slope."""
        scores = self.q[:, 1:] @ self._whitener.T * self.pearson_residuals[:, None]
        sums = np.array([np.bincount(clusters, column) for column in scores.T])
        count = sums.shape[1]
        correction = count / (count - 1) * (self.design.n - 1) / self.residual_df
        return np.sqrt(correction * np.sum(sums**2, axis=1))

    @cached_property
    def leverage(self) -> Floats:
        return np.einsum("ij,ij->i", self.q, self.q)

    @cached_property
    def standardised_residuals(self) -> Floats:
        return standardise(self.pearson_residuals, 1 - self.leverage, self.sigma)

    def added_variable(self, position: int) -> tuple[Floats, Floats]:
        """A column and the response, each less its fit on the other columns."""
        if not self.independent[position]:
            return np.zeros(self.design.n), self.residuals
        direction = self._whitener[self.independent[:position].sum()]
        x = self.q[:, 1:] @ direction / (direction @ direction) / np.sqrt(self.design.row_weights)
        return x, self.residuals + self.slopes[position] * x


def least_squares(design: Design, subset: Bools) -> LeastSquares:
    reduction, columns = design.reduction, design.columns_of(subset)
    independent = reduction.independent(columns)
    if independent.sum() + 1 >= reduction.n_distinct:
        raise Failure("too_few_rows", parameters=len(columns) + 1)
    r = triangle(reduction.r[:, [*columns[independent], -1]])
    scaled = np.zeros(len(columns))
    scaled[independent] = np.linalg.solve(r[:-1, :-1], r[:-1, -1])
    slopes, intercept = reduction.unscale(columns, scaled)
    return LeastSquares(design, subset, slopes, intercept, independent, r[:-1, :-1])


def standardise(residuals: Floats, unit_variances: Floats, sigma: float) -> Floats:
    """Each residual over its standard deviation; 0 where the row is bound to be fitted exactly."""
    deviations = sigma * np.sqrt(np.maximum(unit_variances, 0))
    usable = (unit_variances > 1e-10) & (sigma > 0)
    return np.divide(residuals, deviations, out=np.zeros(len(residuals)), where=usable)


def cooks_distance(standardised: Floats, leverage: Floats, p: int) -> Floats:
    return standardised**2 * leverage / (p * np.maximum(1 - leverage, 1e-10))
