"""The six methods, each declared once, and how each is fitted to a Design."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from regsel_widgets.analyses.six_methods.network import BackPropagationRegressor
from regsel_widgets.analyses.six_methods.successive import (
    SuccessiveDiscriminant,
    SuccessiveRegressor,
)
from regsel_widgets.analyses.six_methods.svm import Tuning, fit_svm, tune
from regsel_widgets.core import Design, Floats, Name
from regsel_widgets.core.folds import tuning_folds
from regsel_widgets.errors import Note, counted, listing

MOST_TUNING_ROWS = 500
MOST_SVM_ROWS = 4000
TUNING_FOLDS = 5
_CHUNK = 5000  # rows predicted between two callbacks


@dataclass(frozen=True)
class MethodOptions:
    """What a fit needs beside its rows. It calls `callback` between short chunks of work."""

    tune: bool = True
    alpha_enter: float = 1.0
    alpha_remove: float = 1.0
    epochs: int | None = None
    seed: int = 0
    callback: Callable[[], object] = lambda: None


@dataclass(frozen=True, eq=False)
class Trained:
    """A scikit-learn estimator, which takes the design's columns. It may be `constant`."""

    estimator: Any
    order: tuple[Name, ...] | None = None  # in which the predictors entered
    tuning: Tuning | None = None
    notes: tuple[Note, ...] = ()
    constant: bool = False

    def predict(self, x: Floats, callback: Callable[[], object] = lambda: None) -> Floats:
        """Class numbers, or values on the fitted scale; NaN for a row that lacks a value."""
        values, complete = np.full(len(x), np.nan), np.flatnonzero(~np.isnan(x).any(axis=1))
        for start in range(0, len(complete), _CHUNK):
            rows = complete[start : start + _CHUNK]
            values[rows] = self.estimator.predict(x[rows])
            callback()
        return values


def constant(design: Design, classify: bool) -> Trained:
    """The commonest class, or the mean."""
    dummy = DummyClassifier() if classify else DummyRegressor()
    return Trained(dummy.fit(design.x, design.y, design.weights), constant=True)


def _successive(design: Design, options: MethodOptions, classify: bool) -> Trained:
    kind = SuccessiveDiscriminant if classify else SuccessiveRegressor
    estimator = kind(options.alpha_enter, options.alpha_remove).fit_design(design)
    return Trained(estimator, tuple(design.names[term] for term in estimator.order_))


def _network(design: Design, options: MethodOptions, classify: bool) -> Trained:
    network = BackPropagationRegressor(epochs=options.epochs, random_state=options.seed)
    return Trained(network.fit(design.x, design.y, design.weights, options.callback))


def _naive_bayes(design: Design, options: MethodOptions, classify: bool) -> Trained:
    numbers, sizes = np.unique(design.y, return_counts=True)
    bayes = GaussianNB(priors=np.full(len(numbers), 1 / len(numbers)))
    # Standardised first, since GaussianNB widens every variance by a share of the largest.
    model = make_pipeline(StandardScaler(), bayes)
    model.fit(design.x, design.y, gaussiannb__sample_weight=design.weights)
    flat = design.names_at(np.flatnonzero((bayes.var_[sizes > 1] < 2 * bayes.epsilon_).any(axis=0)))
    text = (
        f"Constant within a class: {listing(flat)}. NBAY rules that class out for a row with any "
        "other value."
    )
    return Trained(model, notes=(Note("constant_in_class", text, flat),) * bool(flat))


def _svm(design: Design, options: MethodOptions, classify: bool) -> Trained:
    tuning, seed, parts = Tuning(1.0, 1 / len(design.columns)), options.seed, []
    if options.tune:
        part = _subsample(design, MOST_TUNING_ROWS, seed, classify)
        folds = tuning_folds(part, TUNING_FOLDS, seed, part.y.astype(int) if classify else None)
        tuning = tune(part.x, part.y, part.weights, classify, folds, options.callback)
        parts += [f"tuned on {part.n:,}"] * (part.n < design.n)
    part = _subsample(design, MOST_SVM_ROWS, seed, classify)
    parts += [f"fitted to {part.n:,}"] * (part.n < design.n)
    sampled = f"The SVM is {listing(parts)} of the {design.n:,} learning rows, drawn at random."
    slow = f"The SVM's grid leaves out {counted(tuning.skipped, 'point')} of large C, as too slow."
    notes = (Note("sampled", sampled),) * bool(parts) + (Note("slow", slow),) * bool(tuning.skipped)
    return Trained(fit_svm(part.x, part.y, part.weights, classify, tuning), None, tuning, notes)


def _subsample(design: Design, most: int, seed: int, classify: bool) -> Design:
    """At most `most` rows, in the table's order. Up to five of each class are among them."""
    if design.n <= most:
        return design
    rank = np.random.default_rng(seed).permutation(design.n)
    for number in np.unique(design.y) if classify else ():
        own = np.flatnonzero(design.y == number)
        rank[own[np.argsort(rank[own])[:5]]] = -1
    return design.take(np.sort(np.argsort(rank, kind="stable")[:most]))


@dataclass(frozen=True)
class Method:
    title: str
    task: str
    train: Callable[[Design, MethodOptions, bool], Trained]

    def fit(self, design: Design, options: MethodOptions) -> Trained:
        """Where the response or every predictor is constant, so is the prediction."""
        classify = self.task == "classification"
        if np.ptp(design.y) and any(map(np.ptp, design.columns)):
            return self.train(design, options, classify)
        return constant(design, classify)


# For each task, the simpler methods come first.
METHODS = {
    "MRA": Method("successive linear regression", "regression", _successive),
    "R-SVM": Method("support vector regression", "regression", _svm),
    "BPNN": Method("back-propagation network", "regression", _network),
    "BAYSD": Method("successive Bayesian discrimination", "classification", _successive),
    "NBAY": Method("naive Bayes", "classification", _naive_bayes),
    "C-SVM": Method("support vector classification", "classification", _svm),
}
