"""MRA and BAYSD: a regression and a discriminant whose predictors enter one at a time."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cho_solve
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.six_methods.discriminant import WilksModel
from regsel_widgets.checks import check_number
from regsel_widgets.core import Design, Floats, Ints
from regsel_widgets.core.least_squares import least_squares
from regsel_widgets.core.linalg import triangle
from regsel_widgets.core.procedure import Procedure
from regsel_widgets.core.search.greedy import GreedyModel
from regsel_widgets.core.search.stepwise import by_test, walk
from regsel_widgets.design.build import array_frame
from regsel_widgets.errors import InputError


class _Successive(BaseEstimator):
    def __init__(self, alpha_enter: float = 1.0, alpha_remove: float = 1.0) -> None:
        self.alpha_enter, self.alpha_remove = alpha_enter, alpha_remove

    centre_: Floats

    def _order(self, model: GreedyModel) -> None:
        enter, remove = self.alpha_enter, self.alpha_remove
        check_number("alpha_enter", enter, above=0)
        check_number("alpha_remove", remove, above=0)
        if not enter <= remove <= 1:
            raise InputError(
                "alpha_enter must be at most alpha_remove, and that at most 1, or a predictor "
                f"would enter only to leave. They are {enter:g} and {remove:g}."
            )
        order: list[int] = []
        for step in walk(model, by_test(enter, remove), "both" if remove < 1 else "forward"):
            if step.taken is not None:
                change = order.append if step.moves.entering else order.remove
                change(step.moves.terms[step.taken])
        self.order_, self.support_ = np.array(order, int), model.subset

    def _centred(self, X: Any) -> Floats:
        """New rows about the learning rows' means, so that a far origin costs no digits."""
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=float, reset=False) - self.centre_)


class SuccessiveRegressor(RegressorMixin, _Successive):
    """MRA: least squares, with the predictors entered by their partial F.

    By default all enter that add anything and leave a degree of freedom. With the thresholds under
    1, a predictor enters at a p-value up to `alpha_enter`, and leaves above `alpha_remove`.

    `order_` has the positions of those that are in, as they entered. `multiple_r_` is the multiple
    correlation R, `residual_variance_` is 1 − R², and `model_` is the least squares Model.

    >>> import regsel_widgets as rw
    >>> cement = rw.load_sample("cement")
    >>> SuccessiveRegressor().fit(cement.drop(columns="y"), cement.y).order_.tolist()
    [3, 0, 1, 2]
    """

    def fit(self, X: Any, y: Any, weights: Any = None) -> Self:
        """`weights` are relative precisions, not counts of rows."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        frame = array_frame(X, y, weights, getattr(self, "feature_names_in_", None))
        terms = frame.design.names_in(self.fit_design(frame.design).support_)
        self.model_ = Model.of(frame, Procedure(terms=terms).run(frame.design))
        return self

    def fit_design(self, design: Design) -> Self:
        """Fit a Design, whose terms enter whole, each after those that it needs."""
        self._order(GreedyModel(design, design.subset(())))
        fit = least_squares(design, self.support_)
        self.n_features_in_, self.centre_ = len(design.columns), design.reduction.means[:-1]
        self.coef_, self.intercept_ = np.zeros(len(design.columns)), fit.intercept
        self.coef_[fit.columns], self._mean = fit.slopes, design.reduction.means[-1]
        self.residual_variance_ = min(1 - fit.r2, 1.0)
        self.multiple_r_ = float(np.sqrt(1 - self.residual_variance_))
        return self

    def predict(self, X: Any) -> Floats:
        return np.asarray(self._centred(X) @ self.coef_ + self._mean)


class SuccessiveDiscriminant(ClassifierMixin, _Successive):
    """BAYSD: the linear discriminant, with the predictors entered by Wilks' λ.

    The covariance is pooled, with divisor n less the number of classes, and the priors are the
    classes' shares. The thresholds and `order_` are those of `SuccessiveRegressor`. `coef_` and
    `intercept_` give one function for each class, and the largest function wins.
    """

    classes_: Any

    def fit(self, X: Any, y: Any, weights: Any = None) -> Self:
        """`weights` are relative, not counts of rows."""
        X, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        self.fit_design(array_frame(X, codes, weights).design)
        self.classes_ = classes[self.classes_.astype(int)]
        return self

    def fit_design(self, design: Design) -> Self:
        """Fit a Design whose y holds class numbers."""
        self.classes_ = np.unique(design.y)
        if len(self.classes_) < 2:
            raise InputError("A discriminant needs two classes or more, but y has one class.")
        wilks = WilksModel(design)
        self._order(wilks)
        self.n_features_in_, self.centre_ = len(design.columns), design.reduction.means[:-1]
        self.priors_ = wilks.sizes / wilks.sizes.sum()
        # Each class's function about the centre, and the part of it that they all share.
        self._slopes = np.zeros((len(self.classes_), len(design.columns)))
        shared, scales = np.zeros(len(design.columns)), design.reduction.scales[:-1]
        if len(columns := design.columns_of(self.support_)):
            points = np.vstack([wilks.means, self.centre_ / scales])[:, columns]
            slopes = _discriminant(wilks, columns, points) / scales[columns]
            self._slopes[:, columns], shared[columns] = slopes[:-1], slopes[-1]
        offsets, log_priors = wilks.means * scales, np.log(self.priors_)
        self._levels = log_priors - np.sum(self._slopes * offsets, axis=1) / 2
        self.coef_ = self._slopes + shared
        self.intercept_ = log_priors - np.sum(self.coef_ * (offsets + self.centre_), axis=1) / 2
        return self

    def predict_proba(self, X: Any) -> Floats:
        return np.asarray(softmax(self._centred(X) @ self._slopes.T + self._levels, axis=1))

    def predict(self, X: Any) -> Any:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


def _discriminant(wilks: WilksModel, columns: Ints, means: Floats) -> Floats:
    """The slopes of the function of a class at each of the `means`, under the pooled covariance."""
    n, root = wilks.design.n, triangle(wilks.within[:, columns])
    return (
        np.asarray(cho_solve((root, False), means.T).T)
        * wilks.sizes.sum()
        * (n - len(wilks.sizes))
        / n
    )
