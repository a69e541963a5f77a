"""Tables as people bring them, each with its right result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regsel_widgets as rw
from tests.analyses.problems import table

ODD_NAMES = ["Por (%)", "a+b", "φ", "2020", 3, "Intercept", "<b>x</b>", "=1+1", "a ~ b"]


def said(result):
    return " ".join(result.notes)


def test_a_factor_enters_whole():
    data = table(0, k=1).assign(facies=np.resize(["sand", "shale", "lime"], 40))
    found = rw.best_subsets(data, "y").table
    assert found["p"].tolist() == [1, 2, 3, 4]
    assert found["cp"].iloc[-1] == pytest.approx(4)


def test_forced_names_are_matched_whole():
    data = table(0, k=4).set_axis(["x1", "x10", "x11", "x2", "y"], axis=1)
    terms = rw.best_subsets(data, "y", include=["x1", "x2"], n_best=None).table["terms"]
    assert len(terms) == 4
    assert all({"x1", "x2"} <= set(subset) for subset in terms)


@pytest.mark.parametrize("response", ODD_NAMES)
def test_any_name_works_and_stays_text(response):
    plain = table(0, k=8)
    names = [*(name for name in ODD_NAMES if name != response), response]
    found = rw.best_subsets(plain.set_axis(names, axis=1), response, include=names[:8])
    assert found.best.terms == tuple(names[:8])
    assert found.best.coef.index.is_unique
    expected = rw.fit(plain, "y")
    assert found.best.coef["Intercept"] == pytest.approx(expected.coef["Intercept"])
    np.testing.assert_allclose(found.best.predict(plain.set_axis(names, axis=1)), expected.fitted)
    assert "<b>" not in found._repr_html_() + found.best._repr_html_()


@given(st.integers(0, 999), st.sampled_from([0, 6e6]))
def test_order_units_and_origin_change_nothing(seed, shift):
    rng, data = np.random.default_rng(seed), table(seed, k=11)
    changed = (data + shift) * 10.0 ** rng.integers(-8, 9, 12)
    changed = changed.iloc[rng.permutation(40), rng.permutation(12)]
    before = changed.copy()
    found, expected = (rw.best_subsets(frame, "y").table for frame in (changed, data))
    assert found["terms"].map(set).tolist() == expected["terms"].map(set).tolist()
    np.testing.assert_allclose(found["cp"], expected["cp"], rtol=1e-6, atol=1e-6)
    pd.testing.assert_frame_equal(changed, before)


@pytest.mark.parametrize("shift", [0, 6e6])
def test_exact_dependencies_are_named_and_searched_around(shift):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.dirichlet([2, 2, 2], 30), columns=["sand", "shale", "lime"])
    data["gr"] = rng.normal(size=30)
    y = 5 * data["sand"] + data["gr"] + 0.1 * rng.normal(size=30)
    data = (data.assign(again=data["gr"]) + shift).assign(y=y)
    found = rw.best_subsets(data, "y", n_best=None)
    assert "sand, shale and lime are exactly dependent" in said(found)
    assert "gr and again are exactly dependent" in said(found)
    assert len(found.table) == 7 * 3
    assert found.best.terms == ("sand", "gr")
    full = rw.fit(data, "y")
    assert full.coef.index.tolist() == ["Intercept", *data.columns[:-1]]
    assert "lime and again" in said(full)
    np.testing.assert_allclose(
        full.fitted, rw.fit(data, "y", ["shale", "lime", "gr"]).fitted, atol=1e-6
    )


def test_columns_that_are_no_predictors_are_left_out_with_a_note():
    n = np.arange(40)
    junk = {
        "same": 1.0,
        "blank": np.nan,
        "when": pd.date_range("2020", periods=40),
        "day": np.resize(["01/02/2020", "02/02/2020"], 40),
        "remark": [f"core {i}" for i in n],
        "ID": 1000 + 7 * n,
        "Sample": n + 1,
        "Unnamed: 0": n,
    }
    data = table(0, k=2).assign(Year=1980 + n, Depth=n**2, **junk)
    model = rw.fit(data, "y")
    assert model.terms == ("x0", "x1", "Year", "Depth")
    assert all(name in said(model) for name in junk)
    assert rw.fit(data, "y", ["ID"]).terms == ("ID",)


def test_every_subset_uses_the_same_complete_rows():
    data = table(0, k=3)
    data.loc[:14, "x1"] = data.loc[30, "x2"] = np.nan
    found = rw.best_subsets(data, "y", ["x0", "x1", "x2"])
    assert found.n_rows == found.model(["x0"]).n_rows == 24
    assert "x1 alone costs 15 of the 40 rows" in said(found)
    pd.testing.assert_frame_equal(found.table, rw.best_subsets(data.dropna(), "y").table)


def test_filters_dropped_rows_factors_and_zero_weights():
    data = table(0, k=2).assign(zone=np.resize([1, 2, 3], 40), w=np.r_[1, 1, 1, 1, 0, np.ones(35)])
    where = {"x0": (-1, 1.5), "zone": [1, 2]}
    model = rw.fit(data, "y", where=where, drop_rows=[0, 3], factors="zone", weights="w")
    kept = data.drop([0, 3, 4]).query("-1 <= x0 <= 1.5 and zone < 3").drop(columns="w")
    expected = rw.fit(kept.astype({"zone": "category"}), "y")
    pd.testing.assert_series_equal(model.coef, expected.coef)
    assert model.residuals.index.equals(kept.index)


def test_a_samples_grouping_is_no_predictor():
    assert rw.fit(rw.load_sample("rock"), "perm").terms == ("area", "peri", "shape")


def test_more_predictors_than_rows():
    data = table(0, n=6, k=9)
    with pytest.raises(rw.InputError, match=r"Cp is undefined.*sigma2.*max_size.*forward"):
        rw.best_subsets(data, "y")
    assert rw.best_subsets(data, "y", sigma2=1).table["p"].max() == 5
    limited = rw.best_subsets(data, "y", max_size=2)
    assert limited.table.notna().all(axis=None)
    assert "Give sigma2" in said(limited)


def test_an_exact_function_is_said_plainly():
    data = table(0, k=4).assign(y=lambda d: 6e6 + 2 * d["x0"] - d["x3"])
    with pytest.raises(rw.InputError, match="y is an exact linear function of x0 and x3"):
        rw.best_subsets(data, "y")
    model = rw.fit(data, "y")
    assert "exact function" in said(model)
    assert model.summary().table.notna().all(axis=None)
    np.testing.assert_allclose(model.coef, [6e6, 2, 0, 0, -1], atol=1e-8)


def test_a_response_orthogonal_to_everything_gives_the_intercept_alone():
    data = table(0, k=3)
    data["y"] = rw.fit(data, "y").residuals + 7
    model = rw.select(data, "y")
    assert model.terms == ()
    np.testing.assert_allclose(model.predict(data[:2]), 7)


def test_the_search_sees_past_a_decoy():
    a, b, e, f = np.random.default_rng(0).normal(size=(4, 200))
    data = pd.DataFrame({"A": a, "B": b, "C": a + b + 0.5 * e, "y": a + b + 0.1 * f})
    assert rw.best_subsets(data, "y", n_best=1).table["terms"][1:3].tolist() == [("C",), ("A", "B")]


def test_a_well_log_runs_as_it_is(shared):
    found = rw.best_subsets(rw.read_table(shared / "data/wells/15_9-19.csv"), "PHIE")
    assert found.exact and found.n_rows == 3806
    assert all(
        text in said(found) for text in ["COAL: constant", "DT and DT_LOG", "DTS and DTS_LOG"]
    )
    assert found.table["terms"][1] == ("PHIEC",)


def spoil(column, row, value):
    data = table(0, k=3).abs().astype({column: type(value) if value != "" else float})
    return data.assign(**{column: data[column].mask(data.index == row, value)})


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        (spoil("x1", 5, np.inf), {}, r"'x1' is infinite.*row 5"),
        (spoil("y", 7, 0.0), {"transforms": {"y": "log"}}, r"log of 'y'.*row 7"),
        (spoil("x0", 7, 0.0), {"response": "y ~ log(x0)"}, r"log\(x0\).*row 7"),
        (spoil("x2", 9, "<0.01"), {}, r"'x2'.*'<0.01' in row 9.*na_values"),
        (spoil("x0", 2, -1.0), {"weights": "x0"}, r"weight 'x0' is negative.*row 2"),
        (table(0).assign(x0=np.resize(["2,650", "2,710"], 40)), {}, r"'x0'.*'2,650'"),
        (table(0).assign(y=3), {}, "'y' is constant"),
        (table(0).assign(x3=np.nan), {"predictors": ["x3"]}, "at least 3 rows.*40 in x3"),
        (table(0), {"response": "Y"}, "no column 'Y'. Did you mean 'y'"),
        (table(0), {"response": "y ~ x0 + z"}, "no column 'z'"),
        (table(0), {"response": "y ~ x0 +"}, "formula"),
        (table(0), {"response": "y ~ x0 - 1"}, "intercept"),
        (table(0), {"predictors": ["x0", "y"]}, "'y' is the response"),
        (table(0), {"include": "x9"}, "no predictor 'x9'"),
        (
            table(0),
            {"include": ["x0", "x1"], "max_size": 1},
            "at most 1 term, but the forced ones number 2. Raise max_size",
        ),
        (table(0), {"criterion": "cv"}, "criterion cannot be 'cv'"),
        (table(0), {"criterion": "bic", "rule": "near_p"}, "not on the scale of p"),
        (table(0), {"n_best": 0}, "n_best must be a whole number"),
        (table(0), {"sigma2": -1}, "sigma2 must be a number above 0"),
        (table(0), {"drop_rows": [40]}, "positions run from 0 to 39"),
        (table(0), {"transforms": {"x0": "exp"}}, "no transform 'exp'"),
        (table(0), {"weights": np.ones(40)}, "name of a column"),
        (table(0), {"where": {"x0": (9, 10)}}, "at least 3 rows.*filter on x0"),
        (table(0, k=25), {"n_best": None}, "33,554,432 subsets.*limit"),
        (table(0, k=1001), {}, "1,001 columns.*limit is 1,000"),
        (table(0, k=2).set_axis(["a", "a", "y"], axis=1), {}, "More than one column is named 'a'"),
        (table(0)[["y"]], {}, "No column is a usable predictor"),
        (np.ones((5, 2)), {}, "must be a pandas DataFrame"),
    ],
)
def test_bad_input_is_named(data, arguments, message):
    with pytest.raises(rw.InputError, match=message):
        rw.best_subsets(data, **{"response": "y"} | arguments)


CELLS = [
    st.floats(),
    st.floats(-5, 5),
    st.integers(-3, 3),
    st.booleans(),
    st.sampled_from(["a", "b", "", "1", "2.5", None]),
    st.dates(),
]


@given(st.data(), st.integers(0, 12), st.sampled_from(["cp", "bic", "press"]))
def test_any_table_gives_a_result_or_an_input_error(draw, n, criterion):
    kinds = [CELLS[1], *draw.draw(st.lists(st.sampled_from(CELLS), max_size=4))]
    data = pd.DataFrame(
        {i: draw.draw(st.lists(k, min_size=n, max_size=n)) for i, k in enumerate(kinds)}
    )
    try:
        found = rw.best_subsets(data, 0, criterion=criterion)
    except rw.InputError:
        return
    assert found.table.notna().all(axis=None)
    assert np.isfinite(found.best.coef).all()
    assert np.isfinite(found.best.predict(data.iloc[found.frame.rows])).all()
