import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from regsel_widgets.pages.methods import comparison_table, decision_path
from regsel_widgets.pages.methods_rows import RowCharts

QUICK = {"tune": False, "epochs": 100, "n_folds": 3}


def synthetic_log(n=60):
    rng = np.random.default_rng(0)
    por = rng.uniform(5, 30, n)
    table = pd.DataFrame({"Depth": 3000 + np.arange(n) / 2, "por": por})
    table["<i>well</i>"] = np.repeat(["A", "B", "C"], n // 3)
    return table.assign(perm=np.exp(por / 4), facies=np.where(por > 15, "<b>sand</b>", "shale"))


@pytest.fixture
def panel():
    panel = rw.MethodsPanel(synthetic_log(), "perm", ["por"], **QUICK)
    yield panel
    panel.close()


def test_it_opens_on_what_the_function_gives(panel):
    found = rw.compare_methods(synthetic_log(), "perm", ["por"], progress=False, **QUICK)
    assert repr(panel.result) == repr(found)
    assert panel.verdict.text == " ".join(found.verdict)
    assert "● strong, over 30: try classes" in panel.path.value
    panel.method_switch.value = "BPNN"
    np.testing.assert_allclose(panel.agreement.chart.layer("learning").y, found.held_out.BPNN)
    panel.rows_switch.value = False
    np.testing.assert_allclose(panel.errors.chart.layer("learning").y, found.residuals.BPNN)
    track = panel.track.chart
    np.testing.assert_allclose(track.layer("learning").x, found.predictions.BPNN)
    assert track.y.limits[0] > track.y.limits[1] > 2990


def test_dragging_a_bound_counts_at_once_and_refits_on_the_drop(panel):
    assert panel.result.suggested_bounds
    panel.convert.click()
    before = panel.result
    assert before.task == "classification" and panel.target.value == "bounds"
    panel.histogram.on_drag("bounds", 1, np.log10(500), 0)
    assert f"above 500: {(synthetic_log().perm > 500).sum()} rows" in panel.histogram.chart.note
    assert panel.result is before
    panel.histogram.drop()
    assert panel.result.classes.bounds == panel.bounds == (before.classes.bounds[0], 500)
    panel.bounds_field.value = "50, 200"
    counts = panel.result.confusion[panel.method_switch.value].to_numpy()
    assert panel.agreement.chart.layer("counts").text == [str(n) for n in counts[counts > 0]]


@pytest.mark.parametrize(("text", "message"), [("1,000", "Write the bounds"), ("1e9", "one class")])
def test_bad_bounds_are_explained_and_can_be_corrected(panel, text, message):
    panel.target.value = "bounds"
    panel.job.wait()
    panel.bounds_field.value = text
    panel.job.wait()
    assert message in panel.message.text
    panel.bounds_field.value = "50"
    assert panel.result.classes.bounds == (50,) and not panel.message.text


def test_prediction_rows_by_a_well_or_a_mask(panel):
    panel.holdout_menu.label = "<i>well</i> = C"
    assert (panel.result.predictions.role == "prediction").sum() == 20
    assert len(panel.agreement.chart.layer("prediction").x) == 20
    panel.holdout = np.arange(60) < 5
    assert panel.result.n_rows == 55 and panel.holdout_menu.label == "those given in code"


def test_the_curve_belongs_to_the_current_settings(panel):
    curve = panel.reduce()
    assert panel.curve_verdict.text == str(curve.verdict) and curve.terms == ("por",)
    np.testing.assert_allclose(panel.curve_view.chart.layer("sizes").y, curve.table.cv_rmse)
    panel.bounds = [50]
    assert panel.curve_verdict.text == "" and panel.reduce().checker == "C-SVM"


def test_labels_work_in_the_workbench_though_the_search_fails():
    bench = rw.explore(synthetic_log(), "facies", ["por"])
    with pytest.raises(rw.InputError, match="Six methods tab"):
        bench.result  # noqa: B018
    panel = bench.show_panel("Six methods")
    panel.update(**QUICK)
    assert panel.result.recommended == "BAYSD" and not panel.message.text
    assert "&lt;b&gt;sand" in panel.parameters.value
    assert "<b>sand" not in panel.parameters.value + panel.notes.value
    panel.holdout_menu.label = "the last fifth"
    bench.selector.columns.assign("response", "perm")
    assert panel.result.task == "regression" and panel.result.n_rows == 48
    bench.selector.load("cement")
    assert panel.result.n_rows == 13 and panel.holdout is None
    bench.close()


def test_the_table_fills_in_and_nothing_is_recommended_before_the_end(monkeypatch):
    monkeypatch.setattr("regsel_widgets.core.watch.REPORT_EVERY", 0)
    early = []
    options = {"progress": lambda update: update.so_far and early.append(update.so_far())}
    rw.compare_methods(synthetic_log(), "perm", ["por"], **QUICK | options)
    grades = comparison_table(early[0])["Shi's grade"].to_dict()
    assert grades == {"MRA": "low", "R-SVM": "to come…", "BPNN": "to come…", "trivial": "low"}
    assert decision_path(early[0])[-1].branches[-1] == ("recommended: …", False)


def test_a_long_log_is_drawn_as_curves_with_its_gaps_predicted():
    table = synthetic_log(1800).assign(perm=lambda t: t.por - 10)
    table.loc[100:399, "perm"] = np.nan
    found = rw.compare_methods(table, "perm", ["por"], methods="MRA", progress=False)
    charts = RowCharts(found, "MRA")
    filled, curve = map(charts.track().layer, ["prediction", "curve"])
    np.testing.assert_allclose(
        [filled.x, filled.y], [table.por[100:400] - 10, table.Depth[100:400]]
    )
    assert len(curve.x) <= 1500 and np.isfinite(curve.x).all() and np.isnan(curve.y).any()
    assert not np.isin(curve.y, filled.y).any()
    assert charts.errors().y.label == "error"
