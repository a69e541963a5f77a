"""Rp, RGp and Sp: worked values, their formulas written out, and the search beyond listing."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.robust.robust_linear_model import RLM

import regsel_widgets as rw
from regsel_widgets import code
from regsel_widgets.core.estimators import robust
from regsel_widgets.core.scorers import Rp
from regsel_widgets.core.search import scoring
from tests.analyses.problems import table

ESTIMATOR_OF = {"rp": "ridge", "rgp": "generalized_ridge", "sp": "svr", "sp_huber": "huber"}
each_criterion = pytest.mark.parametrize("criterion", ESTIMATOR_OF)


def listed(data, criterion, **options):
    found = rw.best_subsets(data, "y", criterion=criterion, n_best=None, progress=False, **options)
    assert found.exact
    return dict(zip(found.table["terms"], found.table[criterion], strict=True))


@pytest.mark.parametrize(
    ("criterion", "values", "within"),
    [
        ("rp", [137.7815, 3.5943, 6.9552, 3.7133, 5], 5e-5),
        ("rgp", [143.5307, 3.8604, 8.4622, 4.7046, 5], 5e-5),
        ("sp", [35.30, 5.02, 2.54, 3.08, 5], 6e-3),
    ],
)
def test_the_worked_values_for_cement(criterion, values, within):
    found = listed(rw.load_sample("cement"), criterion)
    subsets = ["x4", "x1 x2", "x1 x4", "x1 x2 x4", "x1 x2 x3 x4"]
    assert [found[tuple(s.split())] for s in subsets] == pytest.approx(values, abs=within)


def test_without_shrinkage_or_robustness_they_are_cp(monkeypatch):
    data = table(0, k=4).assign(facies=list("abcd") * 10, w=np.arange(40) % 3 + 1)
    by_cp = rw.best_subsets(data, "y", n_best=None, weights="w")
    monkeypatch.setattr(Rp, "shares", lambda self, axes: axes.ridge_shares(0))
    rp, cp = listed(data, "rp", weights="w"), by_cp.table["cp"]
    np.testing.assert_allclose([rp[terms] for terms in by_cp.table["terms"]], cp, atol=1e-7)
    monkeypatch.setattr(robust, "HUBER_TUNING", 1e9)  # No row loses weight: least squares.
    sp = listed(data, "sp_huber", weights="w", sigma2=by_cp.sigma2)
    np.testing.assert_allclose([sp[terms] for terms in by_cp.table["terms"]], cp)


def test_sp_huber_is_its_formula_with_statsmodels_fits():
    data = table(1, k=4)
    data.loc[:3, "y"] += 20

    def fitted(terms):
        x = np.column_stack([np.ones(40), data[list(terms)]])
        return RLM(data["y"], x).fit(conv="coefs", tol=1e-12, maxiter=2000).fittedvalues

    full = fitted(data.columns[:4])
    s = 1.4826 * np.median(np.sort(np.abs(data["y"] - full))[5:])
    for terms, value in listed(data, "sp_huber").items():
        expected = np.sum((full - fitted(terms)) ** 2) / s**2 - (5 - 2 * (len(terms) + 1))
        assert value == pytest.approx(expected, rel=1e-6)


@each_criterion
def test_the_choice_is_fitted_by_the_criterions_estimator_and_code_repeats_it(criterion):
    data = table(2)
    options = {"C": "percentile", "gamma": 40} if criterion == "sp" else {}
    found = rw.best_subsets(data, "y", criterion=criterion, **options)
    for model in (found.best, found.model(["x1", "x2"])):
        own = rw.fit(data, "y", model.terms, estimator=ESTIMATOR_OF[criterion], **options)
        assert type(model) is type(own)
        np.testing.assert_allclose(model.coef, own.coef)
        exec(code(model), scope := {"data": data})
        assert scope["model"].coef.equals(model.coef)
    everything = listed(data, criterion, **options)
    assert found.score(["x1", "x5"])[criterion] == pytest.approx(everything["x1", "x5"])
    for p, rows in found.table.groupby("p"):
        best = sorted(value for terms, value in everything.items() if len(terms) == p - 1)[:2]
        assert rows[criterion].tolist() == pytest.approx(best)


def test_the_rule_for_c_belongs_to_sp_and_is_not_answered_from_an_earlier_search():
    bench = rw.explore(table(3), "y", criterion="sp")
    earlier, bench.chooser.C = bench.result, 0.05
    later = bench.result
    bench.close()
    assert later.best.C == 0.05 and later.spec.options == {"criterion": "sp", "C": 0.05}
    assert later.table["sp"][0] != pytest.approx(earlier.table["sp"][0], rel=0.01)
    assert earlier.rerank("sp", "optimum").search.ranking is earlier.search.ranking
    with pytest.raises(rw.InputError, match="C is an option of the criterion 'sp' only"):
        rw.best_subsets(table(3), "y", C="range")


@each_criterion
def test_order_and_units_change_nothing(criterion):
    data = table(4, k=4)
    moved = data.iloc[:, ::-1].assign(x0=data["x0"] + 6e6, x1=data["x1"] * 1e-9, y=data["y"] * 1e7)
    first, second = listed(data, criterion), listed(moved, criterion)
    assert {terms[::-1]: v for terms, v in second.items()} == pytest.approx(first, rel=1e-5)


@each_criterion
def test_awkward_tables(criterion):
    data = table(5, k=3).assign(rest=lambda d: 1 - d["x0"] - d["x1"], rare=np.eye(40)[0])
    found = rw.best_subsets(data[1:], "y", data.columns.drop("y"), criterion=criterion, n_best=None)
    assert found.exact and "x2" in found.best.terms and found.table["p"].max() == 4
    assert not any("rare" in terms for terms in found.table["terms"])
    formula = rw.best_subsets(data, "y ~ x0 * x2", criterion=criterion, include="x0", n_best=None)
    assert formula.table["terms"].tolist() == [("x0",), ("x0", "x2"), ("x0", "x2", "x0:x2")]
    with pytest.raises(rw.InputError, match=r"undefined here.*forward selection"):
        rw.best_subsets(table(0, 6, 9), "y", criterion=criterion, max_size=2)


@pytest.mark.parametrize("criterion", ["sp", "sp_huber"])
def test_an_identity_that_holds_in_most_rows_is_found(criterion):
    data = table(6, 100, 5).assign(y=lambda d: d["x1"] - d["x3"] + 3 * (d.index < 10))
    found = rw.best_subsets(data, "y", criterion=criterion)
    assert found.best.terms == ("x1", "x3")
    assert "noise variance from least squares" in found.notes[-1]


@each_criterion
def test_swaps_find_what_listing_finds_and_repeat_whatever_n_best_is(criterion, monkeypatch):
    data = table(7, 60, 9, 0.9)
    data.loc[:5, "y"] += 30 * criterion.startswith("sp")
    exact = rw.best_subsets(data, "y", criterion=criterion, n_best=1)
    monkeypatch.setattr(scoring, "MOST_LISTING", 0)
    found = rw.best_subsets(data, "y", criterion=criterion, n_best=3)
    assert exact.exact and not found.exact and "shortlist by swaps" in found.notes[-1]
    assert found.best.terms == exact.best.terms == rw.select(data, "y", selector=criterion).terms
    assert found.table["terms"].is_unique


@pytest.mark.parametrize("criterion", ["sp", "sp_huber"])
def test_wild_responses_do_not_mislead_the_shortlist(criterion, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_SWAPPING", 0)
    data = table(8, 300, 20, noise=0.3)
    data.loc[:14, "y"] = -9999
    chosen = set(rw.best_subsets(data, "y", criterion=criterion, progress=False).best.terms)
    assert set(data.columns[:20:2]) <= chosen and len(chosen) <= 12


def test_the_cost_is_stated_first_and_cancel_keeps_what_was_found():
    noise, heard = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 61))), []
    cancel = threading.Event()

    def listen(progress):
        heard.append(progress)
        if progress.so_far:
            cancel.set()

    found = rw.best_subsets(noise, 60, criterion="sp", progress=listen, cancel=cancel)
    assert heard[0].message.startswith("Sp would take over a thousand years")
    assert not heard[-1].so_far().exact
    assert not found.exact and "was cancelled" in found.notes[-1]
    assert np.isfinite(found.best.coef).all()


def test_a_fit_that_does_not_converge_is_left_out_and_counted(monkeypatch):
    make = robust.svr_solver

    def failing(*arguments):
        """The real solver, but with two steps for any subset of one column."""
        solver = make(*arguments)

        def kernel(columns, y, masks, target, work, out, steps, *rest):
            for row in range(len(masks)):
                allowed, at = 2 if masks[row].sum() == 1 else steps, slice(row, row + 1)
                solver.kernel(columns, y, masks[at], target, work, out[at], allowed, *rest)

        return replace(solver, kernel=kernel)

    monkeypatch.setattr(robust, "svr_solver", failing)
    found = rw.best_subsets(table(9, k=3), "y", criterion="sp", n_best=None)
    assert found.table["p"].tolist() == [1, 3, 3, 3, 4]
    assert not found.exact and "left out 3 fits that did not converge" in found.notes[-1]
    with pytest.raises(rw.InputError, match="x0 did not converge"):
        found.score("x0")
