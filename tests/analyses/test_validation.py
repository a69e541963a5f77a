import threading

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_percentage_error, r2_score, root_mean_squared_error
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import regsel_widgets as rw
from regsel_widgets.analyses import running
from regsel_widgets.core import watch
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.procedure import all_selectors
from tests.analyses.problems import table

BY_RSS = [name for name, criterion in CRITERIA.items() if criterion.formula]


def said(result):
    return " ".join(result.notes)


def assert_repeats_select(found, data, options=None, **keywords):
    """Each split's subset and coefficients are those of `select` on its training rows."""
    for split, test in enumerate(found.folds.held_out(0, found.n_resamples)):
        for at, name in enumerate(list(found.models)[:-1]):
            own = (options or {}).get(name, {})
            model = rw.select(
                data[~test], found.spec.table.response, selector=name, **own, **keywords
            )
            np.testing.assert_array_equal(found.refits.subsets[split, at], model.subset)
            coef = found.refits.coef[split, at, [0, *model.fit.columns + 1]]
            np.testing.assert_allclose(coef, model.coef, rtol=1e-7, atol=1e-9)


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([0.0, 0.9, 0.999, 1 - 1e-8]), st.integers(1, 6))
def test_batched_resamples_agree_with_the_search(seed, correlation, k):
    data = table(seed, 24, k, correlation).assign(f=list("abc") * 8, w=np.linspace(1, 4, 24))
    found = rw.compare_selectors(data, "y", selectors=BY_RSS, n_resamples=2, weights="w")
    assert_repeats_select(found, data, weights="w")


def test_options_and_hierarchy_reach_every_split():
    data = table(3, 40, 4)
    options = {
        "cp": {"include": ["x1"], "sigma2": 2.0, "tolerance": 0},
        "aic": {"max_size": 1},
        "forward": {"alpha_enter": 0.6},
    }
    formula = "y ~ x0 * x2 + x1 * x3"
    found = rw.compare_selectors(data, formula, selectors=["r2"], options=options, n_resamples=4)
    assert_repeats_select(found, data, options)


@pytest.mark.parametrize("transform", [None, "log"])
def test_errors_match_scikit_learn(transform):
    data = table(0, 48, 3).assign(y=lambda d: np.exp(d.y / 3), well=np.arange(48) % 6, w=2.0)
    data.loc[::5, "w"] = 7.0
    found = rw.compare_selectors(
        data, "y", selectors=[], groups="well", weights="w", transforms=transform and {"y": "log"}
    )
    y, weights = data["y"], {"sample_weight": data["w"]}
    predicted = cross_val_predict(
        LinearRegression(),
        data.iloc[:, :3],
        np.log(y) if transform else y,
        cv=list(LeaveOneGroupOut().split(data, groups=data["well"])),
        params=weights,
    )
    fitted_y, row = np.log(y) if transform else y, found.table.loc["full"]
    assert found.n_resamples == 6
    assert row["rmse"] == pytest.approx(root_mean_squared_error(fitted_y, predicted, **weights))
    assert row["r2"] == pytest.approx(r2_score(fitted_y, predicted, **weights))
    if transform:
        predicted = np.exp(predicted)
        expected = root_mean_squared_error(y, predicted, **weights)
        assert row["original_rmse"] == pytest.approx(expected)
    assert row["mape"] == pytest.approx(
        100 * mean_absolute_percentage_error(y, predicted, **weights)
    )


def test_a_held_out_row_changes_nothing_in_its_split():
    data = table(0, 30, 4)
    options = {"selectors": list(all_selectors()), "blocks": False, "n_resamples": 2}
    before = rw.compare_selectors(data, "y", **options)
    data.iloc[before.folds.held_out(0, 1)[0].argmax()] = [40, -30, 20, 50, -99]
    after = rw.compare_selectors(data, "y", **options)
    assert not before.refits.failed.any()
    np.testing.assert_array_equal(after.refits.subsets[0], before.refits.subsets[0])
    np.testing.assert_array_equal(after.refits.coef[0], before.refits.coef[0])
    assert (after.refits.coef[1] != before.refits.coef[1]).any(axis=1).all()


@pytest.mark.parametrize("seed", [0, 1])
def test_on_noise_the_training_fit_is_good_and_the_held_out_fit_is_bad(seed):
    data = table(seed, 50, 20, 0).assign(y=np.random.default_rng(seed + 9).standard_normal(50))
    found = rw.compare_selectors(data, "y", selectors=["aic"], n_resamples=30)
    assert found.table.loc["aic", "apparent_r2"] > 0.15
    assert found.table.loc["aic", "r2"] < -0.2
    assert found.recommended == "mean"
    assert "No selector predicts clearly better" in repr(found)


