import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import regsel_widgets as rw
from regsel_widgets import code
from regsel_widgets.core.procedure import Procedure, all_selectors
from regsel_widgets.core.search.greedy import Moves
from tests.analyses.problems import block, brute_force, design_of, table

DIRECTIONS = ["forward", "backward", "both"]


def moves(found):
    return list(zip(found.table["action"], found.table["term"], strict=True))


def slow_steps(data, direction, weights=None):
    """The textbook procedure, on a table of every subset's RSS."""
    names = [name for name in data if name != "y"]
    fits = brute_force({name: block(data[name]) for name in names}, data["y"], weights)
    fits = {frozenset(row.terms): row for row in fits.itertuples()}

    def p_value(small, large):
        df, spare = fits[large].p - fits[small].p, len(data) - fits[large].p
        return stats.f.sf((fits[small].rss / fits[large].rss - 1) * spare / df, df, spare)

    held, path = frozenset(names if direction == "backward" else []), []
    while True:
        out = {name: p_value(held - {name}, held) for name in held if direction != "forward"}
        new = {name: p_value(held, held | {name}) for name in names if name not in held}
        if max(out.values(), default=0) > (0.1 if direction == "both" else 0.05):
            name = max(out, key=out.get)
            path.append(("remove", name, out[name]))
        elif direction != "backward" and min(new.values(), default=1) <= 0.05:
            name = min(new, key=new.get)
            path.append(("enter", name, new[name]))
        else:
            return path
        held ^= {name}


@given(st.integers(0, 10**6), st.sampled_from(DIRECTIONS), st.booleans())
def test_steps_match_the_textbook_with_a_factor_and_weights(seed, direction, weighted):
    data, rng = table(seed, n=30, k=4, correlation=0.85), np.random.default_rng(seed)
    data.insert(2, "facies", rng.permutation(list("abc") * 10))
    data["y"] += data["facies"] == "b"
    weights = rng.uniform(0.5, 2, 30) if weighted else np.ones(30)
    expected = slow_steps(data, direction, weights)
    found = rw.stepwise(data.assign(w=weights), "y", direction=direction, weights="w")
    assert moves(found) == [step[:2] for step in expected]
    np.testing.assert_allclose(found.table["p_value"], [step[2] for step in expected], rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "response", "dropped"),
    [
        ("cement", "y", "x3 x4"),
        ("UScrime", "y", "So Time LF NW Po2 Pop GDP M.F U1"),
        ("Credit", "Balance", "Education Ethnicity Married Gender"),
        ("longley", "Employed", "GNP.deflator Population"),
    ],
)
def test_backward_elimination_matches_r(name, response, dropped, r_results):
    data, _ = r_results(name)
    data = data.drop(columns=["ID", "rowname"], errors="ignore")
    found = rw.stepwise(data, response, direction="backward")
    assert found.table["term"].tolist() == dropped.split()


def test_both_ways_takes_back_its_first_step_on_cement():
    found = rw.stepwise(rw.load_sample("cement"), "y", alpha_enter=0.1)
    assert moves(found) == [("enter", "x4"), ("enter", "x1"), ("enter", "x2"), ("remove", "x4")]
    assert found.table["cp"].iloc[-1] == pytest.approx(2.67824, abs=1e-5)
    last = found.candidates.query("step == 5")
    assert sorted(last["term"]) == ["x1", "x2", "x3", "x4"]
    assert not last["taken"].any()
    fitted = found.model(3).to_statsmodels()
    np.testing.assert_allclose(found.coefficients(3)["p_value"][1:], fitted.pvalues[1:])
    inverse = np.linalg.inv(np.corrcoef(fitted.model.exog[:, 1:].T))
    np.testing.assert_allclose(found.coefficients(3)["vif"][1:], np.diag(inverse))


@pytest.mark.parametrize("criterion", ["aic", "bic", "aicc", "cp", "adj_r2"])
def test_a_criterion_stops_where_no_neighbour_is_better(criterion):
    data = table(3, correlation=0.9)
    chosen = set(rw.stepwise(data, "y", criterion=criterion).best.terms)
    every = rw.best_subsets(data, "y", n_best=None).table
    near = every[[len(chosen ^ set(terms)) <= 1 for terms in every["terms"]]]
    loss = near[criterion] * (-1 if criterion == "adj_r2" else 1)
    assert set(near.loc[loss.idxmin(), "terms"]) == chosen != set()


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_order_units_and_origin_change_no_step(direction):
    data = table(5, correlation=0.9)
    other = data[data.columns[::-1]].assign(x0=data["x0"] * 1e9, x2=data["x2"] + 6e6)
    assert moves(rw.stepwise(other, "y", direction=direction)) == moves(
        rw.stepwise(data, "y", direction=direction)
    )


@pytest.mark.parametrize("order", [["weak", "strong"], ["strong", "weak"]])
def test_the_stronger_enters_first_though_both_p_values_underflow(order):
    y, a, b = np.random.default_rng(0).standard_normal((3, 1000))
    data = pd.DataFrame({"weak": y + 0.33 * a, "strong": y + 0.14 * b})[order].assign(y=y)
    found = rw.stepwise(data, "y", direction="forward")
    assert found.candidates.query("step == 1")["p_value"].tolist() == [0, 0]
    assert found.table["term"][0] == "strong"


