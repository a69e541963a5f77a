import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regsel_widgets as rw
from tests.analyses.problems import block, table


def gvif(data, weights=None):
    """Fox and Monette's ratio of determinants."""
    blocks = [block(data[name]) for name in data]
    owner = np.repeat(range(len(blocks)), [part.shape[1] for part in blocks])
    cov = np.cov(np.hstack(blocks).T, aweights=weights)

    def det(which):
        return np.linalg.det(cov[np.ix_(which, which)])

    return [det(owner == at) * det(owner != at) / det(owner >= 0) for at in range(len(blocks))]


def fractions(n=40):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.dirichlet([2, 2, 2], n), columns=["sand", "shale", "lime"])
    return data.assign(gr=rng.normal(size=n) + 4 * data["shale"], dt=rng.normal(size=n))


def test_cement_gives_the_published_values():
    found = rw.collinearity(rw.load_sample("cement"))
    np.testing.assert_allclose(
        found.condition_indices, [1, 2.727, 3.778, 10.462, 249.578], atol=5e-4
    )
    np.testing.assert_allclose(found.vif, [38.496, 254.423, 46.868, 282.513], atol=5e-4)
    assert found.verdict[0] == "x1, x2, x3 and x4 are nearly dependent (condition index 250)."
    assert found.notes == ("Left out y: the response.",)


@pytest.mark.parametrize("name", ["AirPollution", "Credit", "UScrime", "cement", "longley"])
def test_vif_matches_r(name, r_results):
    data, folder = r_results(name)
    expected = pd.read_csv(folder / f"vif_{name}.csv", index_col=0)
    found = rw.collinearity(data, list(expected.index)).table.loc[expected.index]
    np.testing.assert_allclose(found["vif"], expected.drop(columns="df").iloc[:, 0], rtol=1e-7)
    assert found["df"].tolist() == expected["df"].tolist()


@given(st.integers(0, 10**6))
def test_weighted_diagnostics_with_a_factor_match_their_definitions(seed):
    data, rng = table(seed, k=4, correlation=0.9) + 3, np.random.default_rng(seed)
    data.insert(1, "facies", pd.qcut(data["x0"] + rng.normal(size=40), 3, list("abc")).astype(str))
    weights = rng.uniform(0.5, 2, 40)
    found = rw.collinearity(data.assign(w=weights), weights="w")
    np.testing.assert_allclose(found.vif, gvif(data, weights), rtol=1e-8)
    x = np.hstack([np.ones((40, 1)), *(block(data[name]) for name in data)])
    cov = np.cov(x[:, 1:].T, aweights=weights)
    spread = np.sqrt(np.diag(cov))
    np.testing.assert_allclose(found.correlation, cov / np.outer(spread, spread), atol=1e-12)
    x *= np.sqrt(weights)[:, None]
    x /= np.linalg.norm(x, axis=0)
    values, vectors = np.linalg.eigh(x.T @ x)
    np.testing.assert_allclose(found.condition_indices, np.sqrt(values[-1] / values[::-1]))
    shares = (vectors**2 / values).T[::-1] / np.diag(np.linalg.inv(x.T @ x))
    np.testing.assert_allclose(found.proportions, shares, atol=1e-8)


def test_exact_dependencies_are_named_and_spare_the_other_vifs():
    data = fractions().assign(copy=lambda d: d["dt"], flat=2.0)
    found = rw.collinearity(data, list(data))
    assert found.dependencies == (("sand", "shale", "lime"), ("dt", "copy"), ("flat",))
    assert np.isinf(found.vif.drop("gr")).all()
    assert found.vif["gr"] == pytest.approx(gvif(data[["gr", "sand", "shale", "dt"]])[0])
    assert np.isinf(found.condition_indices).sum() == 3
    np.testing.assert_allclose(found.proportions.sum(), 1)
    assert "sand, shale and lime are exactly dependent." in repr(found)


def test_a_factor_that_determines_other_columns():
    found = rw.collinearity(rw.load_sample("petrol"))
    assert found.vif.map(np.isinf).tolist() == [True, True, True, True, False]


def test_units_order_and_origin_leave_the_vifs():
    data = table(0, correlation=0.6).drop(columns="y")
    found, far = rw.collinearity(data), rw.collinearity(data[data.columns[::-1]] * 7 + 6e6)
    np.testing.assert_allclose(far.vif[::-1], found.vif, rtol=1e-7)
    assert found.dependencies == found.inflated == far.inflated == ()
    assert "far from zero" in far.verdict[0]


def test_odd_names_a_formula_and_too_few_rows():
    names = ["Intercept", 3, "row", "<b>x</b>"]
    found = rw.collinearity(table(0, k=3).set_axis(names, axis=1))
    assert list(found.vif.index) == list(found.correlation) == names
    assert found.proportions.columns.is_unique
    assert "<b>" not in found._repr_html_()
    assert list(rw.collinearity(table(0), "y ~ x0 * x1").vif.index) == ["x0", "x1", "x0:x1"]
    wide = rw.collinearity(table(0, n=6, k=9), response="y")
    assert wide.dependencies == ()
    assert "6 rows for 10 parameters" in wide.verdict[0]
    with pytest.raises(rw.InputError, match="nope"):
        rw.collinearity(table(0), ["nope"])


@given(st.integers(0, 10**6))
def test_pruning_drops_the_largest_vif_then_runs_cp_on_the_rest(seed):
    data = table(seed, n=24, k=7, correlation=0.95)
    found, rest = rw.prune_vif(data, "y"), data.drop(columns="y")
    for step in found.table.itertuples():
        vif = pd.Series(gvif(rest), rest.columns)
        assert step.vif == pytest.approx(vif[step.term]) == vif.max()
        assert step.vif > 10
        rest = rest.drop(columns=step.term)
    assert max(gvif(rest)) <= 10
    assert found.survivors == tuple(rest)
    expected = rw.best_subsets(data, "y", list(rest))
    pd.testing.assert_series_equal(found.best.coef, expected.best.coef)
    assert found.subsets.table["cp"].iloc[-1] == pytest.approx(rest.shape[1] + 1)


def test_pruning_spares_an_innocent_factor_of_many_levels():
    rng = np.random.default_rng(0)
    data = table(0, n=120, k=12, correlation=0).assign(well=rng.permutation(120) % 30)
    assert rw.collinearity(data, response="y", factors="well").vif["well"] > 10
    found = rw.prune_vif(data, "y", factors="well")
    assert found.table.empty
    assert "drops nothing" in repr(found)


@pytest.mark.parametrize("order", [["x0", "x1"], ["x1", "x0"]])
def test_of_two_equal_vifs_the_weaker_predictor_goes(order):
    data = table(0, n=500, k=2, correlation=0.98, noise=0.1)
    assert rw.prune_vif(data[[*order, "y"]], "y").survivors == ("x0",)


def test_pruning_keeps_hierarchy_and_copes_with_few_rows():
    data = table(0) + 20
    assert rw.prune_vif(data, "y ~ x0 * x2").table["term"].tolist() == ["x0:x2"]
    assert len(rw.prune_vif(table(0, n=6, k=9), "y").survivors) <= 4
    with pytest.raises(rw.InputError, match="threshold"):
        rw.prune_vif(data, "y", threshold=0.5)