def test_grouped_validation_exposes_a_well_effect():
    rng, well = np.random.default_rng(0), np.tile(np.arange(8), 20)
    data = pd.DataFrame(rng.normal(size=(8, 7))[well] + 0.1 * rng.normal(size=(160, 7)))
    data = data.rename(columns={6: "y"})
    random = rw.compare_selectors(data, "y", selectors=["cp"])
    grouped = rw.compare_selectors(data.assign(well=well), "y", selectors=["cp"], groups="well")
    assert random.table.loc["cp", "r2"] > 0.7 > 0 > grouped.table.loc["cp", "r2"]


def test_a_log_is_blocked_by_default():
    walks = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 7)).cumsum(axis=0))
    found = rw.compare_selectors(walks, 6, selectors=["bic"])
    shuffled = rw.compare_selectors(walks, 6, selectors=["bic"], blocks=False)
    assert "10 blocks of consecutive rows" in said(found)
    assert found.table.loc["bic", "rmse"] > 1.3 * shuffled.table.loc["bic", "rmse"]
    assert rw.noise_check(walks, 6, blocks=False).p_value < 0.01
    assert np.median(rw.noise_check(walks, 6).shuffled) > 0.15


def test_the_smallest_model_that_is_not_clearly_worse_is_recommended():
    found = rw.compare_selectors(
        table(1, 200, 6), "y", selectors=["bic"], options={"cp": {"max_size": 1}}
    )
    assert found.table["clearly_worse"][["cp", "mean"]].all()
    assert (found.recommended, found.best.terms) == ("bic", ("x0", "x2", "x4"))


def test_one_wild_prediction_does_not_hide_behind_its_standard_error():
    data = table(0, 60, 3, 0)
    data.loc[0, "x1"] = 1e5
    found = rw.compare_selectors(data, "y", selectors=[], options={"bic": {"max_size": 2}})
    assert found.table["clearly_worse"].to_dict() == {"bic": False, "full": True, "mean": True}


def test_the_default_has_every_selector_and_the_baselines():
    found = rw.compare_selectors(rw.load_sample("cement"), "y", n_resamples=10)
    assert set(found.table.index) == {*all_selectors(), "mean"} - {"r2"}
    assert found.table.loc["cp", "terms"] == ("x1", "x2")
    assert (found.table["mape"] > found.table["apparent_mape"]).all()


def test_selectors_that_are_slow_or_undefined_are_named():
    found = rw.compare_selectors(table(0, 12, 30), "y", n_resamples=2)
    assert {"forward", "lasso", "mean"} <= set(found.table.index)
    assert "slow at this size: press, rp" in said(found)
    assert "they fail here: cp" in said(found)
    with pytest.raises(rw.InputError, match="Cp is undefined"):
        rw.compare_selectors(table(0, 12, 30), "y", selectors=["cp"])


def test_a_lost_level_is_counted():
    data = table(0, 30, 2).assign(f=["rare", *"ab" * 14, "a"])
    found = rw.compare_selectors(data, "y", selectors=["cp", "lasso", "sp"], n_resamples=20)
    assert "In 2 of the 20 resamples, a level was lost" in said(found)
    assert np.isfinite(found.table["rmse"]).all()


def test_a_failed_fit_is_counted_and_predicts_the_mean():
    found = rw.compare_selectors(table(0, 8, 6), "y", selectors=["cp"])
    assert found.table["failures"].to_dict() == {"cp": 8, "full": 8, "mean": 0}
    assert "No fit was possible for Cp and Full model in 8 of the 8" in said(found)
    assert found.table["rmse"].nunique() == 1


def test_a_zero_response_has_no_mape():
    data = rw.load_sample("cement")
    data.loc[0, "y"] = 0
    found = rw.compare_selectors(data, "y", selectors=["cp"])
    assert found.table["mape"].isna().all() and "MAPE is undefined" in said(found)
    assert "nan" not in repr(found).lower()
    with pytest.raises(rw.InputError, match="MAPE is undefined"):
        rw.apparent_mape(data, "y")


def test_desais_table_is_training_error_whose_spread_falls_with_the_size():
    data = rw.load_sample("oilfield")
    found = rw.apparent_mape(data, "output", selectors=["cp"])
    percentages = 100 * (found.models["cp"].residuals / data["output"]).abs()
    assert found.sizes == (5, 10, 15, 20, 24)
    np.testing.assert_allclose(found.table.loc["cp"][:5].tolist(), percentages.mean(), rtol=0.02)
    expected = percentages.std(ddof=0) / np.sqrt(found.sizes)
    np.testing.assert_allclose(found.spread.loc["cp"], expected, rtol=0.04)
    assert repr(found).startswith("Training error")


