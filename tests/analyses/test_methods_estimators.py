import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.utils.estimator_checks import check_estimator
from statsmodels.multivariate.manova import MANOVA

import regsel_widgets as rw
from regsel_widgets.analyses.six_methods import svm
from regsel_widgets.analyses.six_methods.discriminant import WilksModel
from regsel_widgets.analyses.six_methods.network import epoch_budget
from regsel_widgets.core.kernels.backpropagation import train
from tests.analyses.problems import design_of


@pytest.mark.parametrize(
    "estimator",
    [rw.SuccessiveRegressor(), rw.SuccessiveDiscriminant(), rw.BackPropagationRegressor(epochs=60)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learns_checks(estimator, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips.
    assert {result["status"] for result in check_estimator(estimator)} == {"passed"}


def test_one_step_follows_the_numerical_gradient():
    rng = np.random.default_rng(0)
    net, x, y = rng.normal(size=(6, 7)), rng.random((1, 3)), np.array([0.9])

    def loss(net):
        return (y[0] - expit(expit(x[0] @ net[:3] + net[3]) @ net[4] + net[5, 0])) ** 2 / 2

    nudges = 1e-6 * np.eye(net.size).reshape(-1, *net.shape)
    gradient = np.reshape([(loss(net + d) - loss(net - d)) / 2e-6 for d in nudges], net.shape)
    moved, best, errors = net.copy(), np.zeros_like(net), np.empty(1)
    train(moved, best, np.inf, x, y, np.ones(1), np.zeros((1, 1), int), 0.6, errors, np.empty(7))
    assert np.count_nonzero(gradient) == 3 * 7 + 7 + 7 + 1
    np.testing.assert_allclose(moved - net, -0.6 * gradient, atol=1e-9)
    assert errors[0] == pytest.approx(2 * loss(moved))
    assert (best == moved).all()


def test_the_network_kept_is_that_of_the_best_epoch():
    rng = np.random.default_rng(1)
    x = rng.uniform(-2, 2, (60, 2))
    y = 100 + 10 * x[:, 0] * x[:, 1] + rng.normal(size=60)
    net = rw.BackPropagationRegressor(epochs=3000).fit(x, y)
    assert net.net_.shape[1] == 5
    assert net.best_epoch_ < 3000 and net.rmse_ == net.rmse_curve_[net.best_epoch_ - 1]
    assert net.rmse_ == pytest.approx(100 * np.std(net.predict(x) - y, mean=0) / np.ptp(y))
    assert net.score(x, y) > 0.95
    backwards = rw.BackPropagationRegressor(epochs=3000).fit(x[::-1], y[::-1])
    assert (backwards.predict(x) == net.predict(x)).all()


def test_the_budget_of_epochs_falls_with_the_rows():
    assert [epoch_budget(rows, 273) for rows in (30, 4000, 10**6)] == [10_000, 250, 5]


def test_successive_regression_of_cement():
    cement = rw.load_sample("cement")
    x = cement.drop(columns="y")
    mra = rw.SuccessiveRegressor().fit(x, cement.y)
    assert mra.order_.tolist() == [3, 0, 1, 2]
    assert mra.model_.terms == ("x1", "x2", "x3", "x4")
    np.testing.assert_allclose(mra.coef_, [1.5511, 0.5102, 0.1019, -0.1441], atol=5e-5)
    assert mra.residual_variance_ == pytest.approx(1 - 0.9824, abs=5e-5)
    # Draper and Smith's example: x4 enters first, and leaves once x1 and x2 are in.
    stepped = rw.SuccessiveRegressor(0.1, 0.1).fit(x, cement.y)
    assert stepped.order_.tolist() == [0, 1]
    assert stepped.intercept_ == pytest.approx(52.5773, abs=5e-5)
    with pytest.raises(rw.InputError, match="at most alpha_remove"):
        rw.SuccessiveRegressor(0.2, 0.1).fit(x, cement.y)


def scatter(x, y):
    deviations = x - np.array([x[y == label].mean(axis=0) for label in y])
    return deviations.T @ deviations


def test_the_discriminant_orders_by_wilks_lambda():
    x, y = load_wine(return_X_y=True)
    within, total, order = scatter(x, y), scatter(x, 0 * y), []

    def wilks(column):
        block = np.ix_([*order, column], [*order, column])
        return np.linalg.det(within[block]) / np.linalg.det(total[block])

    for _ in range(13):
        order.append(min(set(range(13)) - set(order), key=wilks))
    assert rw.SuccessiveDiscriminant().fit(x, y).order_.tolist() == order
    assert rw.SuccessiveDiscriminant().fit(x * 1e-3 + 6e6, y).order_.tolist() == order


@pytest.mark.parametrize("count", [2, 3])
def test_the_discriminant_has_fishers_functions(count):
    x, y = (part[-(50 * count - 20) :] for part in load_iris(return_X_y=True))
    fitted = rw.SuccessiveDiscriminant().fit(x, y)
    means = np.array([x[y == label].mean(axis=0) for label in np.unique(y)])
    slopes = means @ np.linalg.inv(scatter(x, y) / (len(y) - count))
    priors = np.unique(y, return_counts=True)[1] / len(y)
    np.testing.assert_allclose(fitted.coef_, slopes, rtol=1e-6)
    np.testing.assert_allclose(
        fitted.intercept_, np.log(priors) - (slopes * means).sum(1) / 2, 1e-6
    )
    assert (fitted.predict(x) == LinearDiscriminantAnalysis().fit(x, y).predict(x)).all()
    scaled = rw.SuccessiveDiscriminant().fit(x, y, weights=np.full(len(y), 0.01))
    np.testing.assert_allclose(scaled.predict_proba(x), fitted.predict_proba(x), atol=1e-9)


def test_a_factors_partial_f_is_that_of_manova():
    rng = np.random.default_rng(2)
    y = rng.integers(1, 5, 80)
    table = pd.DataFrame({"y": y, "f": np.array(list("abcd"))[(y + rng.integers(0, 3, 80)) % 4]})
    design = design_of(table, "y")
    moves = WilksModel(design).entries()
    tests = MANOVA(design.x, np.eye(4)[y - 1]).mv_test([("y", np.diff(np.eye(4), axis=0))])
    wilks = tests.results["y"]["stat"].loc["Wilks' lambda"]
    assert (moves.df[0], moves.residual_df[0]) == (wilks["Num DF"], round(wilks["Den DF"]))
    assert moves.f[0] == pytest.approx(wilks["F Value"], rel=3e-3)


def test_thresholds_remove_a_decoy_from_the_discriminant():
    rng = np.random.default_rng(3)
    a, b, noise = rng.normal(size=(3, 400))
    y = np.digitize(a + b + 0.3 * rng.normal(size=400), [-0.7, 0.7])
    x = np.column_stack([a, b, a + b + 0.6 * rng.normal(size=400), noise])
    assert rw.SuccessiveDiscriminant().fit(x, y).order_[0] == 2
    assert sorted(rw.SuccessiveDiscriminant(0.01, 0.01).fit(x, y).order_) == [0, 1]


def test_a_perfect_separator_enters_first_and_decides():
    y = np.repeat(["sand", "shale", "coal"], 8)
    x = np.column_stack([np.random.default_rng(4).normal(size=24), np.repeat([1.0, 5, 2], 8)])
    fitted = rw.SuccessiveDiscriminant().fit(x, y)
    assert fitted.order_[0] == 1 and (fitted.predict(x) == y).all()


def test_a_slow_fit_is_the_last_for_its_gamma(monkeypatch):
    rng = np.random.default_rng(6)
    x, y = rng.random((30, 2)), np.arange(30) % 2
    folds = list(StratifiedKFold(3).split(x, y))
    monkeypatch.setattr(svm, "MOST_EFFORT", 0)
    tuning = svm.tune(x, y, None, True, folds)
    assert (tuning.C, tuning.skipped) == (2**-5, 100)


@pytest.mark.parametrize("classes", [True, False])
def test_the_pruned_grid_agrees_with_a_full_search(classes, monkeypatch):
    rng = np.random.default_rng(5)
    x = rng.uniform(0, 50, (45, 2))
    y = np.sin(x[:, 0] / 8) + x[:, 1] / 40 + 0.2 * rng.normal(size=45)
    y = np.digitize(y, [0.2, 1]) if classes else y
    grid = [(cost, gamma) for cost in (0.5, 8, 128, 2048) for gamma in (0.03, 0.5, 8)]
    monkeypatch.setattr(svm, "CLASS_GRID" if classes else "REGRESSION_GRID", grid)
    folds = list((StratifiedKFold if classes else KFold)(3).split(x, y))
    tuning = svm.tune(x, y, None, classes, folds)

    pipeline = svm.fit_svm(x, y, None, classes, tuning)
    step = "svm__" if classes else "svm__regressor__"
    points = [{f"{step}C": [cost], f"{step}gamma": [gamma]} for cost, gamma in grid]
    scoring = "accuracy" if classes else "neg_mean_squared_error"
    full = GridSearchCV(pipeline, points, scoring=scoring, cv=folds).fit(x, y)
    assert (tuning.C, tuning.gamma) == grid[full.cv_results_["mean_test_score"].round(12).argmax()]
    assert tuning.loss == pytest.approx(classes - full.best_score_, rel=1e-2)
