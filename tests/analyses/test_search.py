import threading

import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from benchmarks import families
from regsel_widgets.core.scorers import Press
from regsel_widgets.core.search import exact, tree
from tests.analyses.problems import assert_best, block, brute_force, table
from tests.conftest import REFERENCE

RESPONSES = {
    "cement": "y",
    "longley": "Employed",
    "UScrime": "y",
    "Credit": "Balance",
    "AirPollution": "mortality",
}


@pytest.fixture(params=["listed", "searched", "interrupted"])
def route(request, monkeypatch):
    """Small problems are listed. Send them through the kernel too, in chunks of a few nodes."""
    if request.param != "listed":
        monkeypatch.setattr(exact, "FEW", 0)
    if request.param == "interrupted":
        monkeypatch.setattr(tree, "CHUNK", 20_000)


@pytest.mark.parametrize("name", RESPONSES)
def test_matches_r(r_results, route, name):
    data, folder = r_results(name)
    expected = pd.read_csv(folder / f"subsets_{name}.csv", keep_default_na=False)
    found = rw.best_subsets(data, RESPONSES[name])
    named = [tuple(terms.replace("+", " ").split()) for terms in expected["terms"]]
    assert found.table["terms"].tolist() == named
    columns = ["p", "rss", "r2", "adj_r2", "cp", "aic", "bic"]
    np.testing.assert_allclose(found.table[columns], expected[columns], rtol=1e-8, atol=1e-12)
    by_press = rw.best_subsets(data, RESPONSES[name], criterion="press", n_best=1)
    press = [by_press.score(terms)["press"] for terms in named]
    np.testing.assert_allclose(press, expected["press"], rtol=1e-8)


@pytest.mark.parametrize("family", ["iid", "null", "dense", "ar", "factor", "diab"])
@pytest.mark.parametrize("k", [30, 40, 50])
def test_matches_lmsubsets_on_the_benchmark_families(family, k):
    expected = pd.read_csv(REFERENCE / "best_rss_families.csv", keep_default_na=False)
    expected = expected.query("family == @family and k == @k")
    found = rw.best_subsets(families.make(family, k), "y", n_best=1)
    assert found.exact
    np.testing.assert_allclose(found.table["rss"][1:], expected["rss"], rtol=1e-8)


def test_matches_lmsubsets_on_real_forecasts(shared):
    found = rw.best_subsets(
        pd.read_csv(shared / "data/classic/IbkTemperature.csv"), "temp", n_best=1
    )
    expected = pd.read_csv(shared / "reference/best_rss_IbkTemperature.csv")
    assert found.n_rows == 1819
    np.testing.assert_allclose(found.table["rss"][1:], expected["rss"], rtol=1e-8)


def awkward(seed):
    """A table with a random mix of factors, near and exact dependencies, and options."""
    rng = np.random.default_rng(seed)
    data = table(seed, n=int(rng.integers(25, 60)), k=5, correlation=rng.choice([0, 0.7, 0.99]))
    n = len(data)
    extras = {
        "f": rng.permutation(np.resize(list("abc"), n)),
        "g": rng.permutation(np.resize(list("pqrst"), n)),
        "twin": 3 * data["x1"] + 2,
        "total": data["x0"] + data["x2"] - data["x3"],
        "near": data["x4"] + 10.0 ** -rng.integers(2, 7) * rng.standard_normal(n),
        "blend": data["x0"] - data["x1"] + 1e-5 * rng.standard_normal(n),
    }
    extras["is_a"] = 1.0 * (extras["f"] == "a")
    extras["overlap"] = np.where(extras["f"] == "a", "u", rng.choice(list("vw"), n))
    data = data.assign(
        **{name: extras[name] for name in rng.permutation(list(extras))[:4].tolist()}
    )
    data["y"] += 1.5 * (extras["f"] == "b")
    data = data[rng.permutation(data.columns)]
    options = {
        "n_best": int(rng.integers(1, 5)),
        "include": [["x2"], ["x4", "x2"], [], []][rng.integers(4)],
        "max_size": [2, 3, 5, None, None, None][rng.integers(6)],
    }
    return data, rng.uniform(0.2, 5, n) if rng.random() < 0.4 else None, options


