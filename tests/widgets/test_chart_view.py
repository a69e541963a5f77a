import bqplot as bq
import numpy as np
import pytest

from regsel_widgets.pages.chart import Area, Axis, Chart, Labels, Line, Points
from regsel_widgets.pages.drawing import rectangles
from regsel_widgets.widgets.chart_view import ChartView


def chart(*layers, x=None, **options):
    return Chart(Axis("x", x), Axis("y"), layers, **options)


def test_an_update_sends_only_what_changed():
    view, changes = ChartView(), []
    gappy = Line("line", [0, 1, 2], [0, np.nan, 4])
    view.show(chart(gappy, Points("dots", [0, 1], [1, 2])))
    for widget in [view.figure, *view.figure.axes, *view.marks.values()]:
        widget.observe(lambda change: changes.append((change.owner, change.name)))
    view.show(chart(gappy, Points("dots", [0, 1], [1, 3])))
    assert changes == [(view.marks["dots"], "y")]


def test_a_layer_that_leaves_is_hidden_and_keeps_its_place():
    view = ChartView()
    layers = [
        Area("a", *rectangles(0, 1, 0, 1)),
        Line("b", [0, 1], [0, 1]),
        Labels("c", [0], [0], text=["c"]),
    ]
    view.show(chart(layers[0], layers[2]))
    view.show(chart(*layers))
    view.show(chart(layers[0], layers[2]))
    assert view.figure.marks == [view.marks[key] for key in "abc"]
    assert [mark.visible for mark in view.figure.marks] == [True, False, True]


def test_titles_and_legends_are_text():
    view = ChartView()
    view.show(chart(Line("a", [0], [0], legend="<i>"), title="<b>", note="<u>"))
    html = view.children[0].value + view.children[2].value
    assert all(f"&lt;{tag}&gt;" in html for tag in "ibu")


@pytest.mark.parametrize(
    ("limits", "ticks"),
    [
        ((28, 315), [50, 100, 150, 200, 250, 300]),
        ((0.3, -0.1), [-0.1, 0, 0.1, 0.2, 0.3]),
        ((6_000_000, 6_000_010), [6_000_000, 6_000_005, 6_000_010]),
    ],
)
def test_ticks_are_round_and_few_enough_to_fit(limits, ticks):
    view = ChartView()
    view.show(chart(x=limits))
    assert view.figure.axes[0].tick_values.tolist() == ticks


def test_quick_points_are_one_path_unless_they_answer_the_mouse():
    clicks = []
    view = ChartView(quick_points=True, on_click=lambda *heard: clicks.append(heard))
    view.show(chart(Points("plain", [1, 2], [3, 4]), Points("live", [1, 2], [3, 4], ids=[7, 8])))
    assert isinstance(view.marks["plain"], bq.Lines) and isinstance(view.marks["live"], bq.Scatter)
    np.testing.assert_array_equal(view.marks["plain"].y, [3, np.nan, 4, np.nan])
    view.click("live", 1)
    assert clicks == [("live", 8)]
