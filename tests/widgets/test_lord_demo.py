import ipywidgets as w
import numpy as np
import pytest
from pytest import approx

from regsel_widgets import InputError, LordsParadoxDemo, lords_paradox
from regsel_widgets.demos.lord.page import LAYERS
from regsel_widgets.demos.lord.tour import STEPS
from tests.analyses.test_lord import table


@pytest.fixture
def demo():
    demo = LordsParadoxDemo()
    yield demo
    demo.close()


def hidden(widget):
    return "rw-hidden" in widget._dom_classes


def test_it_opens_on_the_paradox_and_follows_sliders_and_code(demo):
    assert "3.20 = 0.00 + (1 − 0.600) × 8.00" in demo.estimates.value
    demo.controls["correlation"].value = 0.75
    assert demo.result.ancova == approx(2)
    outside = w.FloatSlider(4)
    w.link((outside, "value"), (demo, "gap"))
    assert (demo.controls["gap"].value, demo.result.ancova) == approx((4, 1))
    again = lords_paradox(demo.to_frame(), "before", "after", "group")
    assert again.table.to_numpy() == approx(demo.result.table.to_numpy())


def test_a_browsers_rounding_noise_is_not_sent_back(demo):
    demo.controls["gap"].value = 7.299999999999999
    assert (demo.gap, demo.controls["gap"].value) == (7.3, 7.299999999999999)


def test_draw_again_keeps_exact_estimates_and_changes_free_ones(demo):
    before = demo.result.study.before
    demo.again.click()
    assert demo.result.study.before != approx(before) and demo.result.ancova == approx(3.2)
    demo.controls["exact"].value = False
    assert demo.result.ancova != approx(3.2)


def test_switches_draw_lines_with_the_fitted_slopes(demo):
    for switch in demo.switches.values():
        switch.value = True
    assert demo.layers == tuple(LAYERS)
    for key, slope in zip(LAYERS, [0.6, 1 / 0.6, 1, 0.8], strict=True):
        line = demo.crossplot.chart.layer(key)
        assert np.diff(line.y) / np.diff(line.x) == approx(slope, abs=0.01)
    demo.update(correlation=0, gap=0, n=10)  # A circle, with no major axis.
    assert np.isnan(demo.crossplot.chart.layer("major_axis").y).all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"origin": "existing"}, "Statistician 2 is 3.2 kg too high"),
        ({"origin": "baseline"}, "Statistician 1 is 3.2 kg too low"),
        ({"origin": "baseline", "gap": 0}, "both centre"),
        ({"origin": "random"}, "both centre"),
    ],
)
def test_the_origin_decides_who_is_right(demo, settings, words):
    demo.tabs.selected_index = 1
    demo.update(**settings, effect=2)
    assert words in demo.judgement.text
    assert np.ravel(demo.repeats.chart.layer("truth").x) == approx(2)
    assert demo.controls["gap"].disabled == (demo.origin == "random")


@pytest.mark.parametrize("telling", ["dining", "facies"])
def test_the_tour_asks_before_it_reveals(demo, telling):
    demo.update(telling=telling, gap=1)
    demo.start.click()
    seen = []
    for number, step in enumerate(STEPS, 1):
        assert (demo.step, demo.tour.next.disabled) == (number, True)
        assert demo.tour.text.text.endswith("?") and hidden(demo.tabs) == step.hides_results
        demo.tour.choices[step.answer if number % 2 else 0].click()
        assert demo.tour.text.text.startswith("✓" if number % 2 else "✗") and not hidden(demo.tabs)
        seen.append(demo.scenario.expected)
        demo.controls[step.free].value = demo.controls[step.free].max
        assert demo.step == number
        demo.tour.next.click()
    assert np.array(seen) == approx(np.array([(0, 3.2), (0, 0.8), (0, 3.2), (-3.2, 0), (0, 0)]))
    assert demo.step == 0 and hidden(demo.tour)


def test_a_setting_that_would_falsify_a_step_ends_the_tour(demo):
    demo.update(step=1, prediction=2)
    demo.effect = 2
    assert (demo.step, demo.result.change) == (0, approx(2))


def test_a_refused_update_changes_nothing(demo):
    for bad in [{"n": 5}, {"telling": "data"}, {"gapp": 1}, {"before": "x"}, {"prediction": 9}]:
        with pytest.raises(InputError):
            demo.update(gap=1, **bad)
        assert (demo.gap, demo.result.ancova) == (8, approx(3.2))


def test_own_columns_are_shown_as_text_and_errors_leave_no_stale_result():
    data = table(rows=3000).rename(columns={"pre": "<b>x</b>", "post": 2020})
    demo = LordsParadoxDemo(data, drop_rows=[0])
    assert demo.result.ancova == approx(lords_paradox(data[1:], "<b>x</b>", 2020, "arm").ancova)
    assert "&lt;b&gt;x" in demo.estimates.value and "of 2,999" in demo.crossplot.chart.note
    demo.controls["after"].value = "<b>x</b>"
    assert demo.result is None and "different columns" in demo.message.text
    demo.controls["after"].value = "w"
    assert demo.result.study.names[1] == "w" and not demo.message.text
    demo.start.click()
    assert (demo.telling, demo.step) == ("dining", 1)
    with pytest.raises(InputError, match="one with two groups"):
        LordsParadoxDemo(data.drop(columns="arm"))
