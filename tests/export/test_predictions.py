import csv
import io

import lasio
import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from regsel_widgets.export.files import to_csv
from regsel_widgets.widgets.parts import visible_parts
from tests.analyses.problems import table
from tests.export.analyses import NAMES, SUM


@pytest.mark.parametrize("weights", [None, "w"])
def test_prediction_intervals_match_statsmodels(weights):
    data = table(0, k=3).assign(w=np.linspace(1, 3, 40), y=lambda d: np.exp(d["y"]))
    model = rw.fit(data, "y", ["x0", "x1"], weights=weights, transforms={"y": "log"})
    new = table(1, n=5, k=2).assign(w=[0.5, 1, 2, 3, 4])
    x = np.column_stack([np.ones(5), new[["x0", "x1"]]])
    theirs = model.to_statsmodels().get_prediction(x, weights=new["w"] if weights else None)
    expected = np.exp(theirs.summary_frame(0.1)[["mean", "obs_ci_lower", "obs_ci_upper"]])
    np.testing.assert_allclose(rw.predictions(model, new, 0.9).iloc[:, :3], expected)


def test_rows_outside_the_training_data_are_flagged():
    data = table(0, n=200, k=2, correlation=0.98)
    model = rw.fit(data, "y")
    new = {"x0": [0, 9, 9, 1.5, np.nan], "x1": [0, 0, -9, -1.5, 0]}
    flags = ["", "x0", "x0, x1", "this combination of values", ""]
    assert rw.predictions(model, new)["outside"].tolist() == flags
    assert (rw.predictions(model, data)["outside"] == "").all()
    assert list(rw.predictions(rw.fit(data, "y", estimator="ridge"), new)) == [
        "prediction",
        "lower",
        "upper",
        "outside",
        "problem",
    ]


def test_no_text_in_a_csv_becomes_a_formula():
    frame = pd.DataFrame({"=a": [-1.5, 2], "terms": [("@x", "b"), ()], "t": [" +1", "a;=2"]})
    rows = list(csv.reader(io.StringIO(to_csv(frame.set_axis(["-r", "s"])).decode("utf-8-sig"))))
    assert rows == [
        ["", "'=a", "terms", "t"],
        ["'-r", "-1.5", "'@x, b", "' +1"],
        ["s", "2.0", "intercept only", "a;=2"],
    ]


def test_the_panel_predicts_typed_values_and_follows_the_model():
    bench = rw.explore("cement")
    panel = bench.show_panel("Predict")
    panel.fields["x1"].value, panel.fields["x2"].value = "10", "50"
    assert "Predicted y: 100.4 cal/g, with a 95% prediction interval" in panel.verdict.text
    panel.fields["x1"].value = "40"
    assert "nothing like x1" in panel.verdict.text
    bench.pick(["x1"])
    assert panel.table["prediction"][0] == pytest.approx(bench.model.predict({"x1": 40}).item())
    panel.fields["x1"].value = "ten"
    assert "x1 must be a number" in panel.message.text and panel.table is None
    bench.close()


def test_a_log_in_gives_a_predicted_curve_out(tmp_path):
    data, log = table(0, k=2).set_axis(["GR", "DT", "core phi"], axis=1), lasio.LASFile()
    log.well["WELL"].value = "A-1"
    log.append_curve("DEPT", 1000 + 0.5 * np.arange(4), "ft")
    log.append_curve("GR", [0.1, np.nan, 0.3, 50])
    log.append_curve("DT", [0.0, 0.1, 0.2, 0.3])
    log.write(str(tmp_path / "a.las"))
    panel = rw.PredictPanel(data, "core phi", include=["GR", "DT"])
    panel.analysis.wait()
    panel.source.value, panel.picker.path.value = "file", str(tmp_path / "a.las")
    panel.as_las.click()
    saved = lasio.read(panel.link.file[1].decode())
    expected = rw.fit(data, "core phi").predict(log.df())
    np.testing.assert_allclose(saved["CORE_PHI_PRED"], expected, rtol=1e-9)
    np.testing.assert_array_equal(saved["CORE_PHI_OUT"], [0, np.nan, 0, 1])
    assert (saved.well["WELL"].value, saved.well["STEP"].value, saved.index_unit) == (
        "A-1",
        0.5,
        "FT",
    )
    panel.close()


@pytest.mark.parametrize(
    "title",
    ["Subsets", "Collinearity", "Stepwise", "Shrinkage", "Validation", "Six methods", "Predict"],
)
def test_each_tab_saves_its_script_tables_and_charts(data, title):
    bench = rw.explore(data[:24], "y", NAMES[:3], include=SUM)
    bench.analysis.wait()
    bench.export_toggle.value = bench.code_toggle.value = True
    getattr(bench.show_panel(title), "result", None)
    drawer, kinds = bench.export, set()
    for _, label in drawer.choice.options[2:]:
        drawer.choice.value = label
        drawer.job.wait()
        name, content = drawer.link.file
        kinds.add(kind := name.rpartition(".")[2])
        if kind == "csv":
            cells = [cell for row in csv.reader(io.StringIO(content.decode())) for cell in row]
            assert len(cells) > 3 and not any(cell.startswith("=") for cell in cells)
        assert content.startswith(
            {"png": b"\x89PNG", "py": b"import", "csv": b"\xef\xbb\xbf"}[kind]
        )
    assert kinds == {"py", "csv", "png"} - ({"png"} if title == "Predict" else set())
    assert " = rw." in bench.code_view.value
    bench.selector.drop_rows = [0]
    assert drawer.link.file is None
    bench.close()


def test_each_row_has_its_own_interval_at_its_depth_and_an_error_hides_the_model():
    data = rw.load_sample("cement").assign(DEPTH=np.arange(13.0)[::-1] + 3000)
    bench = rw.explore(data, "y", ["x1", "x2"])
    bench.analysis.wait()
    panel = bench.show_panel("Predict")
    panel.source.value = "table"
    bars = panel.chart.chart.layer("interval")
    np.testing.assert_array_equal(bars.x[::3], data["DEPTH"])
    ends = panel.table[["lower", "upper"]].assign(gap=np.nan)
    np.testing.assert_array_equal(bars.y.reshape(-1, 3), ends)
    bench.selector.where = {"y": (1000, None)}
    bench.analysis.search.job.wait()
    assert panel.message.text and panel.equation not in visible_parts(panel)
    bench.close()
