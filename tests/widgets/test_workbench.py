import time
from dataclasses import replace

import ipywidgets as w
import numpy as np
import pandas as pd
import pytest
import traitlets

import regsel_widgets as rw
from regsel_widgets.core.search import best as searching
from regsel_widgets.widgets import data_selector
from regsel_widgets.widgets.controls import typed_number
from tests.analyses.problems import table

HOSTILE = ["<img src=x onerror=alert(1)>", "=1+1", 'a"); print("b', "it's", 3]


def click(chart, key, wanted):
    chart.click(key, list(chart.chart.layer(key).ids).index(wanted))


def hidden(widget):
    return "rw-hidden" in widget._dom_classes


def rebuilt(bench):
    namespace = {"data": bench.data}
    exec(bench.code, namespace)
    return namespace["model"]


def test_it_opens_on_a_result(explore):
    bench = explore()
    assert bench.model.terms == ("x1", "x2")
    assert bench.subsets.model_view.equation.text == "y = 52.58 + 1.468 x1 + 0.6623 x2"
    chart = bench.plot.chart.chart
    assert chart.layer("choice").x == [3]
    assert chart.layer("choice").y == [pytest.approx(2.67824, abs=1e-5)]
    assert chart.layer("above").x.tolist() == [1, 2, 2]
    assert repr(bench) == "Workbench(response='y')"


def test_a_change_of_criterion_reranks_without_searching(explore, monkeypatch):
    bench = explore()
    design, search = bench.result.frame.design, searching.rank_by_deviance

    def only_on_draws(space, *arguments):
        assert space.design is not design
        return search(space, *arguments)

    monkeypatch.setattr(searching, "rank_by_deviance", only_on_draws)
    bench.chooser.controls["criterion"].value = "aic"
    assert bench.model.terms == ("x1", "x2", "x4")
    assert bench.plot.chart.chart.y.label == "AIC"
    assert "BIC would choose x1, x2" in bench.subsets.verdict.text
    bench.chooser.criterion = "press"
    assert bench.result.table["press"].min() == pytest.approx(85.35112)


def test_plot_grid_table_and_ticks_select_one_subset(explore):
    bench = explore()
    panel, terms = bench.subsets, bench.result.table["terms"]
    routes = {
        4: lambda: click(bench.plot.chart, "others", 4),
        1: lambda: click(panel.grid, "held", 1),
        7: lambda: setattr(panel.table, "value", 7),
        6: lambda: setattr(panel.ticks[3], "value", False),
        3: panel.back.click,
    }
    for row, act in routes.items():
        act()
        assert bench.model.terms == panel.model_view.model.terms == terms[row]
        assert panel.table.value == bench.plot.chart.chart.layer("shown").ids[0] == row
        assert tuple(tick.description for tick in panel.ticks if tick.value) == terms[row]


def test_a_subset_ticked_by_hand_appears_on_the_plot(explore):
    bench = explore()
    bench.pick(["x1", "x3", "x4"])
    assert bench.plot.chart.chart.layer("by hand").y == [pytest.approx(3.49682, abs=1e-5)]
    assert "Your pick: x1, x3, x4 (Cp 3.497 at p = 4)" in bench.subsets.verdict.text


def test_ticks_keep_hierarchy_and_refuse_a_dependency(explore):
    bench = explore("cement", "y ~ x1 * x3 + x2")
    bench.pick([])
    bench.subsets.ticks[3].value = True
    assert bench.model.terms == ("x1", "x3", "x1:x3")
    bench.subsets.ticks[0].value = False
    assert bench.model.terms == ("x3",)
    bench = explore("petrol")
    bench.pick(["No"])
    bench.subsets.ticks[1].value = True
    assert "No and SG cannot be fitted together" in bench.subsets.refusal.text
    assert bench.model.terms == ("No",) and not bench.subsets.ticks[1].value


def test_a_clicked_row_is_left_out_visibly_and_reversibly(explore):
    data = table(0, k=3).set_axis(range(100, 140))
    data.loc[102, "x1"] = np.nan
    bench = explore(data, "y")
    before, view = bench.result.table, bench.subsets.model_view
    view.page.value = "Residuals"
    click(view.chart, "rows", 5)
    pd.testing.assert_frame_equal(bench.result.table, rw.best_subsets(data.drop(105), "y").table)
    assert "row 105" in bench.selector.left_out.text
    click(view.chart, "left out", 5)
    pd.testing.assert_frame_equal(bench.result.table, before)
    click(view.chart, "rows", 9)
    bench.selector.restore.click()
    assert bench.result.n_rows == 39


@pytest.mark.parametrize("sample", ["petrol", "npr1", "rock", "longley", "stackloss", "diabetes"])
def test_every_sample_draws_every_page_with_the_choice_in_view(explore, sample):
    bench = explore()
    bench.selector.source.value = ("sample", sample)
    for criterion in ["cp", "r2", "adj_r2", "aic", "aicc", "bic", "press"]:
        bench.chooser.criterion = criterion
        result = bench.result
        assert bench.plot.chart.chart.layer("choice").y == [
            result.score(result.best.terms)[criterion]
        ]
    view = bench.subsets.model_view
    for _, page in view.page.options[1:]:
        view.page.value = page
        assert len(view.chart.chart.layer("rows").x) == result.n_rows


