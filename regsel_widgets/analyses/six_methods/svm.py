"""R-SVM and C-SVM: scikit-learn's RBF SVMs on scaled columns, and their grids of C and γ."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import sklearn
from scipy.spatial.distance import cdist
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR

from regsel_widgets.analyses.six_methods.scaling import RangeScaler
from regsel_widgets.core import Floats, Ints

EPSILON, TOLERANCE = 0.1, 0.001

Grid = Sequence[tuple[float, float]]


def _grid(costs: range, gammas: range) -> Grid:
    return [(2.0**cost, 2.0**gamma) for cost, gamma in product(costs, gammas)]


CLASS_GRID = _grid(range(-5, 16, 2), range(-15, 4, 2))
# A larger C can make the regression a thousand times slower, while ε keeps it from fitting closer.
REGRESSION_GRID = _grid(range(-3, 8, 2), range(-9, 4, 2))

# The solver's iterations times the rows. A fit that took more is the last for its γ, since each
# further step of C costs about four times as much.
MOST_EFFORT = 2_000_000


@dataclass(frozen=True)
class Tuning:
    """The chosen C and γ. `loss` is their share of misses, or their mean squared error.

    `skipped` counts the points of the grid that were too slow to try.
    """

    C: float
    gamma: float
    loss: float = np.nan
    skipped: int = 0


def _svm(classes: bool, **settings: object) -> SVC | SVR:
    if classes:
        return SVC(tol=TOLERANCE, random_state=0, **settings)
    return SVR(tol=TOLERANCE, epsilon=EPSILON, **settings)


def fit_svm(
    x: Floats, y: Floats, weights: Floats | None, classes: bool, tuning: Tuning
) -> Pipeline:
    """A pipeline of the steps "scale" and "svm". It predicts in the units of y."""
    svm = _svm(classes, C=tuning.C, gamma=tuning.gamma)
    if not classes:
        svm = TransformedTargetRegressor(svm, transformer=RangeScaler(), check_inverse=False)
    pipeline = Pipeline([("scale", RangeScaler()), ("svm", svm)])
    relative = None if weights is None else weights / weights.mean()
    return pipeline.fit(x, y, svm__sample_weight=relative)


class _Fold:
    """One tuning fold, scaled by its own training rows. Each γ's kernel is worked out once."""

    def __init__(
        self, x: Floats, y: Floats, weights: Floats, classes: bool, train: Ints, test: Ints
    ) -> None:
        scaled = RangeScaler().fit(x[train]).transform(x)
        self.distances = cdist(scaled[np.append(train, test)], scaled[train], "sqeuclidean")
        self.classes, self.y, self.truth = classes, y[train], y[test]
        self.weights, self.counts = weights[train] / weights[train].mean(), weights[test]
        self.kernels: dict[float, Floats] = {}
        self.settled: dict[float, float] = {}

    def loss(self, cost: float, gamma: float) -> float:
        """The summed loss on the test rows. For each γ, ask in order of rising C."""
        if gamma in self.settled:
            return self.settled[gamma]
        if not (half := np.ptp(self.y) / 2):
            return self._summed(self.y[0])
        if gamma not in self.kernels:
            self.kernels[gamma] = np.exp(-gamma * self.distances)
        learn, test = np.split(self.kernels[gamma], [len(self.y)])
        svm = _svm(self.classes, C=cost, kernel="precomputed")
        centre, unit = (0, 1) if self.classes else (self.y.min() + half, half)
        svm.fit(learn, (self.y - centre) / unit, self.weights)
        loss = self._summed(centre + unit * svm.predict(test))
        # Once C binds no multiplier, a larger C gives the same svm.
        if (np.abs(svm.dual_coef_) < 0.999 * cost * self.weights[svm.support_]).all():
            self.settled[gamma] = loss
        elif np.max(svm.n_iter_) * len(self.y) > MOST_EFFORT:
            self.settled[gamma] = np.inf
        return loss

    def _summed(self, predicted: Floats) -> float:
        misses = predicted != self.truth if self.classes else (predicted - self.truth) ** 2
        return float(self.counts @ misses)


def tune(
    x: Floats,
    y: Floats,
    weights: Floats | None,
    classes: bool,
    folds: Iterable[tuple[Ints, Ints]],
    callback: Callable[[], object] = lambda: None,
) -> Tuning:
    """The point of the grid with the least loss over the folds; of equals, the least C, then γ.

    A point is dropped as soon as its loss reaches the best so far, which changes no answer.
    """
    weights = np.ones(len(y)) if weights is None else weights
    parts = [_Fold(x, y, weights, classes, train, test) for train, test in folds]
    grid = CLASS_GRID if classes else REGRESSION_GRID
    best, least, skipped = grid[0], np.inf, 0
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for point in grid:
            slow = any(part.settled.get(point[1]) == np.inf for part in parts)
            total, skipped = np.inf if slow else 0.0, skipped + slow
            for part in parts:
                if total >= least:
                    break
                total += part.loss(*point)
            if total < least * (1 - 1e-12):
                best, least = point, total
            callback()
    return Tuning(*best, least / sum(part.counts.sum() for part in parts), skipped)