@pytest.mark.parametrize("seed", range(40))
def test_matches_brute_force(route, seed):
    data, weights, options = awkward(seed)
    blocks = {name: block(data[name]) for name in data if name != "y"}
    forced = set(options["include"])
    everything = brute_force(blocks, data["y"], weights, forced.issubset, options["max_size"])
    if weights is not None:
        data, options = data.assign(w=weights), options | {"weights": "w"}
    for by, criterion in [("rss", "cp"), ("press", "press")]:
        found = rw.best_subsets(data, "y", criterion=criterion, **options)
        assert_best(found, everything, options["n_best"], by)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("max_size", [None, 4])
def test_interactions_stay_in_hierarchy(route, seed, max_size):
    data = table(seed, n=60, k=3).assign(f=np.resize(list("abc"), 60))
    data["y"] += 3 * data["x0"] * data["x1"] * (data["f"] == "b")
    mains = {name: block(data[name]) for name in ["x0", "x1", "f", "x2"]}
    products = {
        "x0:x1": mains["x0"] * mains["x1"],
        "x0:f": mains["x0"] * mains["f"],
        "x1:f": mains["x1"] * mains["f"],
        "x0:x1:f": mains["x0"] * mains["x1"] * mains["f"],
    }
    blocks = mains | products

    def whole(terms):
        parts = [set(term.split(":")) for term in terms]
        return all(b in terms for b in blocks if any(set(b.split(":")) <= part for part in parts))

    found = rw.best_subsets(data, "y ~ x0 * x1 * f + x2", n_best=3, max_size=max_size)
    assert_best(found, brute_force(blocks, data["y"], allowed=whole, most=max_size), 3)


@pytest.mark.parametrize(
    ("n", "k", "max_size"), [(6, 9, None), (8, 12, 3), (30, 16, 3), (9, 11, 6)]
)
def test_wide_tables_and_small_size_limits(route, n, k, max_size):
    data = table(1, n=n, k=k)
    everything = brute_force(
        {x: block(data[x]) for x in data if x != "y"}, data["y"], most=max_size
    )
    assert_best(rw.best_subsets(data, "y", sigma2=1, max_size=max_size), everything, 2, rtol=1e-7)


def test_stays_right_on_a_polynomial_of_degree_ten(route):
    rng = np.random.default_rng(0)
    x = rng.uniform(-9, -3, 82)
    data = pd.DataFrame({f"x{d}": x**d for d in range(1, 11)})
    y = np.sin(x) + 0.01 * rng.standard_normal(82)
    everything = brute_force({name: block(data[name]) for name in data}, y)
    assert_best(rw.best_subsets(data.assign(y=y), "y"), everything, 2, rtol=1e-5)


def test_lists_every_subset():
    data = table(3, k=7)
    everything = brute_force({x: block(data[x]) for x in data if x != "y"}, data["y"])
    assert_best(rw.best_subsets(data, "y", n_best=None), everything, None)
    assert_best(
        rw.best_subsets(data, "y", n_best=None, criterion="press"), everything, None, "press"
    )


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(tree, "CHUNK", 1_000_000)
    data = table(5, n=200, k=28, correlation=0.8, noise=4).assign(twin=lambda d: d["x2"])
    one, three = (rw.best_subsets(data, "y", n_jobs=jobs).table for jobs in (1, 3))
    pd.testing.assert_frame_equal(one, three)


def test_exact_ties_do_not_stall_the_search():
    axes = np.linalg.qr(np.column_stack([np.ones(80), table(0, n=80, k=40)])).Q
    found = rw.best_subsets(pd.DataFrame(axes[:, 1:]), 40, time_limit=20)
    assert found.exact
    assert found.best.terms == ()


def test_a_time_limit_gives_good_subsets_and_says_that_they_are_unproven():
    data = table(0, n=400, k=150, noise=20)
    data["y"] += 40 * data["x7"]
    found = rw.best_subsets(data, "y", time_limit=0.01)
    assert not found.exact
    assert "time limit" in found.notes[-1]
    assert found.table["terms"][1] == ("x7",)
    assert set(found.table["p"]) == set(range(1, 152))


def test_progress_states_the_cost_and_cancel_keeps_the_best_so_far():
    cancel, heard = threading.Event(), []

    def listen(progress):
        if progress.so_far:
            heard.append((progress.message, progress.so_far()))
            cancel.set()

    found = rw.best_subsets(table(0, n=400, k=150, noise=20), "y", progress=listen, cancel=cancel)
    message, early = heard[0]
    assert message == "Searching about 10^45 subsets, for at most 60 s"
    assert not early.exact and not found.exact
    assert "cancelled" in found.notes[-1]
    least = [result.table.groupby("p")["rss"].min() for result in (found, early)]
    assert (least[0] <= least[1]).all()


