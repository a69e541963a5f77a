import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regsel_widgets as rw
from benchmarks.coverage import brute_force_constant
from tests.analyses.problems import block, table


def constant(model, level=0.95):
    """The multiple of the full model's standard error that the intervals reach."""
    reach = (model.intervals(level, "simultaneous")["upper"] - model.coef).iloc[0]
    return reach / (model.fit.unit_errors[0] * np.sqrt(model.frame.design.reduction.sigma2))


def blocks_of(data, names):
    return [np.ones((len(data), 1)), *(block(data[name]) for name in names)]


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_the_constant_matches_brute_force_on_cement(level):
    data = rw.load_sample("cement")
    expected = brute_force_constant(blocks_of(data, data.columns.drop("y")), level)
    assert constant(rw.select(data, "y"), level) == pytest.approx(expected, rel=0.02)


def test_the_constant_with_a_factor_weights_and_a_dependency():
    data = table(1, 30, 4).assign(f=list("abc") * 10, sum=lambda d: d.x0 + d.x1)
    names, weights = data.columns.drop("y"), np.linspace(0.2, 5, 30)
    model = rw.select(data.assign(w=weights), "y", weights="w")
    expected = brute_force_constant([b * weights[:, None] ** 0.5 for b in blocks_of(data, names)])
    assert constant(model) == pytest.approx(expected, rel=0.02)


def test_the_constant_counts_only_subsets_that_respect_hierarchy():
    data = table(2, 40, 2).assign(x0=lambda d: d.x0 + 1, both=lambda d: d.x0 * d.x1)
    blocks = blocks_of(data, ["x0", "x1", "both"])
    expected = brute_force_constant(blocks, allowed=lambda s: all(s) or not s[2])
    assert constant(rw.select(data, "y ~ x0 * x1")) == pytest.approx(expected, rel=0.015)


def test_scheffe_takes_over_where_the_subsets_are_too_many():
    model = rw.select(table(0, 60, 13), "y")
    assert constant(model) == pytest.approx(np.sqrt(14 * stats.f.ppf(0.95, 14, 46)))
    assert "Scheffé" in model.intervals(method="simultaneous").attrs["note"]


def test_simultaneous_intervals_all_hold_at_once():
    rng, held = np.random.default_rng(0), []
    x = pd.DataFrame(rng.standard_normal((30, 6)))
    for _ in range(400):
        model = rw.select(x.assign(y=rng.standard_normal(30)), "y", selector="aic")
        held.append((model.intervals(method="simultaneous").prod(axis=1) <= 0).all())
    assert np.mean(held) >= 0.94


def test_the_default_follows_how_the_model_was_made():
    data = rw.load_sample("cement")
    given, found = rw.fit(data, "y", ["x1", "x2"]), rw.best_subsets(data, "y")
    classical = given.to_statsmodels().conf_int()
    np.testing.assert_allclose(given.intervals(), classical)
    np.testing.assert_allclose(found.best.intervals(method="classical"), classical)
    assert (found.best.intervals()["upper"] >= classical[1]).all()
    for picked in [found.model(["x1", "x2"]), rw.fit(data, "y", terms=["x1", "x2"])]:
        np.testing.assert_allclose(picked.intervals(), found.best.intervals(method="simultaneous"))
    np.testing.assert_allclose(
        found.best.summary().table[["lower", "upper"]], found.best.intervals()
    )
    assert "allow for the selection" in repr(found.best)
    assert "classical" in repr(rw.select(data, "y", selector="full"))


def test_with_a_saturated_full_model_intervals_need_the_noise_variance():
    data = table(0, 6, 9, noise=0.1)
    model = rw.select(data, "y", max_size=2)
    assert model.intervals().isna().all(axis=None)
    assert list(model.summary(model.intervals()).table) == ["coef", "se", "kept"]
    with pytest.raises(rw.InputError, match="no rows to estimate the noise"):
        model.intervals(method="simultaneous")
    known = rw.select(data, "y", max_size=2, sigma2=4.0)
    reach = (known.intervals()["upper"] - known.coef) / (2 * known.fit.unit_errors)
    assert reach.between(1.96, np.sqrt(stats.chi2.ppf(0.95, 6))).all()


def test_intervals_allow_for_the_blocks_of_a_log():
    data = table(0, 200, 3)
    assert "10 blocks of consecutive rows" not in repr(rw.select(data, "y"))
    data["y"] += 3 * np.sin(np.arange(200) / 10)
    assert "10 blocks of consecutive rows" in repr(rw.select(data, "y"))


def test_the_spread_of_another_estimator_is_near_its_sampling_error():
    data = table(0, 300, 3)
    model = rw.fit(data, "y", estimator="huber")
    spread, classical = model.intervals(), rw.fit(data, "y").intervals()
    width = np.diff(spread).ravel() / np.diff(classical).ravel()
    assert ((width > 0.75) & (width < 1.35)).all()
    assert model.coef.between(spread["lower"], spread["upper"]).all()
    assert "spread over resamples" in repr(spread)
    assert "200 bootstrap resamples" in model.summary(spread).notes[-1]


def test_the_spread_repeats_the_selection():
    model = rw.select(rw.load_sample("cement"), "y", selector="rp")
    spread = model.intervals(n_resamples=60)
    assert spread.loc["x2", "lower"] <= 0 < model.coef["x2"]
    pd.testing.assert_frame_equal(spread, model.intervals(n_resamples=60))


@pytest.mark.parametrize(
    "options", [{"level": 95}, {"method": "posi"}, {"n_resamples": 0}, {"n_jobs": 2}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(rw.InputError, match=next(iter(options))):
        rw.select(table(0), "y").intervals(**options)


def test_a_subset_picked_by_hand_keeps_the_noise_variance():
    found = rw.best_subsets(table(0, 8, 10), "y", sigma2=4.0, max_size=3)
    model = found.model(found.best.terms)
    pd.testing.assert_frame_equal(model.intervals(), found.best.intervals())
    exec(rw.code(model), scope := {"data": table(0, 8, 10)})
    pd.testing.assert_frame_equal(scope["model"].intervals(), model.intervals())
    assert found.rerank("bic").model(["x1"]).procedure.options == {"sigma2": 4.0}
