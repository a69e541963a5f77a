"""Default intervals and tests allow for the selection, the groups and the errors that are there."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import regsel_widgets as rw
from benchmarks.coverage import WEAK, Case, coefficient_coverage, prediction_coverage
from regsel_widgets.core import batches, bootstrap
from tests.analyses.problems import table


@pytest.mark.parametrize("case", [Case(30, 6, (), "aic"), Case(24, 5, WEAK[:2])], ids=str)
def test_the_bootstrap_covers_the_chosen_terms_and_is_not_much_wider(case):
    default, classical, width = coefficient_coverage(case, 120)
    assert default >= 93 and classical < 88 and width < 1.5


def test_intervals_allow_for_a_few_wells():
    default, classical, _ = coefficient_coverage(Case(90, 3, WEAK, "full", errors=3), 100)
    assert default >= 93 and classical < 75


@pytest.mark.parametrize("case", [Case(24, 8, WEAK), Case(20, 40, WEAK, "forward")], ids=str)
def test_prediction_intervals_cover_after_a_selection(case):
    assert 93 <= prediction_coverage(case, 60)[0] <= 97


@pytest.mark.parametrize("options", [{}, {"selector": "bic", "weights": "w", "include": "x1"}])
def test_the_bootstrap_is_the_same_in_batches_and_one_by_one(options, monkeypatch):
    data = table(0, 40, 4).assign(f=[*"abc" * 13, "a"], w=np.linspace(1, 3, 40))
    model = rw.select(data, "y", **options)
    quick = model.intervals(n_resamples=50)
    monkeypatch.setattr(batches, "MOST_TERMS", 0)
    pd.testing.assert_frame_equal(model.intervals(n_resamples=50), quick)


def test_a_draw_is_what_its_rows_reduce_to():
    model = rw.fit(table(0, 30, 3).assign(w=np.linspace(1, 3, 30)), "y", weights="w")
    draw = next(bootstrap._draws(bootstrap.Covariance.classical(model.fit), 1, 0, rows=True))
    ours, again = draw.reduction, draw.take(np.arange(30)).reduction
    np.testing.assert_allclose(ours.r.T @ ours.r, again.r.T @ again.r, atol=1e-12)
    np.testing.assert_allclose([*ours.means, ours.rss], [*again.means, again.rss])


@pytest.mark.parametrize("selector, k", [("press", 4), ("both", 4), ("vif", 4), ("bic", 34)])
def test_a_term_that_is_always_kept_has_about_its_full_models_interval(selector, k):
    data = table(0, 200, k, correlation=0).assign(y=lambda d: d.y + 3 * d.x0)
    summary = (model := rw.select(data, "y", selector=selector)).summary(
        model.intervals(n_resamples=100)
    )
    row, full = summary.table.loc["x0"], rw.fit(data, "y").intervals().loc["x0"]
    assert row["kept"] == 1 and row[["lower", "upper"]].tolist() == pytest.approx(full, abs=0.07)


def test_a_collinear_substitute_is_named(shared):
    model = rw.select(pd.read_csv(shared / "data/classic/UScrime.csv"), "y")
    found = model.intervals()
    assert found.loc["Po1", "lower"] == 0 and 33 < found.loc["Po1", "upper"] < 45
    assert "Po2 for Po1" in found.attrs["note"]


def test_terms_named_in_advance_get_the_textbook_table():
    petrol = rw.load_sample("petrol")
    model, peer = rw.fit(petrol, "Y", ["No", "EP"]), smf.ols("Y ~ No + EP", petrol).fit()
    expected = np.column_stack([peer.params, peer.bse, peer.tvalues, peer.pvalues, peer.conf_int()])
    np.testing.assert_allclose(model.summary().table, expected)
    factor = peer.compare_f_test(smf.ols("Y ~ EP", petrol).fit())
    np.testing.assert_allclose(model.tests.loc["No"], [9, 21, *factor[:2]])
    np.testing.assert_allclose(model.tests.iloc[0], [10, 21, peer.fvalue, peer.f_pvalue])
    assert "No, F(9, 21) = 53.05" in repr(model)


def test_after_a_selection_the_tests_are_asked_for_and_labelled():
    model = rw.select(rw.load_sample("cement"), "y")
    assert "t" not in model.summary().table and "t" in model.summary(tests=True).table
    assert "the tests do not allow for the selection" in repr(model.summary(tests=True))
    view = rw.ModelView(model)
    view.job.wait(60)
    view.tests.value = True
    assert "p_value" in view.table.value and "do not allow for the selection" in view.caveat.text
    view.close()


def test_slow_intervals_fill_in_from_the_background():
    view = rw.ModelView(model := rw.select(table(0, 60, 13), "y"))
    assert "lower" not in view.table.value and "lower" not in model.summary().table
    view.job.wait(60)
    assert "lower" in view.table.value and "400 draws" in view.caveat.text
    view.close()


def test_unequal_variance_gets_hc3():
    data = Case(400, 2, (1, 1), errors="unequal").table(np.random.default_rng(0))
    data = data.set_axis(["a", "b", "y", "well"], axis=1)
    model, peer = rw.fit(data, "y", ["a", "b"]), smf.ols("y ~ a + b", data)
    peer = peer.fit(cov_type="HC3", use_t=True)
    np.testing.assert_allclose(model.summary().table["se"], peer.bse)
    np.testing.assert_allclose(model.intervals(), peer.conf_int())
    assert model.tests["f"].iloc[0] == pytest.approx(peer.fvalue)
    assert "allow for unequal variance" in repr(model)


def test_groups_get_the_jackknife():
    data = Case(120, 2, (1, 1), errors=6).table(np.random.default_rng(0))
    model = rw.fit(data, "y", groups="well")
    without = [rw.fit(data[data.well != well], "y", [0, 1]).coef for well in range(6)]
    expected = np.sqrt(5 / 6 * sum((coef - model.coef) ** 2 for coef in without))
    np.testing.assert_allclose(model.summary().table["se"], expected)
    np.testing.assert_allclose(
        model.intervals()["upper"], model.coef + stats.t.ppf(0.975, 5) * expected
    )
    assert "allow for the 6 groups of well" in repr(model)


def test_any_estimator_gets_its_interval_from_held_out_wells():
    data = Case(60, 2, (1, 1), errors=4).table(np.random.default_rng(0))
    x, y = data[[0, 1]].to_numpy(), data["y"]
    held_out = cross_val_predict(LinearRegression(), x, y, groups=data.well, cv=LeaveOneGroupOut())
    found = rw.predictions(rw.fit(data, "y", groups="well", estimator="ridge", r=0), data[:2])
    reach = stats.t.ppf(0.975, 3) * np.sqrt(np.mean((y - held_out) ** 2))
    np.testing.assert_allclose(found["upper"] - found["prediction"], reach)


def test_skewed_errors_give_a_skewed_interval():
    data = Case(3000, 2, (1, 1), errors="skewed").table(np.random.default_rng(0))
    row = rw.predictions(rw.fit(data, "y", [0, 1]), {0: 0, 1: 0}).iloc[0]
    expected = stats.expon.ppf([0.025, 0.975]) - 1
    assert [row["lower"], row["upper"]] == pytest.approx(expected, abs=0.2)


def test_the_f_test_keeps_its_level_with_few_groups():
    case, rng = Case(160, 5, (), errors=8), np.random.default_rng(0)
    models = (rw.fit(case.table(rng), "y", groups="well") for _ in range(200))
    assert np.mean([model.tests["p_value"].iloc[0] < 0.05 for model in models]) <= 0.07
