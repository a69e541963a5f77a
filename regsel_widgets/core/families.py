"""The distribution of the response. Criteria, diagnostics and held-out error ask it."""

from typing import Any, Protocol

import numpy as np

from regsel_widgets.core.arrays import Floats


class Family(Protocol):
    def mean(self, linear_predictor: Floats) -> Floats:
        """The inverse of the link."""

    def weights(self, mean: Floats) -> Floats | float:
        """1 / V(μ): the precision of a response with this mean, apart from the dispersion."""

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        """Each row's part of the deviance, at a prior weight of 1."""

    def log_likelihood(self, deviance: Floats, n: Any, log_weights: float) -> Floats:
        """Its maximum for fits of this deviance. `log_weights` sums the prior weights' logs."""


class Gaussian(Family):
    """Normal errors and the identity link, for which the deviance is the RSS."""

    def mean(self, linear_predictor: Floats) -> Floats:
        return linear_predictor

    def weights(self, mean: Floats) -> float:
        return 1.0

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        return (y - mean) ** 2

    def log_likelihood(self, deviance: Floats, n: Any, log_weights: float) -> Floats:
        with np.errstate(divide="ignore"):
            return (log_weights - n * (np.log(2 * np.pi * deviance / n) + 1)) / 2


GAUSSIAN = Gaussian()
