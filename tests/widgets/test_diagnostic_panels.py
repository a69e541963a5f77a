import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from regsel_widgets.demos.collinearity.simulation import Samples
from tests.analyses.planted import planted
from tests.analyses.problems import table
from tests.analyses.test_advice import AWKWARD


def shown(bench, title):
    panel = bench.show_panel(title)
    assert panel.result
    panel.settle(60)
    return panel


def hidden(widget):
    return "rw-hidden" in widget._dom_classes


def test_the_collinearity_panel_draws_the_diagnosis_and_prunes(explore):
    bench = explore()
    panel = shown(bench, "Collinearity")
    bars = panel.vifs.chart.layer("high")
    np.testing.assert_allclose(10 ** bars.x[:, 1], [38.496, 254.423, 46.868, 282.513], atol=5e-4)
    assert panel.correlations.chart.layer("text").text[4:8] == [".23", "1", "-.14", "-.97"]
    assert len(panel.proportions.chart.layer("tied").x) == 5
    assert "drops x4," in panel.pruned.text
    panel.threshold.value = 2
    assert panel.result.pruning.survivors == ("x2", "x3")
    assert "dropped something that matters" in panel.pruned.text
    panel.use.click()
    assert bench.model.terms == ("x2", "x3")


def test_the_stepwise_panel_walks_the_path_and_shows_the_miss(explore):
    bench = explore()
    panel = shown(bench, "Stepwise")
    assert "misses the best subset of that size: x1, x2 (Cp 2.68)" in panel.verdict.text
    np.testing.assert_allclose(panel.plot.chart.layer("missed").y, [[2.678, 5.496]], atol=5e-4)
    panel.use.click()
    assert bench.model.terms == ("x1", "x4")
    panel.zoom.value = False
    np.testing.assert_allclose(
        panel.plot.chart.layer("path").y, [442.917, 138.731, 5.496], atol=5e-4
    )
    panel.plot.click("steps", 1)
    assert panel.sentence.text.startswith("Step 1: x4 enters (F 22.8")
    assert panel.candidates.value.count("enter") == 4
    assert "x1" not in panel.coefficients.value
    panel.next.click()
    assert "x1" in panel.coefficients.value

    panel.direction.value = "backward"
    assert panel.result.table["term"].tolist() == ["x3", "x4"]
    assert (panel.alpha_remove.value, hidden(panel.alpha_enter)) == (0.05, True)
    assert "chooses the same" in panel.verdict.text
    panel.alpha_remove.value = 7
    panel.job.wait()
    assert "at most 1" in panel.message.text
    panel.criterion.value = "aic"
    assert panel.result.best.terms == ("x1", "x2", "x4")
    assert not panel.message.text


def test_the_path_stays_on_cp_and_keeps_forced_terms(explore):
    panel = shown(explore(criterion="sp", include="x3"), "Stepwise")
    assert panel.plot.chart.y.label == "Cp"
    assert panel.result.model(0).terms == ("x3",)


@pytest.mark.parametrize("name", [*AWKWARD, "many"])
def test_awkward_tables_draw(name, explore):
    data = table(0, n=80, k=35) if name == "many" else AWKWARD[name]
    bench = explore(data, "y", n_best=1, max_size=3 if name == "many" else None)
    assert bench.advice.selector
    collinearity, steps = shown(bench, "Collinearity"), shown(bench, "Stepwise")
    steps.step.value = 1
    for panel in (collinearity, steps, bench.advice_line):
        assert not hidden(panel.body)
        assert not panel.message.text
    assert "<b>" not in steps.candidates.value + collinearity.steps.value


def test_the_panels_stand_alone():
    for kind in (rw.CollinearityPanel, rw.StepwisePanel):
        panel = kind("petrol")
        assert panel.result
        assert "No and SG are exactly dependent" in panel.notes.text
        assert hidden(panel.use)
        panel.close()


def press(bench):
    assert bench.advice
    label = bench.advice_line.apply.description
    bench.advice_line.apply.click()
    assert bench.advice
    return label


def test_the_advice_mends_the_table_first_and_then_picks_the_criterion(explore):
    data = planted("skew", 0, n=20, k=6).assign(leak=lambda d: 2 * d["y"] + 0.01 * d["x1"] ** 2)
    bench = explore(data.assign(y=data["y"] ** 2, leak=data["leak"] ** 2), "y")
    assert [press(bench) for _ in range(3)] == ["Leave out leak", "Use log(y)", "Use Rp"]
    assert bench.model.spec.table.keywords() == {"transforms": {"y": "log"}}
    assert bench.model.procedure.selector == "rp"
    assert hidden(bench.advice_line.apply)
    assert "20 rows are few" in bench.advice_line.evidence.text


def test_the_advice_follows_the_table(explore):
    bench = explore(planted("clean", 0), "y")
    assert not bench.advice.findings
    assert bench.advice_line.line.text == "No problem was found. Cp suits these data."
    bench.selector.load(AWKWARD["wide"], "y")
    assert press(bench) == "Go stepwise"
    assert bench.tabs.titles[bench.tabs.selected_index] == "Stepwise"
    bench.selector.transforms = {"x0": "log"}
    bench.analysis.search.job.wait()
    assert hidden(bench.advice_line.body)
    assert not bench.advice_line.message.text


def test_the_demo_shows_what_the_functions_give():
    demo = rw.CollinearityDemo(correlation=0.95, selector="bic")
    first, others = demo.to_frame(), demo.samples
    demo.again.click()
    assert demo.samples is others
    assert not demo.to_frame().equals(first)
    slopes = rw.fit(demo.to_frame(), "y").coef[1:]
    np.testing.assert_allclose(demo.coefficients.chart.layer("this").y, slopes)
    chosen = ", ".join(rw.select(demo.to_frame(), "y", selector="bic").terms)
    assert f"BIC chooses {chosen}:" in demo.verdict.text
    demo.controls["correlation"].value = 0.0
    assert demo.samples.recovery > others.recovery + 0.4
    with pytest.raises(rw.InputError):
        demo.update(correlation=1.0)
    demo.close()


def test_the_demos_samples_obey_the_theory():
    samples = Samples(0.9, 100, "cp", 0)
    pooled = pd.concat(map(samples.table, range(100)))
    assert rw.collinearity(pooled, response="y").vif.mean() == pytest.approx(samples.vif, rel=0.05)
    assert samples.slopes.std(axis=0).mean() == pytest.approx((samples.vif / 94) ** 0.5, rel=0.15)
    assert samples.prediction_error == pytest.approx((1.01 * 98 / 94) ** 0.5, abs=0.01)
