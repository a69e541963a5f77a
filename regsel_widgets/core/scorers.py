"""The criteria that need a fit of their own for each subset: PRESS, Rp, RGp and Sp."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.estimators import robust
from regsel_widgets.core.estimators.ridge import PrincipalAxes
from regsel_widgets.core.subsets import SubsetFits

_BATCH = 2**19  # values in the largest array of a batch


class Scorer:
    """Gives a criterion's values on one design. A subclass needs only `__call__`.

    `sigma2` is the noise variance, if the user gave it.
    """

    needs_full_model = False  # It is undefined where the full model is saturated.
    bounded = False  # It has a `ceiling`, with which the branch and bound can rule subsets out.
    scale_replaced = False  # Least squares' variance had to replace the scorer's own.

    def __init__(self, design: Design, sigma2: float | None = None) -> None:
        self.design, self.sigma2 = design, sigma2

    def __call__(self, fits: SubsetFits) -> Floats:
        """NaN for a subset whose fit does not converge."""
        raise NotImplementedError

    @staticmethod
    def cost(design: Design, p: Any) -> Floats:
        """Rough seconds for one subset. A formula, so that every machine searches equally far."""
        return 5e-9 * p * (design.n + 200)

    def ceiling(self, scores: Floats) -> Floats:
        """For each p from 1, the RSS above which a subset must score more than `scores`."""
        raise NotImplementedError

    def shortlist_design(self) -> Design:
        """The design on which least squares finds the subsets that are worth scoring."""
        return self.design


class Press(Scorer):
    """The sum of squared leave-one-out errors."""

    bounded = True

    def __init__(self, design: Design, sigma2: float | None = None) -> None:
        super().__init__(design, sigma2)
        reduction, root = design.reduction, np.sqrt(design.row_weights)
        scaled = (np.vstack([design.x.T, design.y]).T - reduction.means) / reduction.scales
        q, self._r = np.linalg.qr(scaled * root[:, None])
        self._q, self._intercept = np.ascontiguousarray(q.T), root**2 / (root @ root)

    def __call__(self, fits: SubsetFits) -> Floats:
        q, r, n, press = self._q, self._r, self.design.n, np.empty(len(fits))
        for rows, columns in fits.batches(lambda p: _BATCH // (p * n)):
            # Each subset's axes in the reduced space, and its residual there; then both by row.
            axes = np.linalg.qr(r.T[columns].swapaxes(1, 2)).Q.swapaxes(1, 2)
            left = r[:, -1] - np.einsum("sp,spk->sk", axes @ r[:, -1], axes)
            by_row = (axes.reshape(-1, len(q)) @ q).reshape(*columns.shape, n)
            divisor = 1 - self._intercept - np.einsum("spn,spn->sn", by_row, by_row)
            errors = (left @ q) / np.maximum(divisor, 1e-10)
            # A row of leverage 1 cannot be predicted from the others.
            press[rows] = np.where(divisor.min(axis=1) > 1e-10, (errors**2).sum(axis=1), np.inf)
        return press * self.design.reduction.tss

    def ceiling(self, scores: Floats) -> Floats:
        """PRESS ≥ RSS + 2 Σ h e².

        A subset's residuals e are the full model's plus a part of squared length RSS − RSS_full,
        which can cancel little of that sum while every leverage h is small.
        """
        ceiling = scores * (1 - self._intercept.min()) ** 2
        if len(self._r) < self._r.shape[1]:
            return ceiling
        least, leverage, rss = self._full_model
        for _ in range(3):
            cancelled = np.sqrt(leverage * np.maximum(ceiling - rss, 0))
            penalty = 2 * np.maximum(np.sqrt(least[: len(scores)]) - cancelled, 0) ** 2
            ceiling = np.minimum(ceiling, scores - penalty * (1 - 1e-6))
        return ceiling

    @cached_property
    def _full_model(self) -> tuple[Floats, float, float]:
        """The least that Σ h e² can be at each p with its residuals; its largest h; its RSS."""
        axes, scale = self._q[:-1], self._r[-1, -1] ** 2 * self.design.reduction.tss
        squares = scale * self._q[-1] ** 2
        spectrum = np.maximum(np.linalg.eigvalsh((axes * squares) @ axes.T), 0)
        leverage = self._intercept + np.einsum("kn,kn->n", axes, axes)
        return np.cumsum([self._intercept @ squares, *spectrum]), leverage.max(), scale


class Rp(Scorer):
    """‖ŷ(full) − ŷ(subset)‖² / σ̂² − tr(H′H) + tr(H₁′H₁) + p, with ridge fits."""

    needs_full_model = True

    def shares(self, axes: PrincipalAxes) -> Floats:
        return axes.ridge_shares()

    def _fit(self, columns: Ints) -> tuple[Floats, Floats]:
        kept = self.shares(axes := PrincipalAxes.of(self.design.reduction, columns))
        return axes.fitted(kept), np.sum(kept**2, axis=-1)

    @cached_property
    def _full_model(self) -> tuple[Floats, Floats]:
        return self._fit(np.arange(len(self.design.columns)))

    def __call__(self, fits: SubsetFits) -> Floats:
        (full, full_trace), values = self._full_model, np.empty(len(fits))
        noise = (self.sigma2 or self.design.reduction.sigma2) / self.design.reduction.tss
        for rows, columns in fits.batches(lambda p: _BATCH // (p * len(full))):
            fitted, trace = self._fit(columns)
            values[rows] = np.sum((fitted - full) ** 2, axis=-1) / noise - full_trace + trace
        return values + fits.p

    @staticmethod
    def cost(design: Design, p: Any) -> Floats:
        return 4e-6 + p**2 * (2e-7 + 1.5e-9 * len(design.columns))


class GeneralizedRp(Rp):
    def shares(self, axes: PrincipalAxes) -> Floats:
        return axes.generalized_shares()


class HuberSp(Scorer):
    """‖ŷ(full) − ŷ(subset)‖² / σ̂² − (k − 2p), with robust fits and a robust σ̂."""

    needs_full_model = True
    inflation = 1.0  # the variance of the fit, over that of least squares

    def __init__(self, design: Design, sigma2: float | None = None, **options: float) -> None:
        super().__init__(design, sigma2)
        data = robust.Standardised.of(design, design.subset())
        self.solver, columns = self._solver(data, **options)
        self.target = self.solver.fit(columns)[0]
        typical = np.median(np.sort(np.abs(data.y - self.target))[design.reduction.rank :])
        if sigma2 is None and typical <= 1.001 * self.solver.tube + 1e-7:
            sigma2, self.scale_replaced = design.reduction.sigma2, True
        scale = design.n / design.total_weight / data.spread**2
        self.variance = self.inflation * (sigma2 * scale if sigma2 else (1.4826 * typical) ** 2)

    def _solver(self, data: robust.Standardised, **options: float) -> tuple[robust.Solver, Bools]:
        """The solver, and the columns of its full model."""
        return robust.huber_solver(data), self.design.reduction.basis

    def __call__(self, fits: SubsetFits) -> Floats:
        distances = self.solver.run(fits.columns, self.target)[0]
        return distances / self.variance - (self.design.reduction.rank - 2 * fits.p)

    def shortlist_design(self) -> Design:
        """Outlying responses would mislead, so they are moved to 2σ̂ from the full fit."""
        data, reach = self.solver.data, 2 * np.sqrt(self.variance)
        y = self.target + np.clip(data.y - self.target, -reach, reach)
        return replace(self.design, y=data.centre + data.spread * y / self.design.root_weights)

    @staticmethod
    def cost(design: Design, p: Any) -> Floats:
        return (10 + 60 * p / design.n) * (design.n + 20) * (1e-8 + 1e-9 * p + 1e-10 * p**2)


class SupportVectorSp(HuberSp):
    inflation = np.pi / 2  # Its fit is close to least absolute deviations.

    def _solver(self, data: robust.Standardised, **options: float) -> tuple[robust.Solver, Bools]:
        solver = robust.svr_solver(data, *robust.svr_constants(self.design.y, **options))
        return solver, np.ones(len(data.used), bool)

    @staticmethod
    def cost(design: Design, p: Any) -> Floats:
        return (6 + 2 * np.log(design.n)) * (design.n + 20) * (2.5e-8 + 1.5e-9 * p + 1e-10 * p**2)
