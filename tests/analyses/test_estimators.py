"""Ridge, principal components, support vectors, Huber and the lasso, against other answers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from sklearn import linear_model
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from statsmodels.robust.robust_linear_model import RLM

import regsel_widgets as rw
from regsel_widgets import code
from regsel_widgets.core.estimators import ESTIMATORS, robust
from regsel_widgets.core.folds import tuning_folds
from tests.analyses.problems import table

OTHERS = [name for name in ESTIMATORS if name != "ols"]


def split(data):
    """The standardised predictors (divisor n), and y."""
    return StandardScaler().fit_transform(data.drop(columns="y")), data["y"].to_numpy()


def test_ridge_has_the_worked_constant_and_is_scikit_learns():
    cement = rw.load_sample("cement")
    model, (z, y) = rw.fit(cement, "y", estimator="ridge"), split(cement)
    assert model.r == pytest.approx(0.0130763, abs=5e-8)
    peer = linear_model.Ridge(13 * model.r).fit(z, y)
    np.testing.assert_allclose(model.predict(cement), peer.predict(z))
    for r, slopes in model.trace.iloc[::40].iterrows():
        peer = linear_model.Ridge(13 * r).fit(z, y)
        np.testing.assert_allclose(slopes, peer.coef_ / y.std(), atol=1e-8)
    plain = rw.fit(cement, "y", estimator="ridge", r=0)
    np.testing.assert_allclose(plain.coef, rw.fit(cement, "y").coef)


@pytest.mark.parametrize("seed", range(4))
def test_gcv_is_least_at_its_constant(seed):
    data = table(seed, 30, 6, 0.95)
    z, y = split(data)

    def score(log_r):
        hat = 1 / 30 + z @ np.linalg.solve(z.T @ z + 30 * np.exp(log_r) * np.eye(6), z.T)
        return 30 * np.sum((y - hat @ y) ** 2) / (30 - np.trace(hat)) ** 2

    model = rw.fit(data, "y", estimator="ridge", r="gcv")
    best = minimize_scalar(score, bounds=(-12, 4), method="bounded")
    assert model.r == pytest.approx(np.exp(best.x), rel=1e-3)
    assert model.errors_by_r["gcv_rmse"].min() == pytest.approx(best.fun**0.5, rel=1e-3)


def test_with_more_columns_than_rows():
    data = table(0, 6, 9)
    model = rw.fit(data, "y", estimator="ridge")
    assert model.rule == "gcv" and "HKB rule needs more rows" in model.notes[-1]
    for estimator in ("pcr", "svr", "lasso"):
        assert np.isfinite(rw.fit(data, "y", estimator=estimator).coef).all()
    for estimator in ("generalized_ridge", "huber"):
        with pytest.raises(rw.InputError, match="6 rows are too few"):
            rw.fit(data, "y", estimator=estimator)


def test_generalised_ridge_shrinks_orthogonal_columns_one_by_one():
    rng = np.random.default_rng(0)
    x = np.linalg.qr(np.column_stack([np.ones(20), rng.normal(size=(20, 3))])).Q[:, 1:]
    data = pd.DataFrame(x).assign(y=x @ [9, 2, 0] + rng.normal(size=20))
    plain, model = rw.fit(data, "y"), rw.fit(data, "y", estimator="generalized_ridge")
    r = plain.sigma**2 / plain.slopes**2
    np.testing.assert_allclose(model.slopes, plain.slopes / (1 + r), rtol=1e-2)
    np.testing.assert_allclose(model.r, r, rtol=1e-2)


@pytest.mark.parametrize("groups", [None, "well"])
def test_principal_components_and_their_cross_validation(groups):
    data = table(1, 48, 5, 0.98)
    given = data.assign(well=np.arange(48) % 4) if groups else data
    model, x, y = rw.fit(given, "y", estimator="pcr", groups=groups), data.iloc[:, :5], data["y"]
    folds = list(tuning_folds(model.frame.design, 10, 0))
    assert len(folds) == (4 if groups else 10)
    for count in range(1, 6):
        peer = make_pipeline(StandardScaler(), PCA(count), linear_model.LinearRegression())
        errors = y - cross_val_predict(peer, x, y, cv=folds)
        row = model.table.loc[count]
        assert row["cv_rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
        by_hand = rw.fit(data, "y", estimator="pcr", components=count)
        np.testing.assert_allclose(by_hand.predict(x), peer.fit(x, y).predict(x), atol=1e-7)
        assert row["cumulative"] == pytest.approx(peer[1].explained_variance_ratio_.sum())
        assert row["rmse"] == pytest.approx(np.sqrt(by_hand.rss / 48))
    assert model.components == model.table["cv_rmse"].idxmin()


@pytest.mark.parametrize("seed", range(4))
def test_the_lasso_is_scikit_learns_and_keeps_only_what_it_uses(seed):
    data = table(seed, 60, 8)
    if seed % 2:
        data.insert(0, "sum", data["x0"] + data["x2"] - data["x3"])
    model, (z, y) = rw.fit(data, "y", estimator="lasso"), split(data)
    peer = linear_model.Lasso(model.alpha, tol=1e-13, max_iter=10**6).fit(z, y)
    np.testing.assert_allclose(model.predict(data), peer.predict(z), atol=1e-5)
    assert model.terms == tuple(data.columns[:-1][np.abs(peer.coef_) > 1e-8])
    assert {"x4", "x6"} <= set(model.terms)
    assert rw.fit(data, "y", estimator="lasso", alpha=50).terms == ()


def test_the_lassos_penalty_has_the_least_held_out_error():
    data = table(5, 50, 8, noise=2)
    model, x, y = rw.fit(data, "y", estimator="lasso"), data.iloc[:, :8], data["y"]

    def error(alpha):
        peer = make_pipeline(StandardScaler(), linear_model.Lasso(alpha, tol=1e-10, max_iter=10**5))
        return np.sum(
            (y - cross_val_predict(peer, x, y, cv=list(tuning_folds(model.frame.design, 10, 0))))
            ** 2
        )

    assert error(model.alpha) < min(error(model.alpha * 10**e) for e in (-1, -0.04, 0.04, 1))


def test_the_rules_for_c():
    data = table(0, 21, 2).assign(y=np.arange(21.0) - 30)
    sd = np.sqrt(21 * 22 / 12)
    expected = {"quartile": 35, "sigma": 20 + 3 * sd, "range": 20, "percentile": 18, 2.5: 2.5}
    for rule, cost in expected.items():
        model = rw.fit(data, "y", estimator="svr", C=rule)
        assert (model.C, model.epsilon) == pytest.approx((cost, cost / 1e6))
    assert rw.fit(data, "y", estimator="svr", C="percentile", gamma=50).C == 10
    assert rw.fit(data + 6e6, "y", estimator="svr").epsilon == pytest.approx(sd / 1000)
    with pytest.raises(rw.InputError, match="quartile rule gives C = 0"):
        rw.fit(data.assign(y=np.arange(21) // 19), "y", estimator="svr")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(60))
def test_the_support_vector_objective_is_never_worse_than_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    data = table(seed, rng.integers(8, 60), k := rng.integers(1, 6), rng.choice([0, 0.9, 0.999]))
    data = (2 * data).round(seed % 3)  # Ties
    data = (data + rng.choice([0, 0, 1000], k + 1)) * 10.0 ** rng.integers(-6, 7, k + 1)
    options = {"C": [*robust.C_RULES, 0.3 * data["y"].std()][seed % 5]}
    options |= {"epsilon": 0.3 * data["y"].std()} if seed % 4 == 0 else {}
    model, (z, y) = rw.fit(data, "y", estimator="svr", **options), split(data)
    # scikit-learn's tolerance is absolute, so it gets the same problem in units that suit it.
    sd, y = y.std(), y - y.mean()
    peer = SVR(kernel="linear", C=model.C / sd, epsilon=model.epsilon / sd, tol=1e-7)
    peer.set_params(max_iter=200_000).fit(z, y / sd)

    def objective(w, errors):
        return w @ w / 2 + model.C * np.maximum(np.abs(errors) - model.epsilon, 0).sum()

    w = model.slopes * data.drop(columns="y").std(ddof=0).to_numpy()
    ours = objective(w, data["y"] - model.predict(data))
    assert ours == pytest.approx(model.objective, rel=1e-7)
    assert ours <= (1 + 1e-6) * objective(sd * peer.coef_[0], y - sd * peer.predict(z))


def test_the_support_vectors_are_scikit_learns():
    data = table(3)
    model = rw.fit(data, "y", estimator="svr", C=1, epsilon=0.7)
    peer = SVR(kernel="linear", epsilon=0.7, tol=1e-9).fit(*split(data))
    assert np.flatnonzero(model.support).tolist() == peer.support_.tolist()


@pytest.mark.parametrize("seed", range(12))
def test_huber_is_statsmodels(seed):
    data = table(seed, 21 + 7 * seed, 4, 0.9)
    data.loc[:seed, "y"] += 15
    weights = np.random.default_rng(seed).uniform(1, 5, len(data)) ** (seed % 2)
    root = np.sqrt(weights / weights.mean())
    x = np.column_stack([np.ones(len(data)), data.iloc[:, :4]])
    peer = RLM(data["y"] * root, x * root[:, None]).fit(conv="coefs", tol=1e-12, maxiter=2000)
    model = rw.fit(data.assign(w=weights), "y", estimator="huber", weights="w")
    np.testing.assert_allclose(model.coef, peer.params, atol=1e-6)
    np.testing.assert_allclose(model.row_weights, peer.weights, atol=1e-6)
    assert model.scale == pytest.approx(peer.scale)


@pytest.mark.parametrize("estimator", ["svr", "huber"])
def test_how_wild_an_outlier_is_makes_no_difference(estimator):
    data = table(2)
    fits = [
        rw.fit(data.assign(y=[wild, *data["y"][1:]]), "y", estimator=estimator)
        for wild in (100, 1e12)
    ]
    np.testing.assert_allclose(fits[0].coef, fits[1].coef, atol=1e-6)


@pytest.mark.parametrize("estimator", ["svr", "huber"])
def test_a_fit_that_does_not_converge_is_an_error(estimator, monkeypatch):
    monkeypatch.setattr(robust, "SVR_STEPS", 2)
    monkeypatch.setattr(robust, "HUBER_WORK", 2 * 40)
    with pytest.raises(rw.InputError, match="did not converge"):
        rw.fit(table(0), "y", estimator=estimator)


@pytest.mark.parametrize("estimator", OTHERS)
def test_order_units_and_the_scale_of_the_weights_change_nothing(estimator):
    data = table(4, 50, 5, 0.9).assign(w=np.arange(50) % 3 + 1.0, facies=list("abcde") * 10)
    moved = data.iloc[:, ::-1].assign(x0=data["x0"] + 6e6, x1=data["x1"] * 1e-9, w=data["w"] * 70)
    first, second = (rw.fit(d, "y", estimator=estimator, weights="w") for d in (data, moved))
    np.testing.assert_allclose(first.predict(data), second.predict(moved), atol=1e-5)
    np.testing.assert_allclose(first.predict(data), first.fitted, atol=1e-9)
    assert (
        np.abs(first.fitted - rw.fit(data, "y", estimator=estimator, groups="w").fitted).max()
        > 0.01
    )


@pytest.mark.parametrize("estimator", OTHERS)
def test_a_repeated_column_a_constant_one_and_none_at_all(estimator):
    data = table(5, 24, 3).assign(again=lambda d: d["x0"], rare=np.eye(24)[0] + 0.1)
    options = {"predictors": list(data.drop(columns="y")), "estimator": estimator, "drop_rows": [0]}
    model = rw.fit(data, "y", **options)
    assert model.coef.get("rare", 0) == pytest.approx(0, abs=1e-9) and model.r2 > 0.3
    assert rw.fit(data, "y", terms=[], **options).intercept == pytest.approx(
        data["y"][1:].mean(), abs=0.6
    )


@pytest.mark.parametrize(
    "options",
    [
        {"estimator": "ridge", "r": "gcv"},
        {"estimator": "generalized_ridge", "terms": ["x0", "x3"]},
        {"estimator": "pcr", "seed": 3},
        {"estimator": "svr", "C": "percentile", "gamma": 60, "epsilon": 0.4},
        {"estimator": "huber", "drop_rows": [3]},
        {"estimator": "lasso", "seed": 2},
    ],
)
def test_generated_code_and_a_pickle_repeat_the_model(options):
    model = rw.fit(data := table(6), "y", **options)
    exec(code(model), scope := {"data": data})
    assert scope["model"].coef.equals(model.coef)
    assert pickle.loads(pickle.dumps(model)).coef.equals(model.coef)
    assert model.equation in repr(model)


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        ("ridge", {"r": -1}, "r must be a number at least 0"),
        ("ridge", {"r": "best"}, "'hkb' or 'gcv'"),
        ("pcr", {"components": 7}, "6 columns, so there cannot be 7"),
        ("svr", {"C": 0}, "C must be a number above 0"),
        ("svr", {"C": "median"}, "'quartile', 'sigma', 'range' or 'percentile'"),
        ("svr", {"gamma": 120}, "below 100"),
        ("svr", {"epsilon": float("nan")}, "epsilon must be"),
        ("lasso", {"alpha": 0}, "alpha must be"),
        ("huber", {"r": 1}, "has no option 'r'"),
    ],
)
def test_bad_options_are_explained(estimator, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.fit(table(0), "y", estimator=estimator, **options)
