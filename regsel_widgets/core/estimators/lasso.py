"""The lasso, from scikit-learn's least angle regression. Forced terms are not penalised."""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.estimators.tuning import held_out_errors
from regsel_widgets.core.least_squares import Fit
from regsel_widgets.core.linalg import DEPENDENT, Reduction, orthonormal_basis

_GRID = np.logspace(0, -10, 251)  # shares of the least penalty that leaves every slope at 0
_USUAL = 101  # of those are always tried: down to 1e-4


@dataclass(frozen=True, eq=False, repr=False)
class Lasso(Fit):
    """`alpha` is the penalty, as in scikit-learn's `Lasso` on standardised predictors."""

    alpha: float


def lasso(
    design: Design, subset: Bools, forced: Bools, alpha: float | None = None, seed: int = 0
) -> Lasso:
    columns, whole = design.columns_of(subset), design.reduction
    held = forced[design.term_of[columns]]
    path = partial(_path, held=held, weight=design.total_weight / design.n)
    if alpha is None:
        alphas = _penalties(design, columns, design.columns_of(forced))
        in_fold = partial(path, columns=np.arange(len(columns)), alphas=alphas)
        alpha = float(alphas[held_out_errors(design, subset, in_fold, seed).argmin()])
    scaled = np.zeros(len(design.columns))
    scaled[columns] = path(whole, columns, np.array([alpha]))[0]
    chosen = forced | np.isin(np.arange(len(subset)), design.term_of[scaled != 0])
    kept = design.columns_of(chosen)
    return Lasso(design, chosen, *whole.unscale(kept, scaled[kept]), alpha)


def _partialled(r: Floats, held: Ints) -> Floats:
    """Each column less its fit on the `held` ones."""
    axes = orthonormal_basis(r[:, held])
    return r - axes @ (axes.T @ r)


def _penalties(design: Design, columns: Ints, held: Ints) -> Floats:
    """Those to try. Where y has little noise they go on, to a hundredth of the noise's scale."""
    whole, r = design.reduction, _partialled(design.reduction.r, held)
    levels = _GRID * np.abs(r[:, -1] @ r[:, columns]).max(initial=1e-12)
    count = max(_USUAL, np.count_nonzero(levels > 0.01 * np.sqrt(whole.sigma2 / whole.tss)))
    return np.asarray(levels[:count] * np.sqrt(whole.tss / design.total_weight))


def _path(part: Reduction, columns: Ints, alphas: Floats, held: Bools, weight: float) -> Floats:
    """The standardised coefficients at each penalty, for rows of this mean `weight`."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path_gram

    r = _partialled(part.r, columns[held])
    x, slopes = r[:, columns], np.zeros((len(alphas), len(columns)))
    gram, lengths = x.T @ x, np.linalg.norm(x, axis=0)
    # Of two equal columns the first is used, and a constant or a held one is not.
    repeated = np.tril(np.abs(gram) > (1 - 1e-12) * np.outer(lengths, lengths), -1)
    used = np.flatnonzero((lengths > DEPENDENT) & ~repeated[:, lengths > DEPENDENT].any(axis=1))
    levels = alphas * np.sqrt(part.n * weight / part.tss)
    gain = max(1e-4 / levels.min(), 1)  # scikit-learn ends its path within 1e-7 of alpha_min.
    if len(used):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            knots, _, path = lars_path_gram(
                gain * r[:, -1] @ x[:, used],
                gram[np.ix_(used, used)],
                n_samples=1,
                method="lasso",
                alpha_min=float(gain * levels.min()),
                max_iter=500 + 10 * len(used),
            )
        slopes[:, used] = np.transpose([np.interp(-gain * levels, -knots, b / gain) for b in path])
    if held.any():
        rest = part.r[:, -1:] - part.r[:, columns] @ slopes.T
        slopes[:, held] = np.linalg.lstsq(part.r[:, columns[held]], rest, DEPENDENT)[0].T
    return slopes * (np.abs(slopes) > 1e-12)
