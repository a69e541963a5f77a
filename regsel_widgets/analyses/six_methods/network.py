"""BPNN: Shi's back-propagation network."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from regsel_widgets.analyses.six_methods.scaling import RangeScaler
from regsel_widgets.checks import check_count, check_number
from regsel_widgets.core import Floats
from regsel_widgets.core.kernels.backpropagation import train
from regsel_widgets.errors import InputError

FEWEST_EPOCHS, MOST_EPOCHS = 5, 10_000
_VISITS = 1_000_000  # rows learnt from, over all the epochs
_UPDATES = 2_000_000_000  # changes of one weight, which limit a wide network
_CHUNKS = 20  # calls of the kernel, between which the callback is called


def epoch_budget(rows: int, weights: int) -> int:
    """Many passes over a small table, and few over a large one."""
    return int(np.clip(min(_VISITS, _UPDATES // weights) // rows, FEWEST_EPOCHS, MOST_EPOCHS))


class BackPropagationRegressor(RegressorMixin, BaseEstimator):
    """One hidden layer and one output, all sigmoid, trained row by row on x and y in [0, 1].

    Args:
        hidden_nodes: By default 2(m + 1) − 1, for m predictors.
        learning_rate: Of both layers.
        epochs: By default, a budget that suits the size of the table.
        random_state: Fixes the starting weights and the order of the rows in each epoch.

    The network kept is that of `best_epoch_`, when the error on the learning rows was least.
    `rmse_` is that error, as a percentage of the range of y, and `rmse_curve_` has it by epoch.

    >>> x = np.linspace(-1, 1, 20)[:, None]
    >>> BackPropagationRegressor().fit(x, x[:, 0] ** 2).score(x, x[:, 0] ** 2) > 0.98
    True
    """

    def __init__(
        self,
        hidden_nodes: int | None = None,
        learning_rate: float = 0.6,
        epochs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.hidden_nodes, self.learning_rate = hidden_nodes, learning_rate
        self.epochs, self.random_state = epochs, random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        callback: Callable[[], object] = lambda: None,
    ) -> Self:
        """Rows are visited in proportion to their weights. `callback` is called now and then."""
        check_number("learning_rate", self.learning_rate, above=0)
        for name in ("hidden_nodes", "epochs"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        weights = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight)
        weights = check_array(weights, dtype=float, ensure_2d=False, ensure_non_negative=True)
        if weights.shape != (len(X),) or not weights.any():
            raise InputError("sample_weight must hold one weight for each row, not all zero.")
        # Sorted and merged, the rows give one network whatever their order.
        table, copies = np.unique(np.column_stack([X, y])[weights > 0], axis=0, return_inverse=True)
        shares = np.bincount(copies, weights[weights > 0]) / weights.sum()
        X, y = np.ascontiguousarray(table[:, :-1]), table[:, -1]
        self.x_scaler_, self.y_scaler_ = RangeScaler(0).fit(X), RangeScaler(0).fit(y)
        x, y = self.x_scaler_.transform(X), self.y_scaler_.transform(y)
        (n, m), random = x.shape, np.random.default_rng(self.random_state)
        net = random.uniform(-0.5, 0.5, (m + 3, self.hidden_nodes or 2 * (m + 1) - 1))
        self.net_, hidden, rate = net.copy(), np.empty(net.shape[1]), float(self.learning_rate)
        errors = np.full(self.epochs or epoch_budget(n, net.size), np.inf)
        edges = np.cumsum(shares)[:-1]
        for chunk in np.array_split(errors, min(_CHUNKS, len(errors))):
            # Evenly spaced draws from the shares: with equal ones, each row exactly once.
            draws = (np.arange(n) + random.random((len(chunk), 1))) / n
            visits = random.permuted(np.searchsorted(edges, draws), axis=1)
            train(net, self.net_, errors.min(), x, y, shares, visits, rate, chunk, hidden)
            callback()
        self.rmse_curve_ = 100 * np.sqrt(errors)
        self.best_epoch_, self.rmse_ = int(errors.argmin()) + 1, float(self.rmse_curve_.min())
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        x = self.x_scaler_.transform(validate_data(self, X, dtype=float, reset=False))
        hidden = expit(x @ self.net_[:-3] + self.net_[-3])
        return self.y_scaler_.inverse_transform(expit(hidden @ self.net_[-2] + self.net_[-1, 0]))
