"""Prediction intervals from the held-out errors of a whole procedure."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regsel_widgets.analyses.resamples import counting
from regsel_widgets.core import Failure, Floats, FrozenDict, Watch
from regsel_widgets.core.folds import Folds, Units, held_out_units
from regsel_widgets.core.procedure import Outcome
from regsel_widgets.core.resampling import repeat, training_rows

N_FOLDS, FEW_UNITS = 10, 5
SEARCH_SECONDS = 3.0  # in each fold
MANY_ROWS = 200  # From here, errors that are clearly not normal give their own quantiles.


@dataclass(frozen=True, eq=False)
class HeldOutErrors:
    """Each row's error when its unit was held out, scaled to a weight of 1."""

    errors: Floats
    units: Units

    @classmethod
    def of(cls, outcome: Outcome, watch: Watch) -> Self:
        design, procedure = outcome.design, outcome.procedure
        if procedure.criterion:
            limit = min(procedure.search_options.time_limit or np.inf, SEARCH_SECONDS)
            options = FrozenDict({**procedure.options, "time_limit": limit})
            procedure = replace(procedure, options=options)
        folds = Folds.of(units := held_out_units(design), N_FOLDS, N_FOLDS, procedure.seed)
        watch = watch.stage(counting(folds.count, "for the prediction intervals"))
        coef = repeat([procedure], design, units, training_rows(folds), folds.count, watch).coef
        if len(coef) < folds.count:
            raise Failure("stopped", stop=watch.stopped)
        predicted = np.empty(design.n)
        for own, (_, test) in zip(coef[:, 0], folds, strict=True):
            predicted[test] = own[0] + design.x[test] @ own[1:]
        return cls((design.y - predicted) * np.sqrt(design.row_weights), units)

    @property
    def _df(self) -> float:
        """Satterthwaite's, for the mean squared error. A few units cannot estimate it."""
        count, squares = self.units.count, self.errors**2
        parts = np.bincount(self.units.of_row, squares - squares.mean())
        if count < FEW_UNITS or not parts.any():
            return count - 1
        variance = parts @ parts * count / (count - 1)
        most = min(2 * (count - 1), len(squares) - 1)  # It is itself a rough estimate.
        return float(np.clip(2 * squares.sum() ** 2 / variance, count - 1, most))

    def ends(self, level: float) -> Floats:
        """How far below and above its prediction a new observation of weight 1 may lie."""
        from scipy.special import ndtri, stdtrit

        tail, rmse = (1 + level) / 2, np.sqrt(np.mean(self.errors**2))
        t = stdtrit(self._df, tail)
        if len(self.errors) < MANY_ROWS or not _clearly_not_normal(self.errors):
            return np.asarray(np.array([-t, t]) * rmse)
        ends = np.quantile(self.errors, [1 - tail, tail], method="weibull")
        return np.asarray(ends * t / ndtri(tail))


def _clearly_not_normal(errors: Floats) -> bool:
    """Jarque and Bera's test, at 0.1%."""
    z = (errors - errors.mean()) / (errors.std() or 1)
    return bool(len(z) * (np.mean(z**3) ** 2 / 6 + (np.mean(z**4) - 3) ** 2 / 24) > 13.8)
