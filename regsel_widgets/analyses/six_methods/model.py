"""One of the six methods, fitted: what it predicts, and what the paper reports of it."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.citations import SHI
from regsel_widgets.analyses.model import Predictor, distinct_labels, equation
from regsel_widgets.analyses.result import by_name
from regsel_widgets.analyses.six_methods.methods import Trained
from regsel_widgets.analyses.six_methods.svm import EPSILON, Tuning
from regsel_widgets.core import Floats, Name
from regsel_widgets.design.classes import Classes
from regsel_widgets.errors import Note, counted
from regsel_widgets.formatting import number

Description = tuple[list[str], pd.DataFrame]


class MethodModel(Predictor):
    """`classes` is None where numbers are predicted, as MRA does even for class numbers."""

    page_class = "regsel_widgets.pages.methods:MethodPage"
    works = (SHI,)

    name: str
    classes: Classes | None
    _trained: Trained

    @property
    def estimator(self) -> Any:
        """The scikit-learn estimator, which takes the design's columns."""
        return copy.deepcopy(self._trained.estimator)

    @property
    def tuning(self) -> Tuning | None:
        return self._trained.tuning

    @property
    def order(self) -> tuple[Name, ...] | None:
        """The predictors as they entered, for a method that orders them."""
        return self._trained.order

    @property
    def description(self) -> list[str]:
        """The formula or the settings, in words."""
        return self._describe()[0]

    @property
    def parameters(self) -> pd.DataFrame:
        return self._describe()[1]

    @property
    def own_notes(self) -> Iterable[Note]:
        return self._trained.notes

    def predict_numbers(self, x: Floats) -> Floats:
        """Class numbers, or values in the response's original units."""
        return self.frame.original_units(self._trained.predict(x))

    def predict_columns(self, x: Floats) -> Any:
        return self.named(self.predict_numbers(x))

    def named(self, values: Floats) -> Any:
        """Class numbers as their labels."""
        return self.classes.named(values) if self.classes else values

    def _describe(self) -> Description:
        describe = _constant if self._trained.constant else _DESCRIBE[self.name]
        return describe(self, self._trained.estimator)


def _settings(**values: Any) -> pd.DataFrame:
    return pd.Series(values, dtype=object).to_frame("value")


def _by_class(model: MethodModel, numbers: Floats, rows: Floats, lead: Iterable[str] = ()) -> Any:
    """A table with a column for each class, and a row for each column of the design."""
    assert model.classes
    labels = [model.classes.labels[int(n)] for n in numbers]
    return pd.DataFrame(rows.T, by_name([*lead, *model.frame.labels]), labels)


def _constant(model: MethodModel, dummy: Any) -> Description:
    value = model.predict_columns(model.frame.design.x[:1])[0]
    shown = value if model.classes else number(value)
    return [f"Predicts {shown} for every row."], _settings(prediction=value)


def _regression(model: MethodModel, mra: Any) -> Description:
    columns, labels = model.frame.design.columns_of(mra.support_), model.frame.labels
    index = by_name(distinct_labels(["Intercept", *(labels[column] for column in columns)]))
    coef = pd.Series([mra.intercept_, *mra.coef_[columns]], index, name="coef")
    variance = number(mra.residual_variance_)
    fit = f"Multiple correlation R {mra.multiple_r_:.4f}, residual variance {variance}."
    rss = mra.residual_variance_ * model.frame.design.reduction.tss
    return [equation(model.frame, coef, columns, rss), fit], coef.to_frame()


def _svm(model: MethodModel, pipeline: Any) -> Description:
    tuning, svm = model.tuning, pipeline["svm"]
    assert tuning
    vectors = len((svm if model.classes else svm.regressor_).support_)
    text = f"RBF kernel with C = {tuning.C:g} and γ = {tuning.gamma:.4g}"
    values = {"C": tuning.C, "gamma": tuning.gamma, "support_vectors": vectors}
    if not model.classes:
        text, values = f"{text}, ε = {EPSILON}", values | {"epsilon": EPSILON}
    lead = [f"{text}; {counted(vectors, 'support vector')}."]
    if model.classes and not np.isnan(tuning.loss):
        values["tuning_accuracy"] = 1 - tuning.loss
        lead.append(
            f"Accuracy in the tuning folds {1 - tuning.loss:.1%}. As the best of a whole grid, "
            "that figure is optimistic."
        )
    return lead, _settings(**values)


def _network(model: MethodModel, net: Any) -> Description:
    nodes, epochs = net.net_.shape[1], len(net.rmse_curve_)
    lead = [
        f"{counted(net.n_features_in_, 'input')}, {counted(nodes, 'hidden node')} and 1 output.",
        f"RMSE {number(net.rmse_, 3)}% of the response's range, least at epoch "
        f"{net.best_epoch_:,} of {epochs:,}.",
    ]
    return lead, _settings(
        hidden_nodes=nodes, epochs=epochs, best_epoch=net.best_epoch_, rmse_percent=net.rmse_
    )


def _naive_bayes(model: MethodModel, pipeline: Any) -> Description:
    scale, bayes = pipeline
    means = _by_class(model, bayes.classes_, scale.inverse_transform(bayes.theta_))
    spreads = np.sqrt(np.maximum(bayes.var_ - bayes.epsilon_, 0)) * scale.scale_
    deviations = _by_class(model, bayes.classes_, spreads)
    table = pd.concat([means.add_prefix("mean: "), deviations.add_prefix("sd: ")], axis=1)
    return ["The mean and standard deviation of each predictor in each class."], table


def _discriminant(model: MethodModel, baysd: Any) -> Description:
    constants = [np.log(baysd.priors_), baysd.intercept_ - np.log(baysd.priors_)]
    rows = np.column_stack([*constants, baysd.coef_])
    table = _by_class(model, baysd.classes_, rows, ["ln prior", "constant"])
    return ["One linear function for each class. A row goes to the largest."], table


_DESCRIBE = {
    "MRA": _regression,
    "R-SVM": _svm,
    "BPNN": _network,
    "BAYSD": _discriminant,
    "NBAY": _naive_bayes,
    "C-SVM": _svm,
}
