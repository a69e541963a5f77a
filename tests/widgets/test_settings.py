"""The widgets' keywords and Settings, and work that is done only on demand."""

import ast

import pandas as pd
import pytest
import traitlets

import regsel_widgets as rw
from regsel_widgets.core.search import best
from tests.analyses.problems import table

PANELS = [name for name in rw.__all__ if name.endswith("Panel")]
DEMOS = [name for name in rw.__all__ if name.endswith("Demo")]
QUICK = {
    "ValidationPanel": {"n_resamples": 3},
    "MethodsPanel": {"tune": False, "epochs": 10, "n_folds": 2},
}


@pytest.fixture
def opened():
    widgets = []
    yield lambda widget: widgets.append(widget) or widget
    for widget in reversed(widgets):
        widget.close()


@pytest.mark.parametrize("name", [*PANELS, *DEMOS, "explore", "DataSelector", "CriterionChooser"])
def test_every_widget_refuses_a_keyword_that_it_would_ignore(name):
    with pytest.raises(rw.InputError, match="'colour'"):
        getattr(rw, name)(colour="red")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rw.explore("cement", "y", selector="aic"), "no option 'selector'.*criterion"),
        (lambda: rw.explore("cement", stepwise={"directions": "both"}), "no option 'directions'"),
        (lambda: rw.explore("cement", n_jobs=0), "n_jobs must be"),
        (lambda: rw.ShrinkagePanel(estimator="ols"), "estimator cannot be 'ols'"),
        (lambda: rw.StepwisePanel(criterion="press"), "criterion cannot be 'press'"),
        (lambda: rw.SubsetsPanel(seed=1), "no option 'seed'"),
        (lambda: rw.LordsParadoxDemo(weights="w"), "Columns need a table"),
        (lambda: rw.SuppressionDemo(response="y"), "Columns need a table"),
    ],
)
def test_keywords_that_cannot_be_honoured_are_refused(make, message):
    with pytest.raises(rw.InputError, match=message):
        make()


def test_a_panels_keywords_reach_its_function_and_its_controls(opened):
    cement = rw.load_sample("cement")
    panel = opened(rw.ShrinkagePanel(estimator="pcr", components=2))
    assert panel.model.coef.equals(rw.fit(cement, "y", estimator="pcr", components=2).coef)
    assert (panel.method.value, panel.sliders["components"].value) == ("pcr", 2)
    panel = opened(rw.ValidationPanel(seed=7, view="stability", n_resamples=30))
    assert panel.result.table.equals(rw.stability(cement, "y", seed=7, n_resamples=30).table)
    assert not panel.result.table.equals(rw.stability(cement, "y", n_resamples=30).table)
    assert panel.resamples.label == "30"
    panel = opened(rw.StepwisePanel(direction="backward", criterion="aic"))
    assert panel.result.table["term"].tolist() == ["x3"] and panel.criterion.label == "AIC"
    assert opened(rw.CollinearityPanel(threshold=2)).result.pruning.survivors == ("x2", "x3")


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_explore_takes_n_jobs(explore, monkeypatch, n_jobs):
    rank, threads = best.rank_by_deviance, []

    def counting(space, n_best, watch, *rest):
        threads.append(watch.threads)
        return rank(space, n_best, watch, *rest)

    monkeypatch.setattr(best, "rank_by_deviance", counting)
    assert explore(n_jobs=n_jobs).model.terms == ("x1", "x2") and threads == [n_jobs]


def test_panels_that_follow_one_analysis_have_their_own_settings(explore, opened):
    bench = explore()
    first = opened(rw.ShrinkagePanel(bench.analysis, estimator="huber", chosen_subset=True))
    second = opened(rw.ShrinkagePanel(bench.analysis))
    bench.chooser.criterion = "aic"
    assert (first.model.procedure.estimator, first.model.terms) == ("huber", ("x1", "x2", "x4"))
    assert second.model.rule == "hkb" and "shrinkage" not in bench.settings
    for arguments, keywords in [(["y"], {}), ([], {"criterion": "bic"})]:
        with pytest.raises(rw.InputError):
            rw.ShrinkagePanel(bench.analysis, *arguments, **keywords)


