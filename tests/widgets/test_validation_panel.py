import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from tests.analyses.problems import table


@pytest.fixture
def bench():
    bench = rw.explore("cement")
    yield bench
    bench.close()


def show(panel, view):
    panel.view.value = view
    return panel.result


def test_each_view_shows_what_its_function_gives(bench):
    panel, data = bench.show_panel("Validation"), bench.data
    panel.resamples.value = 20
    calls = {
        "comparison": rw.compare_selectors,
        "stability": rw.stability,
        "noise": rw.noise_check,
        "apparent": rw.apparent_mape,
    }
    for view, call in calls.items():
        expected = call(data, "y", n_resamples=20)
        pd.testing.assert_frame_equal(show(panel, view).table, expected.table)
        assert panel.verdict.text == " ".join(expected.verdict)
    result, chart = show(panel, "comparison"), panel.charts[0].chart
    assert chart.layer("recommended").x.tolist() == [result.table["rmse"][result.recommended]]
    least = result.table["rmse"].min()
    starts, ends = chart.layer("reach").x.T
    for at, end in enumerate(ends):
        assert (starts[at:].min() > least * (1 + 1e-9)) == (end in chart.layer("clearly worse").x)


def test_it_follows_the_criterion_and_its_own_controls(bench):
    panel = bench.show_panel("Validation")
    first = show(panel, "stability")
    panel.again.click()
    assert not panel.result.inclusion.equals(first.inclusion)
    bench.chooser.criterion, bench.chooser.max_size = "bic", 1
    assert panel.result.label == "BIC" and panel.result.table["p"].max() == 2
    panel.selector.value, panel.blocks.value = "full", True
    assert (panel.result.inclusion == 1).all()
    assert "blocks of consecutive rows" in panel.notes.text


def test_names_stay_text_and_errors_show_in_place():
    panel = rw.ValidationPanel(table(0, k=3).rename(columns={"x0": "<b>x</b>", "x1": 3}), "y")
    show(panel, "stability")
    assert "&lt;b&gt;x" in panel.table.value and "<b>" not in panel.verdict.value
    with pytest.raises(rw.InputError):
        show(panel, "apparent")
    assert "MAPE is undefined" in panel.message.text
    assert np.sum(show(panel, "noise").shuffled > 0) and not panel.message.text
    panel.close()


def test_the_model_view_resamples_only_when_asked():
    data = rw.load_sample("cement")
    view = rw.ModelView(rw.fit(data, "y", estimator="ridge"))
    assert "lower" not in view.table.value and view.job.progress is None
    view.resample.click()
    view.job.wait()
    assert "lower" in view.table.value and "200 bootstrap resamples" in view.caveat.text
    view.model = rw.select(data, "y")
    view.job.wait(60)
    assert "allow for the selection" in view.caveat.text
    view.close()
