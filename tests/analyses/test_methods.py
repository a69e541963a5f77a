import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import regsel_widgets as rw
from regsel_widgets.analyses.six_methods import comparison as rules
from regsel_widgets.analyses.six_methods import methods
from regsel_widgets.core import watch

QUICK = {"tune": False, "epochs": 200, "n_folds": 3, "progress": False}


def compare(*arguments, **options):
    return rw.compare_methods(*arguments, **QUICK | options)


def synthetic(n=60, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(-1, 1, (n, 3)), columns=list("abc"))
    return table.assign(y=10 + 3 * table.a + table.b + 0.2 * rng.normal(size=n))


def labelled(n=60):
    table = synthetic(n)
    return table.assign(y=np.select([table.y > 11, table.y > 9], ["sand", "silt"], "shale"))


def test_shis_fracture_case(shared):
    table = pd.read_csv(shared / "data/wells/fracture_data.csv")
    arguments = table, "IL", table.columns[3:10]
    options = {"task": "classification", "holdout": table.Sample > 29, "progress": False}
    found = rw.compare_methods(*arguments, **options)
    published = {
        "MRA": [16.20, 22.79, 16.99, "moderate"],
        "BAYSD": [0, 0, 0, "high"],
        "NBAY": [12.07, 0, 10.61, "moderate"],
        "C-SVM": [0, 0, 0, "high"],
    }
    assert found.table.iloc[:4, :4].round(2).T.to_dict("list") == published
    order = ("R_LLD", "RHO", "R_XO", "R_DS", "PHIN", "R_LLS", "DT")
    assert found.order == {"MRA": order, "BAYSD": order}
    assert (found.nonlinearity, found.recommended) == ("moderate", "BAYSD")
    assert (found.table.cv_accuracy < 0.95).all()
    assert "On the rows that it learnt from it scores 100.0%" in found.verdict[1]
    one_out = rw.compare_methods(*arguments, **options, methods="BAYSD", n_folds=29)
    assert one_out.table.cv_accuracy["BAYSD"] == pytest.approx(25 / 29)