def test_the_intercept_alone_and_a_negative_cp_are_drawn(explore):
    data = table(0, k=8)
    bench = explore(data.assign(y=rw.fit(data, "y").residuals), "y")
    assert bench.model.terms == ()
    assert bench.plot.chart.chart.layer("choice").y == [pytest.approx(-7)]
    view = bench.subsets.model_view
    for _, page in view.page.options:
        view.page.value = page
    assert "no predictor to add" in view.message.text


def test_roles_treatments_and_filters_reach_the_search_and_the_code(explore):
    data = table(0, k=4).abs().assign(zone=np.resize(list("abc"), 40), code=np.resize([1, 2], 40))
    data["day"] = pd.date_range("2020", periods=40)
    bench = explore(data, "y")
    lines = bench.selector.open_section("Predictors").lines
    lines[1].role.value, lines[3].role.value = "in", "out"
    lines[0].treatment.value, lines[5].treatment.value = "log", "factor"
    bench.selector.transform.value = "sqrt"
    rows = bench.selector.open_section("Rows")
    rows.column.value, rows.levels.value = "zone", ("a", "c")
    rows.column.value, rows.low.value = "day", "2020-01-04"
    rows.weights.value = "x2"
    expected = rw.best_subsets(
        data[(data["zone"] != "b") & (data.index >= 3)],
        "y",
        ["x0", "x1", "zone", "code"],
        include="x1",
        factors="code",
        weights="x2",
        transforms={"x0": "log", "y": "sqrt"},
    )
    pd.testing.assert_frame_equal(bench.result.table, expected.table)
    pd.testing.assert_series_equal(rebuilt(bench).coef, expected.best.coef)


def test_names_stay_text_in_the_page_and_the_code(explore, capsys):
    data = table(0, k=4).set_axis(HOSTILE, axis=1)
    bench = explore(data, 3, include=HOSTILE[:3], transforms={}, criterion="bic")
    for section in bench.selector.toggles:
        bench.selector.open_section(section)
    bench.code_toggle.value = True
    pages = [x.value for x in w.widget._instances.values() if isinstance(x, w.HTML)]
    assert any("&lt;img" in page for page in pages)
    assert not any("<img src=x" in page for page in pages)
    pd.testing.assert_series_equal(rebuilt(bench).coef, bench.model.coef)
    bench.pick(HOSTILE[2:4])
    assert rebuilt(bench).terms == tuple(HOSTILE[2:4])
    assert capsys.readouterr().out == ""


def test_an_error_shows_in_place_of_the_result_and_settings_survive(explore):
    bench = explore(table(0), "y", criterion="bic", include="x1")
    bench.selector.transform.value = "log"
    assert "The log of 'y' needs values above 0" in bench.subsets.message.text
    assert hidden(bench.subsets.body)
    with pytest.raises(rw.InputError, match="log of 'y'"):
        bench.result  # noqa: B018
    bench.selector.transform.value = ""
    assert bench.subsets.message.text == "" and not hidden(bench.subsets.body)
    assert bench.result.spec.options["criterion"] == "bic" and "x1" in bench.model.terms
    bench.chooser.controls["tolerance"].value = "lots"
    assert "Tolerance must be a number" in bench.chooser.message.text
    bench.chooser.controls["tolerance"].value = ""
    assert (bench.chooser.message.text, bench.chooser.controls["tolerance"].value) == ("", "1")


def test_a_bug_shows_in_the_widget_and_is_logged(explore, monkeypatch, caplog):
    bench = explore()
    monkeypatch.setattr(searching, "rank_by_deviance", lambda *_: 1 / 0)
    bench.chooser.n_best = 3
    assert "ZeroDivisionError" in bench.subsets.message.text and hidden(bench.subsets.body)
    assert caplog.records[0].exc_info[0] is ZeroDivisionError
    caplog.clear()


def test_files_by_path_and_upload_and_a_bad_one_loses_nothing(explore, tmp_path):
    data = table(0, k=2).round(3)
    text = data.to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "a.csv").write_text(text + "n.d.;1;1\n")
    bench = explore()
    files = bench.selector.open_section("File")
    files.picker.path.value = str(tmp_path / "a.csv")
    assert (files.controls["sep"].value, files.controls["decimal"].value) == (";", ",")
    assert "'n.d.'" in bench.subsets.message.text
    files.controls["na_values"].value = "n.d."
    pd.testing.assert_frame_equal(bench.result.table, rw.best_subsets(data, "y").table)

    def upload(name, content):
        sent = {"name": name, "type": "", "size": len(content), "last_modified": 0}
        files.picker.upload.set_state({"value": [sent | {"content": memoryview(content)}]})

    upload("empty.csv", b"")
    assert "empty" in files.message.text and bench.result.n_rows == 40
    upload("b.csv", data[:20].to_csv(index=False).encode())
    assert files.message.text == "" and bench.result.n_rows == 20
    assert "missing" in bench.selector.open_section("Preview").cells.value


