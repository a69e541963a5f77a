"""Ordinary tables get right answers with default settings."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regsel_widgets as rw
from regsel_widgets.cli import main
from tests.analyses.problems import table

ROCK, LOG = rw.load_sample("rock"), {"transforms": {"perm": "log"}}


def test_selectors_are_ranked_on_the_fitted_scale(tmp_path):
    few = {"selectors": ["cp", "bic"]}
    found = rw.compare_selectors(ROCK, "perm", **few, **LOG)
    logged = rw.compare_selectors(ROCK.assign(perm=np.log(ROCK.perm)), "perm", **few)
    pd.testing.assert_frame_equal(found.table[["rmse", "r2"]], logged.table[["rmse", "r2"]])
    assert found.recommended != "mean" and 0.5 < found.table.r2["cp"] < 0.65
    assert found.table.original_rmse["cp"] > 400 and "log(perm)" in found.verdict[0]
    page = rw.report(found, tmp_path / "r.html").read_text("utf-8")
    assert re.search(r"\(RMSE\) was 1\.\d\d in log\(perm\)", page)


def test_the_six_methods_are_ranked_on_the_fitted_scale():
    found = rw.compare_methods(ROCK, "perm", methods="MRA", **LOG)
    logged = rw.compare_methods(ROCK.assign(perm=np.log(ROCK.perm)), "perm", methods="MRA")
    pd.testing.assert_series_equal(found.table.cv_rmse, logged.table.cv_rmse)


@pytest.mark.parametrize(
    "how, undo",
    [("log", np.exp), ("log10", lambda v: 10**v), ("log1p", np.expm1), ("sqrt", np.square)],
)
def test_the_mean_is_duans_smearing_estimate(how, undo):
    model, rows = rw.fit(ROCK, "perm", transforms={"perm": how}), [30, 40]
    smeared = [undo(model.fitted[row] + model.residuals).mean() for row in rows]
    median, mean = (rw.predictions(model, ROCK.loc[rows], mean=m) for m in (False, True))
    np.testing.assert_allclose(mean["prediction"], smeared)
    np.testing.assert_allclose(median["prediction"], undo(model.fitted[rows]))


@pytest.mark.parametrize("name", ["npr1", "longley", "stackloss"])
def test_no_selector_is_marked_worse_while_a_worse_one_is_not(name):
    data, selectors = rw.load_sample(name), ["cp", "bic", "aic", "rp", "lasso", "vif"]
    found = rw.compare_selectors(data, data.attrs["response"], selectors=selectors).table
    assert found.sort_values("rmse")["clearly_worse"].is_monotonic_increasing


def test_with_no_full_model_the_noise_variance_is_not_too_small():
    def estimate(seed):
        data = pd.DataFrame(np.random.default_rng(seed).standard_normal((30, 41)))
        data["y"] = 3 * data[0] + data.pop(40)
        return rw.best_subsets(data, "y", max_size=3).sigma2

    assert np.mean([estimate(seed) for seed in range(40)]) == pytest.approx(1, abs=0.12)


def test_a_repeated_row_does_not_make_noise_an_exact_function():
    noise = pd.DataFrame(np.random.default_rng(0).standard_normal((20, 41))).rename(columns=str)
    data = pd.concat([noise, noise[:1]], ignore_index=True)
    advice = rw.advise(data, "40")
    assert advice.selector == "lasso" and "leakage" not in [f.kind for f in advice.findings]
    with pytest.raises(rw.InputError, match="fits any response perfectly"):
        rw.best_subsets(data, "40")
    assert rw.stepwise(data, "40", direction="forward", alpha_enter=1).best.sigma > 0


@pytest.mark.parametrize("name", ["longley", "cement", "oilfield", "diabetes"])
def test_the_printed_equation_reproduces_the_model(name):
    data = rw.load_sample(name)
    model = rw.fit(data, data.attrs["response"])
    text = model.equation.split(" = ")[1].replace(",", "").replace("− ", "+ -")
    first, *rest = (part.split() for part in text.split(" + "))
    printed = float(first[0]) + sum(float(slope) * data[column] for slope, column in rest)
    assert np.abs(printed - model.fitted).max() < 0.01 * model.sigma


def test_a_possible_leak_is_a_question():
    data = table(0, 50, 3).assign(y=lambda d: 10 * d.x0 + np.sin(np.arange(50) ** 2))
    assert rw.advise(data, "y").findings[0].sentence.startswith("Is x0 worked out from y, or a")


def test_a_search_that_was_cut_short_claims_only_what_it_found():
    data = table(0, 400, 120, correlation=0.9, noise=3)
    found = rw.best_subsets(data, "y", max_size=12, time_limit=1e-6)
    assert not found.exact and "the lowest Cp found" in found.verdict[0]
    assert "None of the subsets found has Cp near p." in found.notes


def test_factors_that_share_one_level_overlap_only_in_part():
    data = table(0, 40, 1).assign(g=[*"abc" * 13, "z"], h=[*"ddeef" * 7, *"deff", "z"])
    assert "g and h overlap in part" in rw.best_subsets(data, "y").notes[0]
    assert "exactly dependent" in rw.best_subsets(data.assign(h=data.g), "y").notes[0]


def test_the_first_finding_is_given_with_a_choice(tmp_path):
    data = table(0, 50, 3).assign(copy=lambda d: d.y + 0.01 * np.cos(np.arange(50) ** 2))
    data.to_csv(path := tmp_path / "t.csv", index=False)
    question = "Is copy worked out from y"
    assert CliRunner().invoke(main, ["select", str(path), "y"]).output.count(question) == 1
    for choose in (rw.best_subsets, rw.select, rw.stepwise, rw.prune_vif):
        assert question in repr(choose(data, "y"))
    assert question not in repr(rw.fit(data, "y"))
    for kind in (rw.SubsetsPanel, rw.StepwisePanel):
        (panel := kind(data, "y")).wait()
        assert question in panel.notes.text
        panel.close()


def with_gaps(n, **shares):
    data = table(0, n, 4)
    return data.assign(**{k: data[k].mask(np.arange(n) < share * n) for k, share in shares.items()})


@pytest.mark.parametrize(
    "n, gaps, left_out, rows",
    [
        (100, {"x0": 0.9, "x1": 0.3, "x2": 0.2}, ("x0", "x1"), 80),
        (100, {"y": 0.5, "x0": 0.6}, (), 40),  # Only rows with a response count.
        (5000, {"x0": 0.75}, (), 1250),  # Plenty of rows are left.
        (5000, {"x0": 0.85}, ("x0",), 5000),
    ],
)
def test_sparse_columns_are_no_default_predictors(n, gaps, left_out, rows):
    model = rw.fit(with_gaps(n, **gaps), "y")
    named = [c for note in model.notes if note.kind == "sparse_columns" for c in note.columns]
    assert (tuple(named), model.n_rows, len(model.terms)) == (left_out, rows, 4 - len(left_out))


def test_the_workbench_lists_the_predictors_and_rows_that_it_uses():
    selector = rw.DataSelector(with_gaps(100, x0=0.9, x1=0.1), "y")
    assert selector.summary.text == "90 of 100 rows used. 3 predictors: x1, x2 and x3."
    selector.columns.set_role(["x0"], "free")
    assert selector.summary.text.startswith("10 of 100 rows used. 4 predictors")
    selector.close()


def test_a_label_with_nearly_a_level_for_each_row_is_left_out():
    data = table(0, 205, 2).assign(name=[f"car {row % 147}" for row in range(205)])
    assert rw.fit(data, "y").terms == ("x0", "x1")


def test_stacked_files_are_groups_and_a_lost_one_is_named(tmp_path):
    for well in range(6):
        data = table(well, 30, 3)
        data.drop(columns=["x2"] * (well == 5)).to_csv(tmp_path / f"{well}.csv", index=False)
    model = rw.fit(rw.read_table(sorted(tmp_path.glob("*.csv"))), "y")
    assert model.terms == ("x0", "x1", "x2") and model.spec.table.groups == "source"
    assert "Left out every row of 5.csv: it has no x2." in model.notes
    assert model.predict(table(9, 5, 3)).notna().all()


@pytest.mark.parametrize("formula", [False, True])
def test_a_row_that_cannot_be_predicted_is_blank_with_its_reason(formula):
    data = table(0, 40, 1).assign(a=np.arange(40) + 1.0, g=[*"uv" * 20])
    model = rw.fit(data, "y", transforms={"a": "log"})
    model = rw.fit(data, "y ~ log(a) + g + x0") if formula else model
    rows = {"a": [3, 0, 3, 3, 3], "g": [*"uuwuv"], "x0": [1, 1, 1, "n.d.", None]}
    found = rw.predictions(model, rows)
    zero = "log(a) is not a finite number" if formula else "a has no log: 0"
    words = ["g has the new level 'w'", "x0 is not a number: 'n.d.'", "x0 is missing"]
    assert found["problem"].tolist() == ["", zero, *words]
    assert found["prediction"][0] == model.predict({"a": 3, "g": "u", "x0": 1})[0]
    assert found[["prediction", "lower", "upper"]][1:].isna().all(axis=None)


def test_a_report_does_not_take_an_edited_table_for_its_file(tmp_path):
    table(0, 60, 2).to_csv(tmp_path / "t.csv", index=False)
    data = rw.read_table(tmp_path / "t.csv")
    whole, part = (
        rw.report(rw.collinearity(d), tmp_path / "r.html").read_text("utf-8")
        for d in (data, data[:40])
    )
    assert "edited" not in whole and "An edited table that began as t.csv: 40 of 40 rows" in part
