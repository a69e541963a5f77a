"""The ways to fit a subset, each declared once."""

from collections.abc import Callable
from dataclasses import dataclass

from regsel_widgets.core.estimators import lasso, ridge, robust
from regsel_widgets.core.least_squares import Fit, least_squares


@dataclass(frozen=True)
class Estimator:
    """`fit(design, subset, **options)`. One that `selects` terms also takes the `forced` ones."""

    label: str
    fit: Callable[..., Fit]
    options: tuple[str, ...] = ()
    selects: bool = False


ESTIMATORS = {
    "ols": Estimator("Least squares", least_squares),
    "ridge": Estimator("Ridge", ridge.ridge, ("r",)),
    "generalized_ridge": Estimator("Generalised ridge", ridge.generalized_ridge),
    "pcr": Estimator("Principal components", ridge.principal_components, ("components", "seed")),
    "svr": Estimator("Support vectors", robust.support_vectors, ("C", "gamma", "epsilon")),
    "huber": Estimator("Huber", robust.huber),
    "lasso": Estimator("Lasso", lasso.lasso, ("alpha", "seed"), selects=True),
}
