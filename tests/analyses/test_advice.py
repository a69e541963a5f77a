import re
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from regsel_widgets.analyses.residuals import checks
from regsel_widgets.core.criteria import CRITERIA
from tests.analyses.planted import KINDS, planted


def found(data, response="y", **options):
    return {finding.kind: finding for finding in rw.advise(data, response, **options).findings}


@pytest.mark.parametrize("kind", [*KINDS, "leverage"])
def test_a_planted_problem_is_found_nine_times_in_ten(kind):
    wanted = "outliers" if kind == "leverage" else kind
    assert sum(wanted in found(planted(kind, seed)) for seed in range(1000, 1050)) >= 45


@pytest.mark.parametrize(("n", "k"), [(20, 3), (40, 8), (200, 8)])
def test_clean_data_raise_an_alarm_at_most_once_in_ten(n, k):
    assert sum(bool(found(planted("clean", seed, n, k))) for seed in range(1000, 1100)) <= 10


# Rows of the measured table, each with the problem and the size of its synthetic tables.
MEASURED = {
    "Clean": ("clean", 100, 8),
    "Collinear": ("collinearity", 100, 8),
    "Collinear, 450 rows": ("collinearity", 450, 8),
    "20 rows": ("clean", 20, 8),
    "20 rows, 30 predictors": ("clean", 20, 30),
    "Outliers": ("outliers", 100, 8),
    "Outlier in 20 rows": ("outliers", 20, 8),
    "Unequal variance": ("heteroscedasticity", 100, 8),
    "Dependent rows": ("serial_dependence", 100, 8),
}


@pytest.mark.parametrize("condition", MEASURED)
def test_the_recommendation_follows_the_measured_table(condition):
    page = (Path(__file__).parents[2] / "docs/advice.md").read_text("utf-8")
    text = page.split("### Error on new rows")[1].split("###")[0]
    rows = [line.strip("| ").split(" | ") for line in re.findall(r"^\| .*", text, re.M)]
    table = pd.DataFrame(rows[1:], columns=[name.strip("`") for name in rows[0]])
    errors = table.set_index("Condition").loc[condition].str.strip("*").replace("–", None)
    errors = errors.astype(float).dropna()
    if "cp" in errors:
        errors = errors[list(CRITERIA)]
    expected = errors.idxmin() if errors.min() <= 99.5 else "cp"
    kind, n, k = MEASURED[condition]
    given = [rw.advise(planted(kind, seed, n, k), "y").selector for seed in range(9)]
    assert given.count(expected) >= 5


def test_outliers_are_named_by_position_though_they_hide_each_other():
    data = planted("clean", 0).set_axis(range(100, 200))
    data.iloc[[5, 6, 7, 8, 9, 10, 11, 12], -1] += 9
    data.iloc[0, 0] = np.nan
    outliers = found(data)["outliers"]
    assert sorted(outliers.evidence["rows"]) == list(range(5, 13))
    assert re.match(r"Rows 1\d\d", outliers.sentence)
    assert not found(data, drop_rows=outliers.evidence["rows"])


def test_a_slipped_decimal_point_in_a_predictor():
    data = planted("clean", 0)
    data.loc[7, "x0"] *= 1e6
    assert found(data)["outliers"].evidence["rows"] == (7,)


def test_the_well_known_outliers_of_stack_loss():
    outliers = found(rw.load_sample("stackloss"), "stack.loss")["outliers"]
    assert sorted(outliers.evidence["rows"]) == [0, 2, 3, 20]


def test_each_remedy_clears_its_finding():
    skewed = planted("skew", 0)
    assert rw.advise(skewed, "y").transforms == {"y": "log"}
    assert not found(skewed, transforms={"y": "log"})
    below_zero = rw.advise(skewed.assign(y=skewed["y"] - 3), "y")
    assert (below_zero.findings[0].kind, below_zero.transforms) == ("skew", {})
    curved = planted("nonlinearity", 0)
    assert found(curved)["nonlinearity"].evidence["curve"] == "x0 squared"
    assert not found(curved, "y ~ . + I(x0**2)")
    uneven = planted("heteroscedasticity", 0).assign(w=lambda d: np.exp(-1.2 * d["x0"]))
    assert found(uneven.drop(columns="w"))["heteroscedasticity"].evidence["along"] == "x0"
    assert "heteroscedasticity" not in found(uneven, weights="w")


