import numpy as np
import pytest

import regsel_widgets as rw
from regsel_widgets.widgets.panels.shrinkage import METHODS
from tests.analyses.problems import table


@pytest.fixture
def explore():
    benches = []

    def opened(*arguments, **options):
        benches.append(rw.explore(*arguments, **options))
        return benches[-1], benches[-1].show_panel("Shrinkage")

    yield opened
    for bench in benches:
        bench.close()


def repeats(shown, data):
    exec(shown.code, scope := {"data": data})
    return scope["model"].coef.equals(shown.model.coef)


def test_the_ridge_trace_marks_both_rules_and_follows_the_slider(explore):
    bench, panel = explore("cement")
    assert panel.model.rule == "hkb" and "At r = 0.0131" in panel.verdict.text
    for name, r in [("HKB", 0.0130763), ("GCV", panel.model.gcv), ("r", 0.0130763)]:
        assert 10 ** panel.main.chart.layer(name).x[0] == pytest.approx(r, rel=1e-5)
    assert "opposite sign to x3" in panel.verdict.text
    panel.sliders["r"].value = panel.sliders["r"].max
    assert panel.model.r == 100 and panel.fields["r"].value == "100" and repeats(panel, bench.data)
    panel.fields["r"].value = "0,5"
    assert panel.model.r == 0.5
    panel.fields["r"].value = "-1"
    panel.job.wait()
    assert "r must be a number at least 0" in panel.message.text
    panel.resets["gcv"].click()
    assert panel.model.rule == "gcv" and not panel.message.text


def test_components_by_click_and_for_the_chosen_subset(explore):
    bench, panel = explore("cement")
    panel.method.value = "pcr"
    assert panel.model.components == 3 and "the least" in panel.verdict.text
    panel.side.click("counts", 4)
    assert panel.model.components == panel.sliders["components"].value == 4
    assert "with 3" in panel.verdict.text
    panel.scope.value = True
    assert (panel.model.terms, panel.model.components) == (("x1", "x2"), 2)
    assert repeats(panel, bench.data)
    bench.pick([])
    panel.job.wait()
    assert "nothing to shrink" in panel.message.text


def test_a_wider_tube_has_fewer_support_vectors(explore):
    bench, panel = explore("stackloss")
    panel.method.value = "svr"
    assert panel.model.support.all() and "every row is a support vector" in panel.verdict.text
    panel.sliders["epsilon"].value = 30
    panel.cost.rule.value = "range"
    model = panel.model
    inside = panel.main.chart.layer("inside").y
    assert 0 < len(inside) == 21 - model.support.sum() and np.abs(inside).max() < model.epsilon
    assert model.C == 35 and repeats(panel, bench.data)


@pytest.mark.parametrize(
    "data",
    [
        table(0, 30, 1),
        table(0, 3000, 25),
        table(0, 30, 3).assign(again=lambda d: d["x0"], f=list("abc") * 10),
        table(0, 30, 3).assign(y=lambda d: d["x0"] + d["x1"]),
        table(0, 30, 3).rename(columns={"x0": "<b>x</b>", "x1": 3, "x2": "Intercept"}),
        table(0, 6, 9),
    ],
    ids=["one column", "large", "dependent", "exact", "odd names", "wide"],
)
def test_every_method_draws_awkward_tables(explore, data):
    _, panel = explore(data, "y")
    for method in METHODS:
        panel.method.value = method
        panel.job.wait()
        if len(data) == 6 and method in ("generalized_ridge", "huber"):
            assert "too few" in panel.message.text
            continue
        assert panel.model.procedure.estimator == method and not panel.message.text
        assert "nan" not in panel.verdict.text and "<b>" not in panel.table.value
        for chart in (panel.main.chart, panel.side.chart):
            assert np.isfinite([*chart.limits("x"), *chart.limits("y")]).all()
            assert sum(np.size(layer.x) for layer in chart.layers) < 3000


def test_the_chooser_offers_the_rule_for_c_with_sp_only(explore):
    bench, _ = explore("stackloss", criterion="sp", C="sigma")
    cost = bench.chooser.cost
    assert cost.rule.value == "sigma" and 'C="sigma"' in bench.code
    cost.rule.label = "a number"
    cost.value.value = "2.5"
    assert bench.model.C == 2.5 and repeats(bench, bench.data)
    cost.value.value = "0"
    assert "above 0" in cost.message.text and bench.model.C == 2.5
    bench.chooser.criterion = "rp"
    assert "rw-hidden" in cost._dom_classes and "C=" not in bench.code
    bench.show_panel("Subsets")
    assert bench.plot.chart.chart.layer("p").legend == "Rp = p"
    bench.chooser.criterion = "sp"
    bench.pick(["Air.Flow"])
    assert bench.model.C == 2.5 and repeats(bench, bench.data)
