"""Each kind of addition works as docs/architecture.md says: its examples are run, then used."""

import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from regsel_widgets.core.criteria import CRITERIA, Criterion
from regsel_widgets.core.procedure import SELECTORS
from regsel_widgets.core.scorers import Scorer
from tests.analyses.problems import table

PAGE = Path(__file__).parents[1] / "docs/architecture.md"


@pytest.fixture
def added(monkeypatch):
    """The page's examples, as the module `my_analyses`."""
    monkeypatch.setitem(sys.modules, "my_analyses", module := ModuleType("my_analyses"))
    before = [(registry, dict(registry)) for registry in (CRITERIA, SELECTORS)]
    for example in re.findall(r"^```py\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S):
        exec(example, vars(module))
    yield module
    for registry, entries in before:
        registry.clear()
        registry.update(entries)


def every_fit(data):
    """The terms and the residuals of every subset, by NumPy."""
    names = list(data.columns[:-1])
    for bits in range(2 ** len(names)):
        terms = tuple(name for at, name in enumerate(names) if bits >> at & 1)
        x = np.column_stack([np.ones(len(data)), data[list(terms)]])
        yield terms, data["y"].to_numpy() - x @ np.linalg.lstsq(x, data["y"])[0]


def assert_works_everywhere(name, label, tmp_path):
    data = table(1, k=4)
    model = rw.select(data, "y", selector=name, include="x1")
    assert "x1" in model.terms
    exec(rw.code(model), scope := {"data": data})
    assert scope["model"].coef.equals(model.coef)
    assert label in rw.report(model, tmp_path / "r.html").read_text("utf-8")
    found = rw.compare_selectors(data, "y", n_resamples=2)
    for split, test in enumerate(found.folds.held_out(0, 2)):
        chosen = found.refits.subsets[split, list(found.models).index(name)]
        np.testing.assert_array_equal(chosen, rw.select(data[~test], "y", selector=name).subset)
    panel = rw.ValidationPanel(data, "y", view="stability", n_resamples=3)
    panel.selector.label = label
    assert panel.result.label == label
    panel.close()


def test_a_criterion_with_a_formula(added, tmp_path):
    data = table(0, k=11, correlation=0.7)
    values = {t: e @ e / 40 * (40 + len(t) + 1) / (40 - len(t) - 1) for t, e in every_fit(data)}
    found = rw.best_subsets(data, "y", criterion="fpe")
    assert found.best.terms == rw.best_model(data, "y", criterion="fpe").terms
    assert found.best.terms == min(values, key=values.get)
    np.testing.assert_allclose(found.table["fpe"], [values[t] for t in found.table["terms"]])
    assert rw.stepwise(data, "y", criterion="fpe").table["fpe"].is_monotonic_decreasing
    assert_works_everywhere("fpe", "FPE", tmp_path)


def test_a_criterion_with_a_scorer_and_no_cost(added, tmp_path):
    data = table(0, k=11, correlation=0.7)
    values = {t: np.abs(e).sum() / (40 - len(t) - 1) for t, e in every_fit(data)}
    bench = rw.explore(data, "y")
    bench.chooser.controls["criterion"].label = "Mean absolute error"
    assert bench.result.exact and bench.model.terms == min(values, key=values.get)
    assert bench.plot.chart.chart.y.label == "Mean absolute error"
    bench.close()
    assert_works_everywhere("mae", "Mean absolute error", tmp_path)


@pytest.mark.parametrize("k", [11, 30])
def test_a_scorer_for_which_larger_is_better(added, k):
    class Explained(Scorer):
        def __call__(self, fits):
            return -fits.deviance * self.design.n ** (fits.p / self.design.n)  # BIC's order

    CRITERIA["explained"] = Criterion("Explained", scorer=Explained, larger_is_better=True)
    data = table(0, n=80, k=k)
    found = rw.best_subsets(data, "y", criterion="explained", n_best=1)
    assert found.exact == (k == 11) and (found.table["explained"] < 0).all()
    assert found.best.terms == rw.best_model(data, "y").terms


def test_a_selector(added, tmp_path):
    data = table(2, k=6)
    strong = data.drop(columns="y").corrwith(data["y"]).abs().loc[lambda r: r >= 0.3].index
    assert rw.select(data, "y", selector="screen", least=0.3).terms == tuple(strong)
    assert 0 < len(strong) < 6
    assert_works_everywhere("screen", "Screening", tmp_path)


def test_a_kind_of_result(added, tmp_path, monkeypatch):
    monkeypatch.setattr(rw, "correlations", added.correlations, raising=False)
    cement = rw.load_sample("cement")
    found = rw.correlations(cement, "y", squared=True, drop_rows=[0])
    expected = cement[1:].drop(columns="y").corrwith(cement["y"]) ** 2
    np.testing.assert_allclose(found.table["r"], expected)
    assert f"{expected.idxmax()} correlates most" in repr(found)
    assert "Left out 1 row" in found._repr_html_() and len(found.plot().axes) == 1
    page = rw.report(found, tmp_path / "r.html").read_text("utf-8")
    assert "correlates most" in page and "<img" in page and "rw.correlations(" in page
    exec(rw.code(found, standalone=True), scope := {})
    pd.testing.assert_frame_equal(scope["result"].table, found.table)
    with pytest.raises(rw.InputError, match="has no option 'square'"):
        rw.correlations(cement, "y", square=True)