def test_sizes_called_proven_are_the_best(monkeypatch):
    data = table(2, n=200, k=30, correlation=0.8, noise=4)
    truth = rw.best_subsets(data, "y", n_best=1).table["rss"].to_numpy()
    monkeypatch.setattr(tree, "CHUNK", 200_000)
    monkeypatch.setattr("regsel_widgets.core.watch.REPORT_EVERY", 0)
    early = []
    rw.best_subsets(data, "y", n_best=1, progress=lambda p: p.so_far and early.append(p.so_far()))
    assert any(0 < part.search.ranking.proven.sum() < 31 for part in early)
    for part in early:
        proven = part.search.ranking.proven
        found = part.search.fits.nth_best(1, 31)
        np.testing.assert_allclose(found[proven], truth[proven], rtol=1e-10)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    "options",
    [
        *({"criterion": name} for name in ["bic", "aic", "aicc", "adj_r2", "cp"]),
        {"criterion": "cp", "rule": "optimum"},
        {"criterion": "cp", "max_size": 4},
        {"criterion": "bic", "include": "x1"},
    ],
    ids=str,
)
def test_best_model_is_the_choice_from_the_whole_table(monkeypatch, seed, options):
    monkeypatch.setattr(tree, "CHUNK", 300_000)
    monkeypatch.setattr(exact, "_MANY", [0, 2**99][seed % 2])
    data = table(seed, n=60, k=16, correlation=0.8, noise=3).assign(f=np.resize(list("abc"), 60))
    model = rw.best_model(data, "y", **options)
    assert model.exact
    assert model.terms == rw.best_subsets(data, "y", **options).best.terms


def test_best_model_reaches_a_hundred_predictors_and_says_when_it_is_unproven():
    model = rw.best_model(table(0, n=1000, k=100, correlation=0, noise=0.5), "y")
    assert model.exact
    assert {f"x{j}" for j in range(0, 100, 2)} <= set(model.terms) and len(model.terms) < 54
    assert not rw.best_model(table(0, n=400, k=200, noise=20), "y", time_limit=0.01).exact


def test_the_gap_bounds_the_truth_and_swaps_improve_on_greed(monkeypatch):
    data = table(4, n=200, k=34, correlation=0.9, noise=4)
    truth = rw.best_subsets(data, "y", n_best=1)
    assert (truth.gap == 0).all()
    monkeypatch.setattr(tree, "CHUNK", 1_000_000)
    monkeypatch.setattr("regsel_widgets.core.watch.REPORT_EVERY", 0)
    early = []
    rw.best_subsets(data, "y", n_best=1, progress=lambda p: p.so_far and early.append(p.so_far()))
    for part in early[1:]:
        assert (
            part.table["rss"].to_numpy() * (1 - part.gap)
            <= truth.table["rss"].to_numpy() * (1 + 1e-10)
        ).all()
    assert 0 < early[1].gap.max() < 1
    assert "no RSS can be more than" in early[1].notes[-1]
    monkeypatch.setattr(exact, "_SWAP_FROM", np.inf)
    plain = []
    rw.best_subsets(data, "y", n_best=1, progress=lambda p: p.so_far and plain.append(p.so_far()))
    assert early[30].table["rss"].to_numpy().sum() < plain[30].table["rss"].to_numpy().sum()


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_on_press_holds_where_it_is_tight(seed):
    data = table(seed, n=3000, k=8).assign(w=np.linspace(1, 1 + seed, 3000))
    data["y"] += seed * data["x1"] * np.random.default_rng(seed).normal(size=3000)
    found = rw.best_subsets(data, "y", criterion="press", n_best=None, weights="w")
    scorer, shares = Press(found.frame.design), []
    for row in found.table[1:].itertuples():  # For the intercept alone the bound is an equality.
        ceiling = scorer.ceiling(np.full(9, row.press))[row.p - 1]
        shares.append((row.press - ceiling) / (row.press - row.rss))
    assert 0.4 < max(shares) <= 1


def test_many_terms_are_fitted_in_a_shared_order_with_the_same_answer(monkeypatch):
    data = table(1, n=60, k=13).assign(twin=lambda d: d["x3"])
    expected = rw.best_subsets(data, "y", n_best=3).table
    monkeypatch.setattr("regsel_widgets.core.subsets._MANY_TERMS", 0)
    pd.testing.assert_frame_equal(rw.best_subsets(data, "y", n_best=3).table, expected)