@pytest.mark.parametrize(("df", "spare", "ratio"), [(2, 5000, 0.5), (4, 10**6, 0.99)])
def test_log_p_matches_the_closed_form_far_in_the_tail(df, spare, ratio):
    one = np.ones(1, int)
    exact = spare / 2 * np.log(ratio) + np.log1p((df == 4) * spare / 2 * (1 - ratio))
    trials = Moves(True, 1.0, one, ratio * one, one, df * one, spare * one)
    assert trials.log_p[0] == pytest.approx(exact, abs=1e-5)


def test_a_decoy_enters_first():
    a, b, c, e = np.random.default_rng(1).standard_normal((4, 200))
    data = pd.DataFrame({"A": a, "B": b, "C": a + b + 0.5 * c, "y": a + b + 0.1 * e})
    assert rw.stepwise(data, "y", direction="forward").table["term"][0] == "C"
    assert rw.stepwise(data, "y").best.terms == rw.select(data, "y").terms == ("A", "B")


def test_more_predictors_than_rows():
    data = table(0, n=6, k=9)
    found = rw.stepwise(data, "y", direction="forward", alpha_enter=1)
    assert found.table["p"].tolist() == [2, 3, 4, 5]
    assert found.table.notna().all(axis=None)
    with pytest.raises(rw.InputError, match="Go forward"):
        rw.stepwise(data, "y", direction="backward")
    with pytest.raises(rw.InputError, match="Cp is undefined"):
        rw.stepwise(data, "y", criterion="cp")


@pytest.mark.parametrize("criterion", [None, "bic"])
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_an_exact_response_and_an_unrelated_one(direction, criterion):
    data, options = table(2, correlation=0), {"direction": direction, "criterion": criterion}
    exact = rw.stepwise(data.assign(y=data["x1"] - 2 * data["x4"]), "y", **options)
    assert exact.best.terms == ("x1", "x4")
    assert "exact function" in repr(exact)
    assert exact.table.notna().all(axis=None)
    unrelated = rw.stepwise(data.assign(y=rw.fit(data, "y").residuals), "y", **options)
    assert unrelated.best.terms == ()
    assert "intercept only" in repr(unrelated)


@pytest.mark.parametrize("order", ["sand shale lime copy", "lime copy shale sand"])
def test_dependent_terms_leave_first_and_the_useful_one_stays(order):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.dirichlet([2, 2, 2], 50), columns=["sand", "shale", "lime"])
    data = data.assign(copy=data["lime"])[order.split()]
    found = rw.stepwise(
        data.assign(y=data["lime"] + rng.normal(0, 0.05, 50)), "y", direction="backward"
    )
    assert found.best.terms == ("lime",)
    assert any("exactly dependent" in note for note in found.notes)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_hierarchy_and_forced_terms_hold_at_every_step(direction):
    data = table(4).assign(y=lambda d: d["y"] + 3 * (d["x0"] + 1) * (d["x1"] + 1))
    found = rw.stepwise(data, "y ~ x0 * x1 + x2 + x3 + x5", direction=direction, include="x5")
    assert "x0:x1" in found.best.terms
    for terms in found.table["terms"]:
        assert "x5" in terms
        assert "x0:x1" not in terms or {"x0", "x1"} <= set(terms)


@pytest.mark.parametrize(
    "options",
    [{"direction": "up"}, {"alpha_enter": 5}, {"alpha_enter": "a"}, {"alpha_remove": 0.01}],
)
def test_bad_options_are_named(options):
    with pytest.raises(rw.InputError, match=next(iter(options))):
        rw.stepwise(table(0), "y", **options)


def test_cancel_keeps_the_path_so_far():
    cancel = threading.Event()
    cancel.set()
    found = rw.stepwise(table(0), "y", cancel=cancel)
    assert len(found.table) == 1
    assert "cancelled" in found.notes[-1]


SELECTIONS = {
    "forward": {"alpha_enter": 0.3},
    "backward": {"criterion": "aic"},
    "both": {"include": [3]},
    "vif": {"threshold": 2},
    "pcr": {"seed": 3},
    "lasso": {"seed": 3},
}


@pytest.mark.parametrize(("selector", "options"), SELECTIONS.items())
def test_generated_code_repeats_a_selector(selector, options):
    data = table(1, correlation=0.8).rename(columns={"x0": "Por (%)", "x1": 3, "x2": "Intercept"})
    model, scope = rw.select(data, "y", selector=selector, **options), {"data": data}
    exec(code(model), scope)
    assert model.spec.options["selector"] == selector
    pd.testing.assert_series_equal(scope["model"].coef, model.coef)


@pytest.mark.parametrize("selector", SELECTIONS)
def test_a_selector_survives_what_a_resample_makes_constant(selector):
    data = table(1, n=40).assign(rare=[1.0] + [0.0] * 39, kind=["a", *"bc" * 19, "b"])
    data["y"] += 5 * (data["kind"] == "c")
    part = design_of(data, "y").take(np.arange(1, 40))
    fit = Procedure(selector, all_selectors()[selector].estimator).run(part).fit
    assert fit.design is part
    np.testing.assert_allclose(fit.fitted, part.y, atol=4)
    assert "kind" in (terms := part.names_in(fit.subset))
    if selector not in ("pcr", "lasso"):  # These two depend on which level is the first.
        assert terms == rw.select(data[1:], "y", selector=selector).terms


def test_the_seed_reaches_the_tuning_folds():
    data = table(1, n=24, correlation=0.8)
    penalties = [rw.select(data, "y", selector="lasso", seed=seed).alpha for seed in (0, 0, 1, 2)]
    assert penalties[0] == penalties[1]
    assert len(set(penalties)) > 1
