"""A term that is forced in stays in, whichever selector runs."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso

import regsel_widgets as rw
from regsel_widgets.core.procedure import all_selectors
from tests.analyses.problems import table

LONGLEY = rw.load_sample("longley")


@pytest.mark.parametrize("selector", all_selectors())
@pytest.mark.parametrize("term", ["Population", "GNP.deflator", "GNP"])
def test_every_selector_keeps_it(selector, term):
    model = rw.select(LONGLEY, "Employed", selector=selector, include=term)
    assert term in model.terms and model.coef[term] != 0
    exec(rw.code(model), scope := {})
    assert scope["model"].coef.equals(model.coef)


def test_every_selector_keeps_it_in_every_split_and_the_mean_says_that_it_cannot():
    found = rw.compare_selectors(LONGLEY, "Employed", include="Population", n_resamples=4)
    *selectors, baseline = found.models
    kept = found.refits.subsets[:, :, list(LONGLEY).index("Population")]
    assert len(selectors) == len(all_selectors()) - 1 and kept[:, :-1].all()
    assert baseline == "mean" and "The plain mean, a baseline, cannot" in " ".join(found.notes)
    apparent = rw.apparent_mape(LONGLEY, "Employed", include="Population", n_resamples=5)
    assert all("Population" in terms for terms in apparent.table["terms"][:-1])


def test_the_mean_is_not_recommended_over_a_forced_term():
    noise = table(0, k=3).assign(y=np.random.default_rng(5).normal(size=40))
    assert rw.compare_selectors(noise, "y", selectors=["cp"]).best.terms == ()
    assert "x1" in rw.compare_selectors(noise, "y", selectors=["cp"], include="x1").best.terms


def test_pruning_drops_others_in_its_place():
    assert "GNP" not in rw.prune_vif(LONGLEY, "Employed").survivors
    pruned = rw.prune_vif(LONGLEY, "Employed", include=["GNP", "Year"])
    assert {"GNP", "Year"} <= {*pruned.best.terms} and "Population" not in pruned.survivors
    assert [note.columns for note in pruned.notes if note.kind == "high_vif"] == [("GNP", "Year")]


def test_the_inclusion_plot_keeps_it_at_every_penalty():
    found = rw.stability(LONGLEY, "Employed", include="Population", n_resamples=10)
    assert found.inclusion["Population"] == 1 and (found.by_penalty["Population"] == 1).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_lasso_leaves_it_unpenalised(seed):
    data = table(seed, n=60, k=6, correlation=0.7)
    model = rw.select(data, "y", selector="lasso", alpha=0.5, include="x1")
    # A column on a huge scale needs a tiny coefficient, and so bears next to no penalty.
    x = data.drop(columns="y")
    scales = x.std(ddof=0).mask(x.columns == "x1", 1e-7)
    peer = Lasso(0.5, tol=1e-13, max_iter=10**6).fit(x / scales, data["y"])
    slopes = model.coef.reindex(x.columns, fill_value=0)
    np.testing.assert_allclose(slopes, peer.coef_ / scales, atol=1e-6)
    assert (slopes == 0).any()
