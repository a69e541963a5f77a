"""Every tab of the Workbench, under random use and on awkward tables."""

import random
import threading

import ipywidgets as w
import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from regsel_widgets.state import jobs
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.parts import Text, visible_parts
from tests.analyses.problems import table

TABLES = {
    "plain": table(1, k=3),
    "slow": table(0, n=300, k=110, noise=20),
    "factor": rw.load_sample("petrol"),
    "wide": table(2, n=6, k=9),
    "exact": table(3, k=3).assign(y=lambda data: data["x0"] + 2 * data["x1"]),
    "labels": table(4, k=3).assign(y=np.resize(list("abc"), 40)),
    "names": table(5, k=5).set_axis(["$a$", 0, "<b>x</b>", "Intercept", "=1+1", 2020], axis=1),
}


def load(bench, data):
    bench.selector.load(data, data.columns[-1])


def usable(widget, kind):
    """The controls that a user could reach now."""
    faded = [part for part in visible_parts(widget) if "rw-stale" in part._dom_classes]
    dead = {part for box in faded for part in visible_parts(box)}
    found = (part for part in visible_parts(widget) if isinstance(part, kind) and part not in dead)
    return [part for part in found if not getattr(part, "disabled", False)]


def use_a_control(rng, widget):
    kinds = (w.Button, w.Dropdown, w.ToggleButtons, w.ToggleButton, w.Checkbox, w.Text)
    with jobs.LOCK:
        if not (controls := usable(widget, kinds)):
            return
        control = rng.choice(controls)
        if isinstance(control, w.Button):
            control.click()
        elif isinstance(control, w.Text):
            control.value = rng.choice(["", "2", "0.5", "-1", "1e9", "many"])
        elif isinstance(control.value, bool) and not hasattr(control, "options"):
            control.value = not control.value
        elif control.options:
            control.index = rng.randrange(len(control.options))


def front(bench):
    return bench.panels[bench.tabs.titles[bench.tabs.selected_index]]


def act(rng, bench):
    selector, chooser = bench.selector, bench.chooser
    actions = [
        lambda: load(bench, rng.choice(list(TABLES.values()))),
        lambda: selector.columns.assign("response", rng.choice(list(bench.data))),
        lambda: selector.columns.set_role(
            [rng.choice(selector.columns.candidates())], rng.choice(["in", "out"])
        ),
        lambda: selector.columns.toggle_row(rng.randrange(6)),
        lambda: selector.open_section(rng.choice(list(selector.toggles))),
        lambda: setattr(bench.code_toggle, "value", not bench.code_toggle.value),
        lambda: setattr(bench.export_toggle, "value", not bench.export_toggle.value),
        lambda: use_a_control(rng, chooser),
        lambda: front(bench).job_bar.cancel.click(),
        *[lambda: bench.show_panel(rng.choice(bench.tabs.titles))] * 3,
        *[lambda: use_a_control(rng, front(bench))] * 4,
    ]
    rng.choice(actions)()


def visit(bench, title):
    """Open a tab and let its work end, cutting short the resampling."""
    panel = bench.show_panel(title)
    if title in ("Validation", "Six methods"):
        panel.job.wait(0.2)
        panel.job.cancel()
    panel.settle(60)
    assert "rw-stale" not in panel.body._dom_classes
    return panel


def join_workers():
    for thread in threading.enumerate():
        if thread.name == "regsel":
            thread.join(30)
            assert not thread.is_alive()


def assert_result_or_message(panel):
    parts = list(visible_parts(panel))
    assert all(part.chart for part in parts if isinstance(part, ChartView))
    assert (panel.body in parts) != bool(panel.message.text)
    assert any(part.text for part in parts if isinstance(part, Text))


@pytest.mark.parametrize("name", ["wide", "exact", "labels", "names"])
def test_an_awkward_table_gives_a_result_or_a_message_on_every_tab(name):
    bench = rw.explore("cement")
    for title in ["Collinearity", "Stepwise", "Shrinkage", "Predict"]:
        visit(bench, title)
    load(bench, TABLES[name])
    for title in bench.tabs.titles:
        panel = visit(bench, title)
        assert_result_or_message(panel)
        texts = [part.text for part in visible_parts(panel) if isinstance(part, Text)]
        assert "52.58" not in " ".join(texts)  # The intercept for cement.
    bench.close()


def test_the_screen_ends_on_the_settings_and_nothing_is_left_behind(monkeypatch):
    monkeypatch.setattr(jobs, "GRACE", 0.005)  # So that most changes meet running work.
    widgets, rng = set(w.widget._instances), random.Random(3)
    bench, other = rw.explore(TABLES["slow"], "y"), rw.explore("rock")
    for step in range(200):
        act(rng, rng.choice([bench, bench, other]) if step < 120 else bench)
        if step == 120:
            other.close()

    data, chooser = TABLES["plain"], bench.chooser
    load(bench, data)
    chooser.time_limit = chooser.max_size = None
    settings = ("criterion", "tolerance", "n_best")
    given = {name: getattr(chooser, name) for name in settings}
    if chooser.criterion == "sp":
        given |= {"C": chooser.C, "gamma": chooser.gamma}
    expected = rw.best_subsets(data, "y", rule=chooser.settings.rule, **given)
    pd.testing.assert_frame_equal(bench.result.table, expected.table)
    for title in bench.tabs.titles:
        assert_result_or_message(visit(bench, title))
    panels, frame = bench.panels, bench.result.frame
    assert bench.plot.result is bench.result
    assert panels["Subsets"].model_view.equation.text == expected.best.equation
    assert panels["Predict"].equation.text == expected.best.equation
    assert panels["Collinearity"].verdict.text == " ".join(
        rw.collinearity(data, response="y").verdict
    )
    for title in ["Stepwise", "Shrinkage", "Validation"]:
        assert panels[title].work.request[0].frame is frame
    assert panels["Six methods"].work.request[0] is bench.store.table

    bench.close()
    join_workers()
    assert [type(x) for key, x in w.widget._instances.items() if key not in widgets] == []


def test_collecting_a_closed_panel_does_not_wait_for_the_lock():
    panel = rw.ShrinkagePanel("cement")
    panel.settle()
    panel.close()
    collector = threading.Thread(target=panel.__del__, daemon=True)
    with jobs.LOCK:
        collector.start()
        collector.join(10)
        assert not collector.is_alive()