def test_the_settings_of_every_tab_are_plain_data_that_reopen_the_workbench(explore):
    bench = explore("petrol", "Y", ["VP", "V10", "EP"], criterion="bic", where={"EP": (250, None)})
    bench.selector.edit(include="VP", transforms={"Y": "log"})
    bench.pick(["VP", "EP"])
    bench.subsets.model_view.page.value, bench.plot.zoom = "Q-Q", False
    bench.show_panel("Collinearity").threshold.value = 3
    steps = bench.show_panel("Stepwise")
    steps.direction.value = "forward"
    steps.settle(60)
    steps.step.value = 1
    bench.show_panel("Shrinkage").method.value = "pcr"
    bench.show_panel("Validation").update(view="noise", n_resamples=20, seed=3)
    bench.show_panel("Six methods").update(bounds=[20], **QUICK["MethodsPanel"])
    bench.show_panel("Predict").fields["EP"].value = "300"

    settings = ast.literal_eval(repr(bench.settings))
    assert {"subsets", "collinearity", "stepwise", "shrinkage", "validation"} < settings.keys()
    again = explore(bench.data, **settings)
    assert again.settings == settings and again.tabs.selected_index == 6
    for title in bench.tabs.titles:
        first, second = (each.show_panel(title) for each in (bench, again))
        assert repr(first.result) == repr(second.result)
    assert again.panels["Stepwise"].step.value == 1 and again.model.terms == ("VP", "EP")
    assert (again.subsets.model_view.page.value, again.plot.zoom) == ("Q-Q", False)


def test_a_refused_value_leaves_the_trait_and_the_settings(explore):
    bench = explore()
    for widget, name, value in [(bench.chooser, "n_best", 0), (bench.selector, "drop_rows", ["a"])]:
        before = getattr(widget, name)
        with pytest.raises(rw.InputError):
            setattr(widget, name, value)
        assert getattr(widget, name) == before and bench.settings == {"response": "y"}


def test_two_selectors_can_be_linked_both_ways(opened):
    first, second = opened(rw.DataSelector()), opened(rw.DataSelector())
    traitlets.link((first, "predictors"), (second, "predictors"))
    first.predictors = ["x1", "x2"]
    assert second.choice.table.spec.predictors == ("x1", "x2")


@pytest.mark.parametrize("name", ["StepwisePanel", "ShrinkagePanel", "MethodsPanel"])
def test_a_panel_does_not_wait_for_a_search_that_it_does_not_need(name, opened, monkeypatch):
    def endless(space, n_best, watch, *_):
        assert watch.cancel.wait(60)
        raise rw.InputError("cancelled")

    monkeypatch.setattr(best, "rank_by_deviance", endless)
    panel = opened(getattr(rw, name)(table(0, n=200, k=60), "y", **QUICK.get(name, {})))
    assert panel.result.n_rows == 200 and panel.analysis.search.request is None


def test_a_tab_behind_does_no_work_until_it_is_needed(explore):
    bench = explore()
    bench.show_panel("Shrinkage")
    bench.selector.drop_rows = [0]
    assert bench.analysis.search.request is None
    assert bench.model.n_rows == 12


def test_a_forced_term_holds_on_every_tab_or_the_tab_says_that_it_cannot(explore):
    bench = explore("longley", include="Population", six_methods=QUICK["MethodsPanel"])
    assert "Population" in bench.show_panel("Collinearity").result.pruning.best.terms
    assert "Population" in bench.show_panel("Stepwise").result.best.terms
    validation = bench.show_panel("Validation")
    validation.update(n_resamples=3)
    assert all("Population" in terms for terms in validation.result.table["terms"].drop("mean"))
    validation.update(view="stability", selector="lasso")
    assert validation.result.inclusion["Population"] == 1
    methods = bench.show_panel("Six methods")
    assert methods.result and "cannot force a term in" in methods.notes.text


@pytest.mark.parametrize("name", PANELS)
def test_every_panel_has_a_result_a_report_and_code(name, opened, tmp_path):
    panel = opened(getattr(rw, name)("cement", **QUICK.get(name, {})))
    assert panel.result is not None
    assert "rw.load_sample" in rw.report(panel, tmp_path / "r.html").read_text("utf-8")
    exec(rw.code(panel), scope := {})
    assert repr(scope.get("result", scope.get("model"))) == repr(panel.presented()[0])


def test_the_predict_tab_gives_its_predictions(explore):
    bench = explore()
    panel = bench.show_panel("Predict")
    panel.update(values={"x1": 10, "x2": "50"})
    pd.testing.assert_frame_equal(panel.result, rw.predictions(bench.model, {"x1": 10, "x2": 50}))


def test_a_message_names_the_control(explore):
    bench = explore(table(0, 6, 9), "y")
    assert "Give “Noise variance” or “Most terms”" in bench.subsets.message.text
