import dataclasses
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import regsel_widgets as rw
from tests.analyses.problems import table

DIGITS = {"Wampler4": 7, "Filip": 6, "Wampler5": 5}
NIST = ["Norris", "Pontius", "Longley", "Filip", *(f"Wampler{i}" for i in range(1, 6))]


@pytest.mark.parametrize("name", NIST)
def test_nist_certified_coefficients(shared, name):
    path = shared / f"data/nist/{name}.dat"
    certified = np.array(re.findall(r"^\s+B\d+\s+(\S+)", path.read_text(), re.M), float)
    y, *x = np.loadtxt(path, skiprows=60).T
    columns = x if len(x) > 1 else [x[0] ** power for power in range(1, len(certified))]
    model = rw.fit(pd.DataFrame(np.transpose(columns)).assign(y=y), "y")
    np.testing.assert_allclose(model.coef, certified, rtol=10.0 ** -DIGITS.get(name, 8))


@pytest.fixture(params=[None, "w"])
def weights(request):
    return request.param


@pytest.fixture
def data():
    return table(1, n=50, k=3).assign(f=np.resize(list("abc"), 50), w=np.linspace(0.5, 4, 50))


def reference(formula, data, weights):
    return smf.wls(formula, data, weights=data[weights] if weights else 1.0).fit()


def test_fit_matches_statsmodels(data, weights):
    model = rw.fit(data, "y", ["x0", "x1", "f"], weights=weights)
    expected = reference("y ~ x0 + x1 + f", data, weights)
    order = ["Intercept", "x0", "x1", "f[T.b]", "f[T.c]"]
    assert model.coef.index.tolist() == ["Intercept", "x0", "x1", "f[b]", "f[c]"]
    np.testing.assert_allclose(model.coef, expected.params[order])
    np.testing.assert_allclose(model.summary().table["se"], expected.bse[order])
    np.testing.assert_allclose(model.intervals(0.9), expected.conf_int(0.1).loc[order])
    np.testing.assert_allclose(model.residuals, expected.resid)
    np.testing.assert_allclose(model.predict(data[:7]), expected.predict(data[:7]))
    np.testing.assert_allclose([model.r2, model.adj_r2], [expected.rsquared, expected.rsquared_adj])
    np.testing.assert_allclose(model.to_statsmodels().tvalues, expected.tvalues[order])


def test_criteria_match_statsmodels(data, weights):
    found = rw.best_subsets(data, "y", ["x0", "x1", "f"], weights=weights, n_best=None)
    full = reference("y ~ x0 + x1 + f", data, weights)
    for row in found.table.itertuples():
        fit = reference(f"y ~ {' + '.join(row.terms) or 1}", data, weights)
        aicc = fit.aic + 2 * (row.p + 1) * (row.p + 2) / (50 - row.p - 2)
        cp = fit.ssr / full.scale - 50 + 2 * len(fit.params)
        np.testing.assert_allclose(
            [row.rss, row.r2, row.adj_r2, row.aic, row.aicc, row.bic, row.cp],
            [fit.ssr, fit.rsquared, fit.rsquared_adj, fit.aic, aicc, fit.bic, cp],
            atol=1e-12,
        )


def test_diagnostics_match_statsmodels(data, weights):
    model = rw.fit(data, "y", ["x0", "x1", "x2"], weights=weights)
    root = np.sqrt(data["w"].to_numpy()) if weights else np.ones(50)
    x, y = sm.add_constant(data[["x0", "x1", "x2"]].to_numpy()) * root[:, None], data["y"] * root
    influence = sm.OLS(y, x).fit().get_influence()
    found = model.diagnostics
    np.testing.assert_allclose(found["leverage"], influence.hat_matrix_diag)
    np.testing.assert_allclose(found["standardised"], influence.resid_studentized_internal)
    np.testing.assert_allclose(found["cooks_distance"], influence.cooks_distance[0])
    others = x[:, [0, 1, 3]]
    expected = [sm.OLS(column, others).fit().resid / root for column in (x[:, 2], y)]
    np.testing.assert_allclose(model.fit.added_variable(1), expected)


