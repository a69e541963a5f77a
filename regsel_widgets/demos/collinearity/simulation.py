"""Many synthetic samples around one known truth, with predictors as correlated as one likes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regsel_widgets.core import Bools, Design, Floats
from regsel_widgets.core.procedure import Procedure

NAMES = ("x1", "x2", "x3", "x4")
TRUTH = np.array([1.0, 1.0, 0.0, 0.0])
DRAWS = 100


@dataclass(frozen=True)
class Samples:
    """`DRAWS` tables of `n` rows, in which y = x1 + x2 + standard normal noise.

    Every two predictors have the same `correlation`. Changing it keeps the random numbers.
    """

    correlation: float
    n: int
    selector: str
    seed: int

    @cached_property
    def values(self) -> Floats:
        """By draw, column and row. The response is the last column."""
        noise = np.random.default_rng(self.seed).standard_normal((self.n, DRAWS, len(NAMES) + 2))
        shared, *own, errors = noise.T
        x = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * np.array(own)
        return np.stack([*x, np.tensordot(TRUTH, x, 1) + errors], axis=1)

    def table(self, draw: int) -> pd.DataFrame:
        return pd.DataFrame(self.values[draw].T, columns=[*NAMES, "y"])

    @cached_property
    def _fits(self) -> tuple[Floats, Bools]:
        coefficients, subsets = [], []
        for columns in self.values:
            design = Design.of(columns[:-1], columns[-1])
            full = Procedure().run(design).fit
            coefficients.append([full.intercept, *full.slopes])
            subsets.append(Procedure(self.selector).run(design).selection.subset)
        return np.array(coefficients), np.array(subsets)

    @property
    def slopes(self) -> Floats:
        """The full model's, in each draw."""
        return self._fits[0][:, 1:]

    @property
    def subsets(self) -> Bools:
        """The selector's choice in each draw."""
        return self._fits[1]

    @property
    def recovery(self) -> float:
        """The share of the draws in which the selector chose the true terms."""
        return float((self.subsets == (TRUTH != 0)).all(axis=1).mean())

    @property
    def _covariance(self) -> Floats:
        return self.correlation + (1 - self.correlation) * np.eye(len(NAMES))

    @property
    def vif(self) -> float:
        """Each predictor's, in the population."""
        return float(np.linalg.inv(self._covariance)[0, 0])

    @property
    def prediction_error(self) -> float:
        """The full model's RMSE on new rows, over all the draws. The noise alone gives 1."""
        off = self.slopes - TRUTH
        squares = self._fits[0][:, 0] ** 2 + np.sum(off @ self._covariance * off, axis=1)
        return float(np.sqrt(1 + squares.mean()))
