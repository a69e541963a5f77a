"""What must hold for every analysis, whatever the table."""

import contextlib
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regsel_widgets as rw
from regsel_widgets.core.estimators import ESTIMATORS
from regsel_widgets.core.procedure import all_selectors
from regsel_widgets.pages.page import axis_label
from tests.analyses.problems import table

ANALYSES = {
    "best_subsets": rw.best_subsets,
    "stepwise": rw.stepwise,
    "prune_vif": rw.prune_vif,
    "advise": rw.advise,
    "collinearity": lambda data, y: rw.collinearity(data),
    "compare_selectors": partial(rw.compare_selectors, selectors=["cp", "both"], n_resamples=5),
    "apparent_mape": partial(rw.apparent_mape, selectors=["cp", "both"]),
    "stability": partial(rw.stability, n_resamples=5),
    "noise_check": partial(rw.noise_check, n_resamples=5),
    **{f"select {name}": partial(rw.select, selector=name) for name in all_selectors()},
    **{f"fit {name}": partial(rw.fit, estimator=name) for name in ESTIMATORS},
}


def arrow(values):
    return pd.arrays.ArrowExtensionArray(pa.array(values))


def gapped(x):
    return np.where(x == x.max(), np.nan, x)


def labels(x):
    return np.where(x > 0, "sand", "<b>shale")


COLUMNS = [
    lambda x: x,
    lambda x: x + 6e6,
    lambda x: x.astype("float32"),
    lambda x: x.round().astype("int8"),
    lambda x: x > 0,
    lambda x: 0 * x,
    lambda x: 1.0 * (x == x.max()),
    lambda x: pd.array(gapped(x), "Float64"),
    lambda x: pd.array(gapped(x.round()), "Int64"),
    lambda x: pd.array([None, *(x[1:] > 0)], "boolean"),
    lambda x: pd.arrays.SparseArray(gapped(x)),
    lambda x: arrow(gapped(x)),
    lambda x: arrow(pa.array(labels(x)).dictionary_encode()),
    lambda x: pd.cut(x, 3),
    lambda x: pd.Categorical(labels(x), ["unseen", "sand", "<b>shale"]),
    lambda x: labels(x).astype(bytes).astype(object),
    lambda x: pd.to_datetime(x, unit="D"),
]
TURNS = 10
NAMES = [["y", "Intercept", "<b>x</b>", "terms"], [0, 1, 2, 3], [("a", n) for n in range(4)]]
INDEXES = [
    pd.RangeIndex,
    lambda n: [7] * n,
    lambda n: pd.date_range("2020", periods=n),
    lambda n: pd.MultiIndex.from_arrays([["A"] * n, range(n, 0, -1)]),
]


@pytest.mark.parametrize("analysis", ANALYSES)
def test_any_table_gives_a_result_or_an_input_error_and_is_not_changed(analysis):
    rng, results = np.random.default_rng(list(analysis.encode())), 0
    for turn in range(TURNS):
        n, names = [30, 4, 30, 9, 30][turn % 5], NAMES[turn % 3]
        x = rng.normal(size=(3, n))
        columns = [COLUMNS[rng.integers(len(COLUMNS))](values) for values in x]
        y = 20 + x[0] + rng.normal(size=n)
        data = pd.DataFrame(dict(zip(names, [y, *columns], strict=True)))
        data.index = INDEXES[rng.integers(len(INDEXES))](n)
        before = data.to_csv(), list(data.dtypes)
        with contextlib.suppress(rw.InputError):
            result = ANALYSES[analysis](data, names[0])
            results += 1
            assert not re.search(r"\bnan\b", repr(result), re.IGNORECASE)
            assert "<b>" not in result._repr_html_()
            model = getattr(result, "best", result)
            if hasattr(model, "coef"):
                predicted = model.predict(data.iloc[model.frame.rows])
                np.testing.assert_allclose(predicted, model.fitted, rtol=1e-6, equal_nan=False)
        assert (data.to_csv(), list(data.dtypes)) == before and not data.attrs
    assert results >= TURNS // 2


LEAST_SQUARES = ["cp", "adj_r2", "aicc", "bic", "press", "forward", "backward", "both", "vif"]


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_order_units_and_origin_change_no_least_squares_selection(seed):
    rng, data = np.random.default_rng(seed), table(seed, correlation=0.9)
    changed = (data + 6e6) * 10.0 ** rng.integers(-8, 9, 7) * rng.choice([-1, 1], 7)
    facies = rng.integers(3, size=40)
    data["facies"], changed["facies"] = pd.Categorical(facies), np.array(list("cab"))[facies]
    changed = changed.iloc[rng.permutation(40), rng.permutation(8)]
    for selector in LEAST_SQUARES:
        found, expected = (rw.select(t, "y", selector=selector) for t in (changed, data))
        assert set(found.terms) == set(expected.terms)
        assert found.r2 == pytest.approx(expected.r2)
    found, expected = (rw.collinearity(t, response="y").vif.to_dict() for t in (changed, data))
    assert found == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("selector", [*LEAST_SQUARES, "rp", "rgp", "sp_huber", "pcr", "lasso"])