def slow_table():
    return table(0, n=300, k=110, noise=20)


def test_long_work_shows_its_best_so_far_and_can_be_cancelled(explore):
    bench = explore()
    bench.selector.load(slow_table(), "y")
    deadline = time.monotonic() + 60
    while bench.analysis.search.value is None:
        assert time.monotonic() < deadline
        assert "rw-stale" in bench.subsets.body._dom_classes or bench.analysis.search.value
        time.sleep(0.01)
    assert (
        not hidden(bench.subsets.job_bar) and "Searching about" in bench.subsets.job_bar.text.text
    )
    bench.subsets.job_bar.cancel.click()
    assert not bench.result.exact and hidden(bench.subsets.job_bar.cancel)
    assert "was cancelled" in bench.subsets.notes.text
    assert rebuilt(bench).terms == bench.model.terms


def test_cancelled_work_can_run_again_and_is_not_reused(explore, monkeypatch):
    bench, search = explore(), searching.rank_by_deviance

    def cancelled_once(space, n_best, watch, *rest):
        monkeypatch.setattr(searching, "rank_by_deviance", search)
        watch.cancel.wait(30)
        found = search(space, n_best, watch, *rest)
        return replace(found, proven=~found.proven, stop=watch.stopped)

    for seed, resume in enumerate(
        [bench.subsets.job_bar.again.click, lambda: bench.chooser.set_trait("criterion", "bic")]
    ):
        monkeypatch.setattr(searching, "rank_by_deviance", cancelled_once)
        bench.selector.load(table(seed, k=4), "y")
        bench.subsets.job_bar.cancel.click()
        assert not bench.result.exact and not hidden(bench.subsets.job_bar)
        resume()
        assert bench.result.exact and hidden(bench.subsets.job_bar)


def test_a_frame_that_was_edited_or_reassigned_can_be_taken_up(explore, monkeypatch):
    frames = {"df": table(0, k=3)}
    monkeypatch.setattr(data_selector, "_notebook_frames", lambda: frames)
    bench = explore(frames["df"], "y", include="x1")
    before, menu = bench.model.coef, bench.selector.source
    assert menu.label == "df (notebook)"
    frames["df"]["y"] *= 2
    for scale in (2, 6):
        bench.selector._list_sources()  # As after each cell.
        assert menu.label == "df (as it was)"
        pd.testing.assert_series_equal(rebuilt(bench).coef, bench.model.coef)
        menu.label = "df (notebook)"
        pd.testing.assert_series_equal(bench.model.coef, scale * before)
        assert menu.label == "df (notebook)" and bench.selector.include == ("x1",)
        frames["df"] = frames["df"].assign(y=3 * frames["df"]["y"])
    del bench.selector.data["x0"]
    for section in bench.selector.toggles:
        bench.selector.open_section(section)
    assert "x0" in bench.data


def test_numbers_in_the_responses_units_do_not_outlive_it(explore):
    bench = explore("cement", sigma2=6, C=50)
    assert bench.chooser.more.value
    bench.selector.columns.set_role("x3", "out")
    assert bench.result.sigma2 == 6
    bench.selector.transform.value = "log"
    expected = rw.best_subsets(bench.data, "y", ["x1", "x2", "x4"], transforms={"y": "log"})
    pd.testing.assert_frame_equal(bench.result.table, expected.table)
    assert bench.chooser.controls["sigma2"].value == "" and bench.chooser.C == "quartile"


def test_typed_numbers_are_read_one_way_or_refused():
    typed = [" ", "2", "0,215", "−1.5", "1e3", "1234,567"]
    assert [typed_number("r", text) for text in typed] == [None, 2, 0.215, -1.5, 1000, 1234.567]
    for text, words in [("1,500", "Write 1500 or 1.500"), ("nan", "number"), ("1,2,3", "number")]:
        with pytest.raises(rw.InputError, match=words):
            typed_number("r", text)


def test_each_widget_works_alone_and_links_through_traits():
    selector, chooser, plot = rw.DataSelector("cement"), rw.CriterionChooser("bic"), rw.CpPlot()

    def search(name):
        return rw.best_subsets(selector.data, selector.response, criterion=name)

    traitlets.dlink((chooser, "criterion"), (plot, "result"), search)
    assert plot.chart.chart.y.label == "BIC"
    chooser.controls["criterion"].value = "adj_r2"
    click(plot.chart, "best", 3)
    assert plot.selected == ("x1", "x2")
    selector.response_menu.value = "x1"
    assert selector.choice.table.spec.response == "x1"
    selector.data = table(0).rename(columns={"x1": "z"})
    assert selector.response_menu.value == "y"
    panel = rw.SubsetsPanel("cement", criterion="aic")
    assert panel.model.terms == ("x1", "x2", "x4")
    for widget in (selector, chooser, plot, panel):
        widget.close()