def test_the_figures_of_a_regression_by_hand():
    table = synthetic().assign(well=np.arange(60) // 12, w=np.linspace(1, 3, 60))
    found = compare(table, "y", groups="well", weights="w", holdout=table.well == 4, n_folds=4)
    learn, x = table[:48], table[list("abc")]
    r = 100 * abs(LinearRegression().fit(x[:48], learn.y, learn.w).predict(x) / table.y - 1)
    held = cross_val_predict(
        LinearRegression(),
        x[:48],
        learn.y,
        groups=learn.well,
        cv=LeaveOneGroupOut(),
        params={"sample_weight": learn.w},
    )
    expected = {
        "r_learning": r[:48].mean(),
        "r_prediction": r[48:].mean(),
        "r_total": r.mean(),
        "cv_r": 100 * abs(held / learn.y - 1).mean(),
        "cv_rmse": np.average((held - learn.y) ** 2, weights=learn.w) ** 0.5,
    }
    assert found.table.loc["MRA", list(expected)].to_dict() == pytest.approx(expected)
    np.testing.assert_allclose(found.residuals.MRA, r)
    np.testing.assert_allclose(found.held_out.MRA, held)
    assert list(found.table.index) == ["MRA", "R-SVM", "BPNN", "trivial"]
    assert (found.nonlinearity, found.recommended, found.nonlinear) == ("weak", "MRA", ())
    for name, model in pickle.loads(pickle.dumps(found)).models.items():
        np.testing.assert_allclose(model.predict(table), found.predictions[name])


def test_naive_bayes_has_no_priors_and_ignores_units():
    table = labelled().assign(a=lambda t: t.a * 1e-6, b=lambda t: t.b * 1e6)
    found = compare(table, "y", methods="NBAY")
    x, by_class = table[list("abc")], table.groupby("y")
    scores = {
        y: norm.logpdf(x, own.mean(), own.std(ddof=0)).sum(1) for y, own in by_class[list("abc")]
    }
    assert found.predictions.NBAY.tolist() == pd.DataFrame(scores).idxmax(axis=1).tolist()
    deviations = found.models["NBAY"].parameters.filter(like="sd")
    np.testing.assert_allclose(deviations, by_class.std(ddof=0).T)
    counts = pd.crosstab(table.y, found.held_out.NBAY)
    assert (found.confusion["NBAY"].to_numpy() == counts.to_numpy()).all()
    balanced = np.mean(np.diag(counts) / counts.sum(axis=1))
    assert found.table.cv_balanced_accuracy["NBAY"] == pytest.approx(balanced)
    assert found.table.cv_accuracy["trivial"] == pytest.approx(by_class.size().max() / 60)


@pytest.mark.parametrize("options", [{}, {"bounds": "auto"}], ids=["values", "classes"])
def test_prediction_rows_change_no_fitted_model(options):
    table = synthetic(30).assign(flag=0.0)
    changed = table.copy()
    changed.loc[26:] = [[50, -50, 7, 1000, 1], [np.nan, 0, 0, 5, 2], [1, 2, 3, np.nan, 3], [0] * 5]
    options = options | {"holdout": table.index >= 26, "tune": True, "n_folds": 2}
    first, second = compare(table, "y", **options), compare(changed, "y", **options)
    for name, model in first.models.items():
        assert repr(model) == repr(second.models[name])
        assert model.predict(table).equals(second.models[name].predict(table))
    assert first.held_out.equals(second.held_out)
    assert second.predictions.MRA.isna().tolist()[26:] == [False, True, False, False]


def test_tuning_is_repeated_in_each_split_on_whole_groups(monkeypatch):
    table, seen = synthetic(40).assign(well=np.arange(40) // 4), []

    def tune(x, y, weights, classes, folds, callback):
        wells = table.set_index("a").well[x[:, 0]].to_numpy()
        assert all(not {*wells[train]} & {*wells[test]} for train, test in folds)
        seen.append(len({*wells}))
        return methods.Tuning(1.0, 1.0)

    monkeypatch.setattr(methods, "tune", tune)
    compare(table, "y", groups="well", methods="R-SVM", tune=True, n_folds=5)
    assert seen == [10, 8, 8, 8, 8, 8]


def test_a_large_table_is_tuned_on_a_stated_subsample(monkeypatch):
    monkeypatch.setattr(methods, "MOST_TUNING_ROWS", 20)
    monkeypatch.setattr(methods, "MOST_SVM_ROWS", 50)
    found = compare(synthetic(), "y", methods="R-SVM", tune=True, n_folds=2)
    assert "tuned on 20 and fitted to 50 of the 60 learning rows" in found.notes[-1]
    assert found.models["R-SVM"].estimator["svm"].regressor_.shape_fit_ == (50, 3)


def test_only_held_out_error_shows_the_data_to_be_nonlinear():
    table = synthetic(120)
    curved = compare(table.assign(y=1000 + table.a**2), "y")
    assert curved.nonlinearity == "weak" and "R-SVM" in curved.nonlinear
    assert curved.recommended != "MRA" and "The data are nonlinear" in curved.verdict[1]
    straight = compare(table.assign(y=table.y - table.y.min() + 0.001), "y")
    assert (straight.nonlinearity, straight.recommended) == ("strong", "MRA")
    assert "overturns" in straight.verdict[1] and "not shown to be nonlinear" in straight.verdict[1]
    assert np.ptp(np.bincount(np.digitize(straight.observed, straight.suggested_bounds))) < 12


@pytest.mark.parametrize("options", [{}, {"bounds": "auto"}], ids=["values", "classes"])
def test_noise_is_rarely_recommended(options):
    tables = [
        synthetic(40, s).assign(y=np.random.default_rng(99 + s).normal(100, 1, 40))
        for s in range(10)
    ]
    results = [compare(table, "y", **options) for table in tables]
    assert sum(found.recommended is not None for found in results) <= 1
    assert any("No method is good enough" in found.verdict[1] for found in results)


def test_one_huge_response_does_not_hide_a_perfect_method():
    table = synthetic().assign(a=lambda t: t.a.mask(t.index == 0, 3))
    found = compare(table.assign(y=np.exp(3 * table.a)), "y", transforms={"y": "log"})
    assert found.recommended == "MRA"


def test_the_limits_of_the_grades():
    words = [rules.grade(r, rules.NONLINEARITY) for r in (10, 10.01, 30, 30.01)]
    assert words == ["weak", "moderate", "moderate", "strong"]


def test_zero_and_negative_responses():
    table = synthetic()
    table.loc[5, "y"] = 0
    found = compare(table, "y")
    assert "R(%) leaves out 1 row with a response of 0." in found.notes
    assert np.isnan(found.residuals.MRA[5]) and np.isfinite(found.table.r_total).all()
    found = compare(table.assign(y=table.y - 10), "y")
    assert found.nonlinearity is None and found.table.grade.isna().all()
    assert "withheld" in found.verdict[0] and found.recommended == "MRA"


def test_a_class_of_one_row_and_a_predictor_constant_within_a_class():
    table = labelled(30)
    table.loc[0, "y"] = "coal"
    table.loc[table.y == "sand", "c"] = 0.5
    found = compare(table, "y", tune=True, n_folds=2)
    assert found.task == "classification" and found.held_out.BAYSD[0] != "coal"
    assert "Classes with one learning row, so missed when held out: 'coal'." in found.notes
    assert found.notes[-1].startswith("Constant within a class: c.")
    assert found.models["BAYSD"].predict({"a": 1, "b": 1, "c": 0.5}).tolist() == ["sand"]


def test_a_split_that_sees_one_class_predicts_it():
    table = synthetic(8).assign(y=["rare"] + ["usual"] * 7)
    assert compare(table, "y", tune=True, n_folds=2).held_out.iloc[0, 1:].eq("usual").all()


def test_factors_formulas_and_a_transformed_response():
    table = synthetic().assign(f=["u", "v", "w"] * 19 + ["u", "v", "rare"])
    table["y"] = np.exp(3 * table.a * table.b + (table.f == "v"))
    found = compare(table, "y ~ a * b + f", transforms={"y": "log"})
    order = found.order["MRA"]
    assert sorted(order) == ["a", "a:b", "b", "f"] and order[-1] == "a:b"
    np.testing.assert_allclose(found.predictions.MRA, table.y)
    assert found.models["MRA"].description[0].startswith("log(y) =")


def test_copies_odd_names_and_more_predictors_than_rows():
    table = synthetic().rename(columns={"a": "<b>x</b>", "b": 3, "c": "Intercept"})
    found = compare(table.assign(copy=table[3]), "y", bounds=[10])
    assert found.order["BAYSD"] == ("<b>x</b>", 3, "Intercept")
    assert "3 and copy are exactly dependent." in found.notes
    assert "<b>x" not in found._repr_html_() + found.models["BAYSD"]._repr_html_()
    wide = pd.DataFrame(np.random.default_rng(1).random((6, 10)))
    assert len(compare(wide, 9, tune=True).order["MRA"]) == 4
    assert len(compare(wide, 9, bounds="auto").order["BAYSD"]) == 3


def test_units_and_origins_change_nothing():
    table = synthetic()
    plain = compare(table, "y")
    moved = compare(table.assign(a=table.a * 1e-18, b=table.b + 6e6, y=table.y * 1e-18), "y")
    np.testing.assert_allclose(moved.table.cv_r, plain.table.cv_r, rtol=1e-2)
    assert (moved.order, moved.recommended) == (plain.order, plain.recommended)


def test_the_spec_repeats_the_result():
    table = synthetic()
    found = compare(table, "y", bounds="auto", holdout=table.a > 0.8, seed=3, methods="NBAY")
    spec = found.spec
    again = rw.compare_methods(table, spec.table.response, **spec.options)
    assert repr(again) == repr(found) and again.held_out.equals(found.held_out)


def test_results_appear_as_they_finish_and_survive_a_cancel(monkeypatch):
    monkeypatch.setattr(watch, "REPORT_EVERY", 0)
    cancel, seen = threading.Event(), []

    def listen(update):
        seen.append(update.so_far and update.so_far().pending)
        if update.message.startswith("BPNN"):
            cancel.set()

    found = compare(synthetic(), "y", progress=listen, cancel=cancel)
    assert list(dict.fromkeys(seen)) == [None, ("R-SVM", "BPNN"), ("BPNN",)]
    assert list(found.models) == ["MRA", "R-SVM"]
    assert found.notes[-1] == "The comparison was cancelled before BPNN finished."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "NBAY"}, "no method for regression"),
        ({"methods": "kNN"}, "Choose from MRA"),
        ({"n_folds": 1}, "n_folds"),
        ({"epochs": 0}, "epochs"),
        ({"seed": -1}, "seed"),
        ({"alpha_enter": 0}, "alpha_enter"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(rw.InputError, match=message):
        compare(synthetic(), "y", **options)


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(rw.InputError, match=r"201 columns.*take 200"):
        compare(pd.DataFrame(np.random.default_rng(0).random((10, 202))), 0)


@pytest.mark.parametrize(
    ("options", "pair"), [({}, ("MRA", "BPNN")), ({"bounds": [10]}, ("BAYSD", "C-SVM"))]
)
def test_dimension_reduction_keeps_the_planted_predictors(options, pair):
    table = synthetic(200).assign(y=lambda t: t.y + t.b)
    table[["d", "e"]] = np.random.default_rng(1).random((200, 2))
    curve = rw.reduce_dimension(table, "y", **QUICK | options)
    assert (curve.order_by, curve.checker) == pair and curve.terms == ("a", "b")
    errors = curve.table.iloc[:, 0]
    assert list(errors.index) == [0, 1, 2, 3, 4, 5] and errors[0] > errors[1] > errors[2]
    assert "Keep 2 predictors" in repr(curve)


def test_the_order_is_found_inside_each_split():
    """Ordered on all the rows, the best of 150 columns of noise would seem to predict."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((30, 150))).assign(y=["u", "v"] * 15)
    curve = rw.reduce_dimension(table, "y", order_by="MRA", **QUICK)
    assert len(curve.table) == 13 and curve.table.cv_error.min() > 0.3