def test_a_response_skewed_only_by_its_predictor_is_fine():
    data = planted("clean", 0).assign(size=lambda d: np.exp(d.pop("x1")))
    assert "skew" not in found(data.assign(y=data["y"] + 5 * data["size"]))


def test_leaks_on_another_scale_and_trends_that_are_none():
    data = planted("skew", 0)
    assert rw.advise(data.assign(log_y=np.log(data["y"])), "y").leave_out == ("log_y",)
    assert "leakage" not in found(rw.load_sample("oilfield"), "output")


def test_phiec_is_nearly_phie(shared):
    given = rw.advise(rw.read_table(shared / "data/wells/15_9-19.csv"), "PHIE")
    assert given.findings[0].sentence == (
        "Is PHIEC worked out from PHIE, or a copy of it? It alone follows PHIE closely (R² 0.999)."
    )
    assert "serial_dependence" in given.table.query("found").index


def test_units_origin_and_order_change_nothing():
    data = planted("outliers", 3)
    other = data[data.columns[::-1]] * 1e-7 + 0.6
    assert found(other).keys() == found(data).keys()
    assert found(other)["outliers"].evidence["rows"] == found(data)["outliers"].evidence["rows"]


BASE = planted("clean", 0, n=60)
AWKWARD = {
    "wide": planted("clean", 0, n=6, k=9),
    "three rows": BASE[["x0", "y"]].head(3),
    "exact": BASE.assign(y=BASE["x1"] + BASE["x2"]),
    "exact but for one row": BASE.assign(y=BASE["x1"] + BASE["x2"] + (BASE.index == 4)),
    "unrelated": BASE.assign(y=rw.fit(BASE, "y").residuals),
    "a level of one row": BASE.assign(facies=["a", *"bc" * 29, "b"]),
    "only a factor": BASE[["y"]].assign(facies=[*"abc"] * 20),
    "a binary response": BASE.assign(y=1.0 * (BASE["y"] > 11)),
    "mostly zero": BASE[["x0"]].assign(y=1.0 * (BASE.index < 2)),
    "odd names": BASE.rename(columns={"x0": 3, "x1": "<b>x</b>"}).assign(copy=BASE["x1"]),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_table_gets_advice_that_can_be_followed(name):
    given = rw.advise(AWKWARD[name], "y")
    assert set(given.table.index) == set(KINDS)
    assert not re.search(r"\b(nan|inf)\b", " ".join(given.table["sentence"]))
    assert "<b>" not in given._repr_html_()
    assert np.isfinite(rw.select(AWKWARD[name], "y", selector=given.selector).coef).all()


def test_a_long_table_is_sampled_and_the_check_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(checks, "MOST_CELLS", 0)
    monkeypatch.setattr(checks, "LEAST_SAMPLE", 200)
    given = rw.advise(planted("nonlinearity", 0, n=900), "y")
    assert [finding.kind for finding in given.findings] == ["nonlinearity"]
    assert "200 evenly spaced rows of 900" in given.notes[-1]
    (cancel := threading.Event()).set()
    with pytest.raises(rw.InputError, match="cancelled"):
        rw.advise(BASE, "y", cancel=cancel)


def test_real_beds_in_a_log_are_not_taken_for_contamination(shared):
    log, logs = (
        rw.read_table(shared / "data/wells/15_9-19.csv"),
        ["CALI", "DT", "GR", "NPHI", "RHOB", "RT"],
    )
    advice = rw.advise(log, "PHIE", logs)
    assert "outliers" in [finding.kind for finding in advice.findings]
    error = rw.compare_selectors(log, "PHIE", logs, selectors=[advice.selector, "sp_huber"]).table[
        "rmse"
    ]
    assert error[advice.selector] < 0.8 * error["sp_huber"]


def test_with_no_predictors_nothing_is_curved():
    found = rw.advise(rw.load_sample("npr1"), "perm", [])
    assert "nonlinearity" not in [finding.kind for finding in found.findings]


@pytest.mark.parametrize("seed", range(6))
def test_rounding_is_not_taken_for_skew(seed):
    data = planted("clean", seed, n=400).assign(y=lambda d: d["x0"] - 3 * d["x1"])
    data.loc[:9, "y"] += 1  # Once these outliers are set aside, the fit is exact.
    skew = next(check for check in rw.advise(data, "y").checks if check.kind == "skew")
    assert skew.evidence["residual_skewness"] == 0 and not skew.found
