import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regsel_widgets as rw
from regsel_widgets.core import resampling
from regsel_widgets.core.folds import Folds, Units, held_out_units, serial_dependence, tuning_folds
from tests.analyses.problems import design_of, table


def log(n=200):
    data = table(0, n, 3)
    return data.assign(y=data["y"] + 2 * np.sin(np.arange(n) / 8))


def test_false_alarms_are_about_one_in_a_hundred():
    design, rng = design_of(table(0, 400, 4), "y"), np.random.default_rng(0)
    alarms = [serial_dependence(design.take(rng.permutation(400)[:30])).found for _ in range(2000)]
    assert 0.004 < np.mean(alarms) < 0.018


def test_a_log_gets_blocks_and_a_sorted_table_does_not():
    units = held_out_units(design_of(log(), "y"))
    assert (units.kind, units.count) == ("block", 10)
    assert "Neighbouring rows resemble" in rw.stability(log(), "y", n_resamples=1).notes[0]
    assert held_out_units(design_of(log(), "y"), False).kind == "row"
    data = table(0, 300, 2, noise=3).assign(f=list("abc") * 100)
    for by, ascending in [("y", True), ("y", False), (["f", "y"], True)]:
        found = serial_dependence(design_of(data.sort_values(by, ascending=ascending), "y"))
        assert found.p_value < 0.01 and not found.found


def test_classes_in_runs_are_no_log():
    data = table(0, 90, 2).assign(y=np.repeat([2, 3, 1], 30))
    assert not serial_dependence(design_of(data, "y")).found


def test_blocks_beside_groups_keep_the_groups_whole():
    wells = np.repeat(range(8), 5)
    units = held_out_units(design_of(table(0).assign(well=wells), "y", groups="well"), 4)
    assert units.of_row.tolist() == (wells // 2).tolist()


@pytest.mark.parametrize("blocks", [1, 41, 2.5, "yes", None])
def test_bad_blocks_are_refused(blocks):
    with pytest.raises(rw.InputError, match=r"blocks must be|at most 40 blocks, not 41"):
        rw.stability(table(0), "y", blocks=blocks)


@given(
    st.lists(st.integers(0, 30), min_size=2).filter(lambda g: len(set(g)) > 1), st.integers(0, 9)
)
def test_a_round_holds_out_every_row_once_and_splits_no_unit(groups, seed):
    units = Units("group", np.unique(groups, return_inverse=True)[1])
    splits = list(Folds.of(units, 10, 10, seed))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(groups)))
    for train, test in splits:
        assert len(train) + len(test) == len(groups)
        assert not set(units.of_row[train]) & set(units.of_row[test])


def test_folds_are_stratified():
    labels = np.repeat([0, 1, 2], [30, 10, 1])
    for _, test in Folds.of(Units("row", np.arange(41)), 20, 10, 0, labels):
        assert np.bincount(labels[test])[:2].tolist() == [3, 1]


def test_tuning_on_a_training_part_keeps_the_blocks():
    design = design_of(log(), "y")
    units = held_out_units(design)
    train = next(iter(Folds.of(units, 1, 10, 0)))[0]
    for inner, test in tuning_folds(units.as_groups(design).take(train), 5, 0):
        assert not set(units.of_row[train][inner]) & set(units.of_row[train][test])


@pytest.mark.parametrize(
    "sampler", [resampling.subsamples, resampling.bootstrap, resampling.shuffles]
)
def test_draws_do_not_depend_on_the_batches(sampler):
    units = Units("group", np.arange(30) % 10)
    whole, source = sampler(units, 3)(0, 5), sampler(units, 3)
    source(0, 2)
    later = source(2, 5)
    np.testing.assert_array_equal(later.counts, whole.counts[2:])
    np.testing.assert_array_equal(whole.counts[:, :10], whole.counts[:, 10:20])
    if whole.order is not None:
        np.testing.assert_array_equal(later.order, whole.order[2:])
        np.testing.assert_array_equal(whole.order[:, :10] + 10, whole.order[:, 10:20])
