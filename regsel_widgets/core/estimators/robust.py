"""Huber's M-estimator, and linear support vector regression with Desai's rules for C."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.kernels.huber import LEAST_SCALE, NORMAL_MEDIAN, huber_fits
from regsel_widgets.core.kernels.normal import Work
from regsel_widgets.core.kernels.support import support_vector_fits
from regsel_widgets.core.least_squares import Fit, least_squares

HUBER_TUNING = 1.345
HUBER_WORK = 2 * 10**7  # steps × rows. A scale that is collapsing to 0 can need 50,000 steps.
SVR_STEPS = 300
GAMMA = 90.0


@dataclass(frozen=True, eq=False)
class Standardised:
    """The intercept's column, then the `used` ones with mean 0 and variance 1 (divisor n), and y.

    y is less its median, the `centre`, and over a `spread` that outliers do not move, so that
    tolerances keep their meaning beside a wild value. Each row is multiplied by its root weight.
    """

    design: Design
    used: Ints
    columns: Floats
    deviations: Floats
    y: Floats
    centre: float
    spread: float

    @classmethod
    def of(cls, design: Design, subset: Bools) -> Self:
        reduction, root, used = design.reduction, design.root_weights, design.columns_of(subset)
        varies = reduction.r[:, used].any(axis=0)  # A constant column becomes 0, like its slope.
        deviations = np.where(varies, reduction.scales[used] / design.total_weight**0.5, np.inf)
        columns = np.array([np.ones(design.n), *(design.columns[column] for column in used)])
        columns[1:] -= reduction.means[used, None]
        columns[1:] /= deviations[:, None]
        columns *= root
        centre = float(np.median(design.y))
        y = (design.y - centre) * root
        spread = float(np.median(np.abs(y[y != 0]))) if y.any() else 1.0
        return cls(design, used, columns, deviations, y / spread, centre, spread)

    def unscale(self, beta: Floats) -> tuple[Floats, float]:
        """The slopes and the intercept in the data's units."""
        slopes, means = beta[1:] * self.spread / self.deviations, self.design.reduction.means
        return slopes, float(self.centre + beta[0] * self.spread - means[self.used] @ slopes)


@dataclass(frozen=True, eq=False)
class Solver:
    """An `estimator`'s kernel with its data. `tube` is the size of residual that it ignores."""

    estimator: str
    data: Standardised
    kernel: Callable[..., None]
    constants: tuple[float, ...]
    tube: float = 0.0

    def run(self, masks: Bools, target: Floats) -> tuple[Floats, Work]:
        """The squared distance from each mask's fit to `target`; NaN if it does not converge."""
        columns, y = self.data.columns, self.data.y
        (p, n), distances = columns.shape, np.empty(len(masks))
        work = Work(*map(np.empty, [(p, n), (p, p), (7, 3 * n), (5, n), (2, p)]))
        masks = np.require(masks, bool, ["C", "W"])
        self.kernel(columns, y, masks, target, work, distances, *self.constants)
        return distances, work

    def fit(self, mask: Bools) -> tuple[Floats, Floats]:
        """The standardised fitted values, and the kernel's coefficients."""
        distances, work = self.run(mask[None], self.data.y)
        if np.isnan(distances[0]):
            raise Failure(f"{self.estimator}_not_converged")
        return work.rows[0].copy(), work.small[0]


@dataclass(frozen=True, eq=False, repr=False)
class Huber(Fit):
    """`scale` is the robust estimate of the noise's standard deviation."""

    independent: Bools
    scale: float


def huber_solver(data: Standardised) -> Solver:
    steps = HUBER_WORK // min(data.design.n, 20_000)
    return Solver("huber", data, huber_fits, (steps, HUBER_TUNING))


def huber(design: Design, subset: Bools) -> Huber:
    independent, data = least_squares(design, subset).independent, Standardised.of(design, subset)
    fitted, _ = huber_solver(data).fit(independent)
    beta, kept = np.zeros(len(data.columns)), np.append(True, independent)
    beta[kept] = np.linalg.lstsq(data.columns[kept].T, fitted, rcond=0)[0]
    scale = max(float(np.median(np.abs(data.y - fitted))) / NORMAL_MEDIAN, LEAST_SCALE)
    return Huber(design, subset, *data.unscale(beta), independent, scale * data.spread)


def _middle_width(y: Floats, percent: float) -> float:
    return float(np.ptp(np.percentile(y, [50 - percent / 2, 50 + percent / 2])))


C_RULES: dict[str, Callable[[Floats, float], float]] = {
    "quartile": lambda y, _: abs(np.median(y)) + 1.5 * _middle_width(y, 50),
    "sigma": lambda y, _: abs(y.mean()) + 3 * y.std(ddof=1),
    "range": lambda y, _: np.ptp(y),
    "percentile": _middle_width,
}


@dataclass(frozen=True, eq=False, repr=False)
class SupportVectors(Fit):
    """`objective` is ½‖w‖² + C Σ max(|e| − ε, 0), with w the slopes of standardised columns.

    `sides` has, for each row, −1 inside the tube, 0 on its edge and 1 outside.
    """

    C: float
    epsilon: float
    objective: float
    sides: Floats


def svr_constants(
    y: Floats, C: str | float = "quartile", gamma: float = GAMMA, epsilon: float | None = None
) -> tuple[float, float]:
    """C and ε as numbers."""
    cost = float(C_RULES[C](y, gamma) if isinstance(C, str) else C)
    if cost == 0:
        raise Failure("zero_c", rule=C)
    return cost, float(min(1e-6 * cost, 1e-3 * y.std(ddof=1)) if epsilon is None else epsilon)


def svr_solver(data: Standardised, cost: float, epsilon: float) -> Solver:
    tube = epsilon / data.spread
    return Solver("svr", data, support_vector_fits, (SVR_STEPS, data.spread / cost, tube), tube)


def support_vectors(design: Design, subset: Bools, **options: float) -> SupportVectors:
    (cost, epsilon), data = svr_constants(design.y, **options), Standardised.of(design, subset)
    solver = svr_solver(data, cost, epsilon)
    fitted, beta = solver.fit(np.ones(len(data.used), bool))
    beyond = np.abs(data.y - fitted) - solver.tube
    loss, sides = np.maximum(beyond, 0).sum(), np.sign(beyond) * (np.abs(beyond) > 1e-7)
    objective = float(data.spread * (data.spread * beta[1:] @ beta[1:] / 2 + cost * loss))
    return SupportVectors(design, subset, *data.unscale(beta), cost, epsilon, objective, sides)