def test_a_permeability_in_square_metres_is_like_any_response(selector):
    data = table(0)
    tiny = rw.select(data.assign(y=1e-15 * data["y"]), "y", selector=selector)
    pd.testing.assert_series_equal(1e15 * tiny.coef, rw.select(data, "y", selector=selector).coef)


def test_rounding_does_not_decide_between_selectors_that_agree():
    data, selectors = table(0, k=1, noise=0.1), LEAST_SQUARES
    for unit in (1, 1e15, 1e-15):
        found = rw.compare_selectors(unit * data, "y", selectors=selectors, n_resamples=5)
        assert found.recommended == selectors[0]


@pytest.mark.parametrize("analysis", ANALYSES)
def test_an_exact_dependency_is_always_named(analysis):
    data = table(0, k=2).assign(again=lambda d: d["x0"], y=lambda d: d["y"] + 20)
    assert "x0 and again are exactly dependent" in repr(ANALYSES[analysis](data, "y"))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_says_when_there_is_no_noise(estimator):
    model = rw.fit(table(0, noise=0), "y", estimator=estimator)
    assert "y is an exact function of these predictors." in model.notes


@pytest.mark.parametrize("stored", [arrow, lambda x: x.astype(">f8")])
def test_a_nan_is_a_missing_value_however_it_is_stored(stored):
    data = table(0).assign(x0=lambda d: gapped(d["x0"]))
    found = rw.fit(data.assign(x0=stored(data["x0"].to_numpy())), "y")
    pd.testing.assert_series_equal(found.coef, rw.fit(data.dropna(), "y").coef)


@pytest.mark.parametrize("key", ["units", "options", "groups", "response", "source"])
@pytest.mark.parametrize("value", ["SI", ["SI"]])
def test_another_librarys_attrs_are_ignored(key, value):
    data = table(0, k=2)
    data.attrs[key] = value
    model = rw.fit(data, "y")
    assert axis_label(model.frame) == "y"
    assert rw.code(model) == rw.code(rw.fit(table(0, k=2), "y"))
    assert len(rw.collinearity(data).vif) == 3


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float[pyarrow]"])
def test_single_precision_is_dependent_to_its_own_rounding(dtype):
    shares = np.random.default_rng(0).dirichlet([2, 2, 2], 40).T
    data = table(0, k=1).assign(**dict(zip(["sand", "shale", "lime"], shares, strict=True)))
    found, expected = rw.best_subsets(data.astype(dtype), "y"), rw.best_subsets(data, "y")
    assert "sand, shale and lime are exactly dependent." in found.notes
    np.testing.assert_allclose(found.table["cp"], expected.table["cp"], rtol=1e-4)
    with pytest.raises(rw.InputError, match="exact linear function of sand and shale"):
        rw.best_subsets(data.astype(dtype), "lime")


def test_single_precision_far_from_zero_is_not_taken_for_dependent():
    data = (table(0, correlation=0.99) * 5 + 6e6).astype("float32")
    found, expected = rw.fit(data, "y"), rw.fit(data.astype(float), "y")
    pd.testing.assert_series_equal(found.coef, expected.coef)


def test_the_lasso_finds_a_small_slope_beside_a_huge_one():
    data = table(0, n=200, noise=0.1).assign(y=lambda d: d["y"] + 1e7 * d["x0"])
    coef = rw.fit(data, "y", estimator="lasso").coef
    np.testing.assert_allclose(coef[["x2", "x4"]], 1, atol=0.05)


def test_the_estimator_names_a_column_with_gaps_and_takes_arrow_labels():
    data = table(0, k=2).assign(f=lambda d: labels(d["x1"])).convert_dtypes(dtype_backend="pyarrow")
    x, y = data.drop(columns="y"), data["y"]
    fitted = rw.SubsetRegressor("full").fit(x, y)
    np.testing.assert_allclose(fitted.predict(x), rw.fit(data, "y").fitted)
    x.loc[3, "x0"] = None
    assert np.flatnonzero(np.isnan(fitted.predict(x))).tolist() == [3]
    with pytest.raises(rw.InputError, match=r"missing values .* 'x0'"):
        fitted.fit(x, y)


CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
import numpy as np, pandas as pd, regsel_widgets as rw

rng = np.random.default_rng(0)
data = pd.DataFrame({name: pd.Categorical(rng.integers(200, size=400_000)) for name in "abcde"})
data["y"], data["z"] = rng.normal(size=(2, len(data)))
for response in ["y ~ a * b", "y ~ C(z)", "y"]:
    try:
        rw.fit(data, response)
    except rw.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_under_a_cap_on_memory_the_refusals_are_clear(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    said = subprocess.check_output([sys.executable, "-c", CAPPED], text=True).splitlines()
    assert "39,999 columns" in said[0] and "399,999 columns" in said[1]
    assert "does not fit in memory" in said[2]
