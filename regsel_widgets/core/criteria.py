"""The criteria, each declared once, and the rules for choosing by them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from regsel_widgets.core import scorers
from regsel_widgets.core.arrays import Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.families import Family


@dataclass(frozen=True)
class Statistics:
    """What a criterion's formula may use, for many fits at once. p counts the intercept."""

    deviance: Floats
    p: Ints
    n: Any
    null_deviance: Any
    dispersion: Any
    log_weights: float
    family: Family

    @classmethod
    def of(cls, design: Design, deviance: Floats, p: Ints, dispersion: float) -> Self:
        whole = design.reduction
        return cls(deviance, p, design.n, whole.tss, dispersion, whole.log_weights, design.family)

    @property
    def log_likelihood(self) -> Floats:
        return self.family.log_likelihood(self.deviance, self.n, self.log_weights)


@dataclass(frozen=True)
class Criterion:
    """It has a `formula` if it ranks subsets of one size as the deviance does, else a `scorer`.

    `near_p` says that an unbiased model scores about p. The chosen subset is fitted by the
    `estimator`, which takes the `options` as the scorer does.
    """

    label: str
    formula: Callable[[Statistics], Floats] | None = None
    scorer: type[scorers.Scorer] | None = None
    larger_is_better: bool = False
    near_p: bool = False
    estimator: str = "ols"
    options: tuple[str, ...] = ()

    @property
    def rules(self) -> tuple[str, ...]:
        """The rules that suit it, its default first."""
        return ("near_p", "optimum") if self.near_p else ("optimum",)

    def values(self, design: Design, deviance: Floats, p: Ints, dispersion: float) -> Floats:
        assert self.formula
        return self.formula(Statistics.of(design, deviance, p, dispersion))

    def loss(self, values: Floats) -> Floats:
        """The values, signed so that less is better."""
        return -values if self.larger_is_better else values


def _adjusted_r2(s: Statistics) -> Floats:
    return 1 - s.deviance / s.null_deviance * (s.n - 1) / (s.n - s.p)


def _aicc(s: Statistics) -> Floats:
    """Hurvich and Tsai's, which counts σ among the parameters."""
    correction = 2 * (s.p + 1) * (s.p + 2) / np.maximum(s.n - s.p - 2, 1)
    return np.where(s.n - s.p > 2, -2 * s.log_likelihood + 2 * s.p + correction, np.inf)


CRITERIA = {
    "cp": Criterion("Cp", lambda s: s.deviance / s.dispersion - s.n + 2 * s.p, near_p=True),
    "r2": Criterion("R²", lambda s: 1 - s.deviance / s.null_deviance, larger_is_better=True),
    "adj_r2": Criterion("adjusted R²", _adjusted_r2, larger_is_better=True),
    "aic": Criterion("AIC", lambda s: -2 * s.log_likelihood + 2 * s.p),
    "aicc": Criterion("AICc", _aicc),
    "bic": Criterion("BIC", lambda s: -2 * s.log_likelihood + s.p * np.log(s.n)),
    "press": Criterion("PRESS", scorer=scorers.Press),
    "rp": Criterion("Rp", scorer=scorers.Rp, near_p=True, estimator="ridge"),
    "rgp": Criterion(
        "RGp", scorer=scorers.GeneralizedRp, near_p=True, estimator="generalized_ridge"
    ),
    "sp": Criterion(
        "Sp", scorer=scorers.SupportVectorSp, near_p=True, estimator="svr", options=("C", "gamma")
    ),
    "sp_huber": Criterion("Sp (Huber)", scorer=scorers.HuberSp, near_p=True, estimator="huber"),
}


def is_near_p(loss: Floats, p: Ints, tolerance: float) -> Any:
    return loss <= p + tolerance + 1e-9


def choose(loss: Floats, p: Ints, rule: str, tolerance: float) -> Any:
    """The row that a rule picks from subsets sorted by p, then by merit: one for each column.

    "near_p" takes the first that is near p or, if none is, the least loss, as "optimum" does.
    """
    near = is_near_p(loss, p, tolerance) & (rule == "near_p")
    least = loss.min(axis=0)  # One above 0 may be PRESS, which small units make as small as any.
    best = np.isclose(loss, least, rtol=1e-13, atol=1e-13 * (least <= 0))
    return np.where(near.any(axis=0), near, best).argmax(axis=0)
