"""Cross-validation along a path of linear fits."""

from collections.abc import Callable

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats
from regsel_widgets.core.design import Design
from regsel_widgets.core.folds import tuning_folds
from regsel_widgets.core.linalg import Reduction

FOLDS = 10


def held_out_errors(
    design: Design, subset: Bools, path: Callable[[Reduction], Floats], seed: int
) -> Floats:
    """The held-out root mean deviance of each row of standardised coefficients that `path` gives.

    `path` sees only the subset's columns in the training rows, centred and scaled by themselves.
    """
    used, family, deviance = design.only(subset), design.family, []
    for train, test in tuning_folds(design, FOLDS, seed):
        part = used.take(train).reduction
        z = (used.x[test] - part.means[:-1]) / part.scales[:-1]
        predicted = family.mean(part.means[-1] + part.scales[-1] * path(part) @ z.T)
        deviance.append(family.unit_deviance(design.y[test], predicted) @ design.row_weights[test])
    return np.sqrt(np.sum(deviance, axis=0) / design.total_weight)
