import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regsel_widgets as rw
from regsel_widgets.design.classes import Classes, even_bounds
from regsel_widgets.design.problem import build_problem
from regsel_widgets.design.spec import TableSpec


def problem_of(data, response, task=None, bounds=None, holdout=None, **table):
    return build_problem(data, TableSpec(response, **table), task, bounds, holdout)


@pytest.fixture
def wells():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"well": np.repeat(list("ABCD"), 6), "por": rng.uniform(5, 30, 24)})
    return table.assign(perm=np.exp(table.por / 4), facies=["shale", "sand", "coal"] * 8)


def test_a_well_is_held_out_and_the_others_become_the_groups(wells):
    problem = problem_of(wells, "perm", holdout={"well": "D"})
    assert problem.rows.tolist() == list(range(18, 24))
    assert problem.frame.design.names == ("por", "facies") and problem.frame.spec.groups == "well"
    assert problem.y.tolist() == wells.perm[18:].tolist()


@pytest.mark.parametrize("response", ["perm", "log(perm) ~ por + facies"])
def test_rows_with_no_response_are_prediction_rows(wells, response):
    wells.loc[[3, 7], "perm"] = np.nan
    problem = problem_of(wells, response, holdout=wells.index == 0)
    assert problem.rows.tolist() == [0, 3, 7] and problem.frame.design.n == 21
    first = wells.perm[0] if response == "perm" else np.log(wells.perm[0])
    np.testing.assert_allclose(problem.y, [first, np.nan, np.nan])
    assert "Predicted, and not scored: 2 prediction rows with no response." in problem.frame.notes


def test_predictors_are_screened_on_the_learning_rows(wells):
    wells["flag"] = [0.0] * 22 + [1, 2]
    wells.loc[23, "por"] = np.nan
    problem = problem_of(wells, "perm", holdout=wells.index >= 22)
    assert "flag" not in problem.frame.design.names and np.isnan(problem.x[1]).any()
    assert problem.frame.notes[0] == "Left out flag: constant."


@pytest.mark.parametrize(
    ("labels", "numbered"),
    [
        (["shale", "sand", "coal"], {1: "coal", 2: "sand", 3: "shale"}),
        (pd.Categorical(["lo", "mid", "hi"], ["lo", "mid", "hi"]), {1: "lo", 2: "mid", 3: "hi"}),
        ([2, 10, 7], {2: 2, 7: 7, 10: 10}),
        (["2", "10", "7"], {2: "2", 7: "7", 10: "10"}),
        ([0, 1, 2], {1: 0, 2: 1, 3: 2}),
        ([True, False, True], {1: False, 2: True}),
        (["1", "2", "2a"], {1: "1", 2: "2", 3: "2a"}),
    ],
)
def test_classes_are_numbered_from_one(wells, labels, numbered):
    wells["y"] = pd.Series(labels).iloc[np.arange(24) % 3].array
    problem = problem_of(wells, "y ~ por", task="classification")
    assert problem.classes.labels == numbered
    assert list(problem.classes.named(problem.frame.design.y)) == wells.y.tolist()


def test_a_label_seen_only_in_prediction_rows_renumbers_nothing(wells):
    wells.loc[0, "facies"] = "anhydrite"
    problem = problem_of(wells, "facies", holdout=wells.index == 0)
    assert problem.classes.labels == {1: "coal", 2: "sand", 3: "shale", 4: "anhydrite"}
    assert "never predicted: 'anhydrite'" in problem.frame.notes[-1]


def test_bounds_are_those_of_the_paper():
    classes = Classes.between([200, 50])
    assert classes.numbers([200.1, 200, 50, 49.9]).tolist() == [1, 2, 2, 3]
    assert classes.labels == {1: "above 200", 2: "50 to 200", 3: "below 50"}


def test_bounds_cut_the_response_in_its_own_units(wells):
    wells.loc[0, "perm"] = 0
    problem = problem_of(wells, "perm", bounds=[50], transforms={"perm": "log"})
    assert problem.frame.design.y.tolist() == np.where(wells.perm > 50, 1, 2).tolist()


@given(st.lists(st.integers(-(10**6), 10**6), min_size=2).filter(lambda v: len(set(v)) > 1))
def test_even_bounds_leave_no_class_empty(values):
    values = np.array(values) / 7
    classes = Classes.between(even_bounds(values))
    assert set(classes.numbers(values)) == set(classes.labels)


@pytest.mark.parametrize(
    ("response", "options", "message"),
    [
        ("perm", {"holdout": [1, 2]}, "True or False for each of the 24 rows"),
        ("perm", {"holdout": pd.Series([True] * 24, range(1, 25))}, "another index"),
        ("perm", {"holdout": np.arange(24) > 3}, "need 6 complete learning rows, but have 4"),
        ("perm", {"holdout": np.arange(24) > 17}, "new level 'D'.*belongs in groups"),
        ("perm", {"holdout": {"well": "E"}}, "no well level 'E'"),
        ("perm", {"bounds": [1e9]}, "every learning row in one class"),
        ("perm", {"bounds": "many"}, "bounds must be"),
        ("perm", {"bounds": [50], "task": "regression"}, "Remove one"),
        ("perm", {"task": "classification"}, "too many for classes.*bounds"),
        ("perm", {"task": "cluster"}, "task cannot be"),
        ("facies", {"bounds": [1]}, "holds labels"),
        ("facies", {"where": {"facies": "sand"}}, "constant"),
        ("prem", {}, "Did you mean 'perm'"),
    ],
)
def test_bad_input_is_explained(wells, response, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.compare_methods(wells, response, **options)


@pytest.mark.parametrize("response", ["facies", "facies ~ por"])
def test_the_subset_search_sends_labels_to_the_six_methods(wells, response):
    with pytest.raises(rw.InputError, match=r"Six methods tab or with rw\.compare_methods"):
        rw.best_subsets(wells, response)