def test_a_formula_matches_statsmodels_and_predicts_with_its_training_state(data):
    formula = "np.log(w) ~ x0 * f + I(x1**2) + center(x2)"
    model, expected = rw.fit(data, formula), smf.ols(formula, data).fit()
    np.testing.assert_allclose(model.predict(data[3:5]), expected.fittedvalues[3:5])
    part = rw.fit(data, formula, terms=["x0:f"])
    assert part.terms == ("x0", "f", "x0:f")
    expected = smf.ols("np.log(w) ~ x0 * f", data).fit()
    np.testing.assert_allclose(part.predict(data[["f", "x0"]][:1]), expected.fittedvalues[:1])


@pytest.mark.parametrize(
    ("how", "there", "back"),
    [("log", np.log, np.exp), ("log10", np.log10, lambda v: 10**v), ("sqrt", np.sqrt, np.square)],
)
def test_a_transformed_response_is_predicted_in_its_own_units(how, there, back):
    rock = rw.load_sample("rock")
    model = rw.fit(rock, "perm", ["area"], transforms={"perm": how, "area": how})
    expected = sm.OLS(there(rock["perm"]), sm.add_constant(there(rock["area"]))).fit()
    assert model.terms == ("area",)
    assert model.coef.index[1] == f"{how}(area)"
    np.testing.assert_allclose(model.predict(rock), back(expected.fittedvalues))


@pytest.mark.parametrize("response", ["y", "y ~ x0 + f"])
def test_prediction_names_what_is_wrong_with_new_rows(data, response):
    model = rw.fit(data[["x0", "f", "y"]], response)
    with pytest.raises(rw.InputError, match="new level 'z'"):
        model.predict({"x0": 1, "f": "z"})
    with pytest.raises(rw.InputError, match="no column 'x0'"):
        model.predict(data[["f"]])
    predicted = model.predict({"x0": [1, np.nan, 1], "f": ["a", "a", None]})
    assert predicted.isna().tolist() == [False, True, True]


def test_rules():
    cement = rw.load_sample("cement")
    found = rw.best_subsets(cement, "y")
    assert found.best.terms == ("x1", "x2")
    assert found.score(["x2", "x1"])["cp"] == pytest.approx(2.67824, abs=1e-5)
    assert rw.select(cement, "y", tolerance=140).terms == ("x4",)
    assert rw.select(cement, "y", tolerance=140, rule="optimum").terms == ("x1", "x2")
    assert rw.select(cement, "y", selector="r2").terms == ("x1", "x2", "x3", "x4")
    assert "BIC would choose x1, x2." in rw.best_subsets(cement, "y", criterion="aic").verdict
    limited = rw.best_subsets(cement, "y", max_size=1)
    assert limited.best.terms == ("x4",)
    assert "every allowed model shows bias" in limited.notes[-1]


@pytest.mark.parametrize("response", ["y", "y ~ x0 * f"])
def test_results_are_frozen_picklable_and_outlive_edits_to_the_table(data, response):
    found = rw.best_subsets(
        data, response, where={"x0": (-2, None), "f": ["a", "b"]}, drop_rows=[1]
    )
    expected, new = found.best.residuals, data[data["f"] == "a"].copy()
    late = rw.best_subsets(data, response, where={"x0": (-2, None), "f": ["a", "b"]}, drop_rows=[1])
    data.loc[:, "x0"] = 0.0
    copy = pickle.loads(pickle.dumps(late))
    assert copy.spec == found.spec and hash(copy.spec) == hash(found.spec)
    pd.testing.assert_series_equal(copy.best.residuals, expected)
    pd.testing.assert_series_equal(copy.best.predict(new), found.best.predict(new))
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.sigma2 = 1


def test_a_name_that_is_a_number_stands_apart_in_the_equation():
    cement = rw.load_sample("cement").rename(columns={"x1": 3, "x2": "2020"})
    assert rw.select(cement, "y").equation == "y = 52.58 + 1.468 [3] + 0.6623 [2020]"
