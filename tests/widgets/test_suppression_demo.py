import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from regsel_widgets import InputError, SuppressionDemo, load_sample, suppression
from regsel_widgets.demos.suppression.page import crossplots, curves_chart
from regsel_widgets.demos.suppression.venn import venn_chart
from tests.analyses.test_suppression import possible


@pytest.fixture
def demo():
    demo = SuppressionDemo()
    yield demo
    demo.close()


def test_each_preset_is_of_its_kind_and_keeps_its_digits(demo):
    for kind, button in demo.buttons.items():
        button.click()
        assert (demo.preset, demo.result.kind) == (kind, kind)
        assert f"<b>{kind.title()}" in demo.verdict.value
    assert (demo.r_y1, demo.controls["r_y1"].value) == (0.6416, 0.64)
    assert demo.weights.chart.layer("values").text == ["0.642", "−0.073", "0.735", "0.228"]


def test_a_slider_stops_at_the_edge_and_says_so(demo):
    demo.controls["r_12"].value = -0.9
    assert demo.r_12 == demo.controls["r_12"].value == -0.54
    assert "At the edge" in demo.story.text and "−0.547" in demo.story.text
    demo.controls["r_12"].value = -0.5
    assert "edge" not in demo.story.text and demo.preset is None


def test_no_run_of_moves_leaves_the_possible_region(demo):
    rng = np.random.default_rng(0)
    for move in range(120):
        demo.panel = ["curves", "venn", "crossplots"][move % 3]
        value = rng.choice([-1, 1, 0, rng.integers(-100, 101) / 100])
        demo.controls[rng.choice(["r_y1", "r_y2", "r_12"])].value = value
        a, b, c = demo.r_y1, demo.r_y2, demo.r_12
        assert np.linalg.eigvalsh([[1, a, b], [a, 1, c], [b, c, 1]])[0] > -1e-9
        assert (demo.result.r_12, demo.message.text) == (c, "")


def test_code_sets_three_at_once_and_is_refused_the_impossible(demo):
    demo.update(r_y1=0.9, r_y2=0.9, r_12=0.8)
    with pytest.raises(InputError, match="No data can"):
        demo.r_12 = 0
    with pytest.raises(InputError, match="No data can"):
        demo.update(r_y1=-0.9, r_12=0.7)
    assert (demo.r_y1, demo.r_12, demo.result.r_12) == (0.9, 0.8, 0.8)
    demo.update(preset="net", r_12=0.2)
    assert (demo.r_y1, demo.r_12, demo.result.kind) == (0.6416, 0.2, "cooperative")


def test_choosing_a_pair_loads_it():
    demo = SuppressionDemo(load_sample("rock").rename(columns={"area": "<i>"}), "perm")
    assert (demo.result.kind, demo.names) == ("net", ("perm", "peri", "<i>"))
    assert "&lt;i&gt;" in demo.verdict.value
    demo.menu.value = 2
    assert demo.result.r2 == approx(demo.pairs.r2[2])
    demo.controls["r_12"].value = 0.5
    assert demo.pair is demo.menu.value is None
    with pytest.raises(InputError, match="no pair 3"):
        demo.pair = 3


@given(possible, st.floats(-0.99, 0.99))
def test_the_shaded_regions_agree_with_the_kinds(correlations, shift):
    a, b, _ = correlations
    r_12 = a * b + shift * np.sqrt((1 - a**2) * (1 - b**2))
    found = suppression(a, b, r_12)
    if found.kind != "none":
        bands = np.asarray(curves_chart(found).layer(found.kind).x)
        assert ((bands[:, 0] - 0.003 <= r_12) & (r_12 <= bands[:, 1] + 0.003)).any()


def test_the_crossplots_show_the_correlations_in_their_titles():
    for chart in crossplots(suppression(0.6416, -0.073, -0.4)):
        rows = chart.layer("rows")
        stated = float(chart.title.split()[-1].replace("−", "-"))
        assert np.corrcoef(rows.x, rows.y)[0, 1] == approx(stated, abs=5e-4)


@given(possible)
def test_the_venn_diagram_is_to_scale_or_says_that_it_is_not(correlations):
    found = suppression(*correlations)
    chart = venn_chart(found)
    assert ("No areas" in chart.title) == found.enhancement
    grid = np.add.outer(np.linspace(-1, 1, 201), 1j * np.linspace(-1, 1, 201))
    response = grid[abs(grid) < 1]
    rings = [chart.layer(f"ring {place}") for place in (1, 2)]
    first, second = (abs(response - (r.x + 1j * r.y)[1:].mean()) < 1 for r in rings)
    assert (first.mean(), second.mean()) == approx((found.r_y1**2, found.r_y2**2), abs=0.005)
    if not found.enhancement and "too large" not in chart.note:
        assert (first | second).mean() == approx(found.r2, abs=0.015)
