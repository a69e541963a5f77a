"""The constant of Berk, Brown, Buja, Zhang and Zhao (2013), for intervals after any selection.

It is the quantile of the largest |t| of any coefficient, the intercept included, in any subset.
"""

import numpy as np

from regsel_widgets.core.arrays import Floats
from regsel_widgets.core.design import Design
from regsel_widgets.core.linalg import DEPENDENT

MOST_VALUES = 2**20  # subsets times squared columns: 12 numeric predictors, or fewer with factors
DRAWS = 1000  # They give the constant to about 0.3%.


class SimultaneousConstant:
    """It is `simulated` if the subsets can be listed, and is otherwise Scheffé's bound."""

    def __init__(self, design: Design) -> None:
        self._rank, self._known = design.reduction.rank, dict[tuple[float, float], float]()
        self.simulated = 2 ** len(design.names) * (len(design.columns) + 1) ** 2 <= MOST_VALUES
        if self.simulated:
            directions = _directions(design).astype(np.float32)
            self._dimensions = directions.shape[1]
            noise = np.random.default_rng(0).standard_normal((self._dimensions, DRAWS), np.float32)
            noise /= np.linalg.norm(noise, axis=0)
            # For each unit vector of noise, its largest part along any of the directions.
            self._largest = np.zeros(DRAWS)
            for part in np.array_split(directions, 1 + len(directions) // 128):
                along = part @ noise
                np.maximum(self._largest, np.abs(along, out=along).max(axis=0), out=self._largest)

    def __call__(self, level: float, df: float) -> float:
        """Only the noise's direction is simulated: its squared length over σ̂² follows F exactly."""
        from scipy.special import fdtr, fdtri

        if (level, df) not in self._known:
            low, high = 0.0, float(np.sqrt(self._rank * fdtri(self._rank, df, level)))
            for _ in range(14 if self.simulated else 0):
                middle, dimensions = (low + high) / 2, self._dimensions
                covered = fdtr(dimensions, df, (middle / self._largest) ** 2 / dimensions).mean()
                low, high = (middle, high) if covered < level else (low, middle)
            self._known[level, df] = high
        return self._known[level, df]


def _directions(design: Design) -> Floats:
    """A unit row for each coefficient of each subset: how it depends on the response."""
    reduction, terms = design.reduction, len(design.names)
    x = reduction.r[: len(design.columns), :-1].T
    # Each subset's pseudoinverse, grown a column at a time (Greville). Absent columns have zeros.
    inverses = np.zeros((2**terms, *x.shape))
    for position in range(terms):
        grown = inverses[2**position : 2 ** (position + 1)]
        grown[:] = inverses[: 2**position]
        for column in np.flatnonzero(design.term_of == position):
            before = grown[:, :column]
            along = before @ x[column]
            rest = x[column] - along @ x[:column]
            rest -= np.einsum("scd,sd->sc", before, rest) @ x[:column]
            square = np.einsum("sd,sd->s", rest, rest)
            grown[:, column] = rest / np.where(square > DEPENDENT**2, square, np.inf)[:, None]
            before -= along[:, :, None] * grown[:, None, column]
    subsets = (np.arange(2**terms)[:, None] >> np.arange(terms)) & 1
    inverses = inverses[((subsets @ design.needs > 0) == subsets).all(axis=1)]
    # The last coordinate is the noise's mean, on which only the intercepts depend.
    offsets = (reduction.means / reduction.scales)[:-1] @ inverses
    intercepts = np.column_stack([-offsets, np.full(len(offsets), design.total_weight**-0.5)])
    slopes = np.pad(inverses[inverses.any(axis=2)], [(0, 0), (0, 1)])
    directions = np.vstack([intercepts, slopes])
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True))
