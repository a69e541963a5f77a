"""A formula means what its writer meant, or is refused with the right spelling."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regsel_widgets as rw
from tests.analyses.problems import table


def mixture(seed, n=60, others=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.dirichlet([2, 2, 2], n), columns=["sand", "shale", "lime"])
    data = data.assign(**{f"z{j}": rng.standard_normal(n) for j in range(others)})
    truth = 20 * data.shale * (data.sand - data.lime)
    return data.assign(y=truth + 0.12 * rng.standard_normal(n))


def every_subset(data, terms, forced=()):
    """By SVD: the hierarchical subsets in which each term adds something, or is needed."""
    columns = {term: data[term.split(":")].prod(axis=1) for term in terms}

    def fit(subset):
        x = np.column_stack([np.ones(len(data)), *(columns[term] for term in subset)])
        beta, _, rank, _ = np.linalg.lstsq(x, data.y, 1e-10)
        return rank, np.sum((data.y - x @ beta) ** 2)

    rows = []
    for mask in itertools.product([False, True], repeat=len(terms)):
        subset = tuple(itertools.compress(terms, mask))
        needed = {part for term in subset if ":" in term for part in term.split(":")}
        if {*needed, *forced} <= {*subset}:
            p, rss = fit(subset)
            if all(fit({*subset} - {term})[0] < p for term in {*subset} - needed - {*forced}):
                rows.append((p, rss))
    return pd.DataFrame(rows, columns=["p", "rss"]).sort_values(["p", "rss"])


@pytest.mark.parametrize("others, include", [(0, []), (5, []), (5, ["sand"]), (6, ["z0"])])
def test_the_search_is_exact_when_an_interactions_parents_are_dependent(others, include):
    data = mixture(others, others=others)
    formula = "y ~ (sand + shale + lime)**2" + "".join(f" + z{j}" for j in range(others))
    found = rw.best_subsets(data, formula, n_best=3, include=include, criterion="bic")
    everything = every_subset(data, found.frame.design.names, include)
    assert found.exact and {"sand:shale", "shale:lime"} <= {*found.best.terms}
    np.testing.assert_allclose(found.table[["p", "rss"]], everything.groupby("p").head(3))
    assert rw.best_model(data, formula, include=include).terms == found.best.terms
    listed = rw.best_subsets(data, formula, n_best=None, include=include)
    np.testing.assert_allclose(listed.table[["p", "rss"]], everything)


@pytest.mark.parametrize("right", ["g:x + h:x", "h:x + g:x", "g + h:x + g:h", "x + g:x + g:h"])
def test_a_subset_fits_as_its_own_formula_would(right):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({name: rng.choice([*"abc"], 90) for name in "gh"})
    data = data.assign(x=rng.normal(2, 1, 90), y=rng.standard_normal(90))
    found = rw.best_subsets(data, f"y ~ {right}", n_best=None)
    assert len(found.table) >= 4
    for row in found.table.itertuples():
        peer = smf.ols(f"y ~ {' + '.join(row.terms) or 1}", data).fit()
        assert (row.p, row.rss) == (peer.df_model + 1, pytest.approx(peer.ssr))
        np.testing.assert_allclose(found.model(row.terms).predict(data[:3]), peer.fittedvalues[:3])


DATA = table(0, 40, 2).assign(x=np.arange(40) + 1, k=np.resize([1, 2, 3], 40))


@pytest.mark.parametrize(
    "formula, message",
    [
        ("y ~ I(x - x.mean())", r"Use center\(x\)"),
        ("y ~ I(x / x.max())", "depends on the other rows"),
        ("y ~ x0 + I(x.cumsum())", r"I\(x.cumsum\(\)\) depends on"),
        ("y ~ x + x**2", r"I\(x\*\*2\)"),
        ("y ~ x + log(x)^2", r"I\(x\*\*2\)"),
        ("y ~ I(x^2)", r"I\(x\*\*2\)"),
        ("y**2 ~ x", r"I\(y\*\*2\)"),
        ("~ x", "Write it as 'y ~ x'"),
        (f"y ~ ({' + '.join('abcdefghijkl')})**6", "limit of 1,000 terms"),
        (f"y ~ {' * '.join('abcdefghijklmnopqrst')}", "limit of 1,000 terms"),
    ],
)
def test_a_formula_that_would_mislead_is_refused(formula, message):
    with pytest.raises(rw.InputError, match=message):
        rw.fit(DATA, formula)


@pytest.mark.parametrize(
    "ours, theirs",
    [("sqrt(x)", "np.sqrt(x)"), ("factor(k)", "C(k)"), ("center(x)", "x"), ("(x + k)^2", "x * k")],
)
def test_rs_spellings_predict_one_row_rightly(ours, theirs):
    expected = smf.ols(f"y ~ {theirs}", DATA).fit().fittedvalues[7]
    assert rw.fit(DATA, f"y ~ {ours}").predict(DATA[7:8])[7] == pytest.approx(expected)


def test_the_dot_means_the_default_predictors():
    data = table(0, 40, 4).set_axis(["Intercept", "1", "C", "I", "y"], axis=1).assign(batch=1)
    plain, dotted = rw.best_subsets(data, "y"), rw.best_subsets(data, "y ~ .")
    assert repr(plain) == repr(dotted) and len(dotted.frame.terms) == 4
    more = rw.fit(DATA.assign(batch=1), "y ~ . + x0:x1")
    assert more.notes[0] == "Left out batch: constant." and len(more.terms) == 5


def test_a_row_beyond_a_splines_range_is_predicted_and_flagged():
    model = rw.fit(DATA.assign(y=DATA.x**2 + DATA.x0 / 1e3), "y ~ bs(x, df=4)")
    rows = rw.predictions(model, {"x": [20, 45]})
    np.testing.assert_allclose(rows["prediction"], [400, 2025], atol=0.1)
    assert rows["outside"].tolist() == ["", "bs(x, df=4)"]