def test_stability_tells_planted_terms_from_noise():
    found = rw.stability(table(0, 100, 6), "y", selector="bic")
    assert (found.inclusion[["x0", "x2", "x4"]] == 1).all()
    assert found.inclusion[["x1", "x3", "x5"]].max() < 0.5
    assert found.table["terms"][0] == ("x0", "x2", "x4")
    assert found.table["count"].sum() == 200
    for term, share in found.inclusion.items():
        holds = [term in terms for terms in found.table["terms"]]
        assert found.table["share"][holds].sum() == pytest.approx(share)
    assert (found.by_penalty.loc[0] == 1).all() and (found.by_penalty["x0"] == 1).all()
    # A useless term passes AIC's penalty when a chi-squared variable exceeds 2.
    assert np.interp(2, found.noise.index, found.noise) == pytest.approx(0.16, abs=0.1)


def test_stability_with_more_predictors_than_rows():
    found = rw.stability(table(0, 15, 20), "y", selector="forward", n_resamples=10)
    assert "from forward selection" in said(found)
    assert found.by_penalty.sum(axis=1).max() <= 6


def test_the_noise_check_has_the_null_distribution():
    data = table(0, 30, 6)
    found = rw.noise_check(data, "y", selector="full", n_resamples=3000)
    assert found.shuffled.mean() == pytest.approx(6 / 29, rel=0.03)
    assert found.p_value < 0.01
    stacked, single = (rw.noise_check(data, "y", selector=s, n_resamples=20) for s in ("r2", "vif"))
    assert (single.shuffled <= stacked.shuffled + 1e-12).all() and single.shuffled.max() > 0
    noise = data.assign(y=np.random.default_rng(5).normal(size=30))
    assert "no more than luck" in repr(rw.noise_check(noise, "y", selector="aic"))


@pytest.mark.parametrize("call", [rw.compare_selectors, rw.stability, rw.noise_check])
def test_cancel_keeps_the_finished_resamples(call, monkeypatch):
    monkeypatch.setattr(watch, "REPORT_EVERY", 0)
    cancel, seen = threading.Event(), []

    def listen(update):
        if update.so_far:
            seen.append(update.so_far().n_resamples)
        if len(seen) == 3:
            cancel.set()

    own = {"selectors": ["both"]} if call is rw.compare_selectors else {"selector": "both"}
    found = call(table(0), "y", n_resamples=50, progress=listen, cancel=cancel, **own)
    assert seen == [1, 2, 3]
    assert "Only 3 of 50 resamples" in repr(found)
    with pytest.raises(rw.InputError, match="was cancelled"):
        call(table(0), "y", cancel=cancel, **own)


def test_slow_work_shows_a_bar(monkeypatch, capsys):
    monkeypatch.setattr(watch, "REPORT_EVERY", 0)
    monkeypatch.setattr(running, "QUIET_FOR", 0)
    rw.noise_check(table(0), "y", n_resamples=5)
    assert "5 of 5 resamples" in capsys.readouterr().err


def numbers(**options):
    data, formula = table(0, 30, 3).assign(f=list("abc") * 10), "y ~ x0 * x1 + x2 + f"
    compared = rw.compare_selectors(
        data, formula, selectors=["cp", "both", "pcr"], n_resamples=10, seed=4, **options
    )
    stable = rw.stability(data, formula, n_resamples=12, seed=4, **options)
    noise = rw.noise_check(data, formula, n_resamples=1500, seed=4, **options)
    errors = compared.table[["terms", "rmse"]]
    return [compared.refits.coef, errors, stable.table, stable.by_penalty, noise.shuffled]


def assert_same_numbers(found):
    for ours, alone in zip(found, numbers(n_jobs=1), strict=True):
        np.testing.assert_array_equal(ours, alone)


def test_two_jobs_give_the_same_numbers():
    assert_same_numbers(numbers(n_jobs=2))


def test_dask_gives_the_same_numbers():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    # Even with no dashboard the scheduler answers health checks, by default on a fixed port.
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        found = numbers()
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 3
    assert_same_numbers(found)


@pytest.mark.parametrize(
    "options",
    [{"n_resamples": 0}, {"n_resamples": 10**9}, {"seed": -1}, {"n_jobs": 0}, {"selector": "x"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(rw.InputError, match=next(iter(options))):
        rw.stability(table(0), "y", **options)
