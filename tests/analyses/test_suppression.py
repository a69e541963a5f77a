from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from regsel_widgets import InputError, find_suppressors, load_sample, read_table, suppression

hundredths = st.integers(-99, 99).map(lambda count: count / 100)
possible = st.tuples(hundredths, hundredths, hundredths).filter(
    lambda r: 1 - sum(each**2 for each in r) + 2 * np.prod(r) >= 0
)


@pytest.mark.parametrize(
    ("correlations", "kind", "beta", "r2", "enhancement", "transitive"),
    [
        ((0.520, 0.431, -0.150), "cooperative", (0.598, 0.521), 0.535, True, False),
        ((0.520, 0.431, 0.150), "redundancy", (0.466, 0.361), 0.398, False, True),
        ((0.6416, -0.073, -0.4095), "net", (0.735, 0.228), 0.455, True, True),
        ((0.6, 0, 0.5), "classical", (0.8, -0.4), 0.48, True, None),
        ((0.6, 0.3, 0), "none", (0.6, 0.3), 0.45, False, None),
        ((0, 0, 0.9), "none", (0, 0), 0, False, None),
        ((0.6, 0.3, 0.5), "redundancy", (0.6, 0), 0.36, False, True),
        ((0.6, 0.8, 0), "none", (0.6, 0.8), 1, False, None),
        ((1, 0.3, 0.3), "redundancy", (1, 0), 1, False, True),
    ],
)
def test_worked_values(correlations, kind, beta, r2, enhancement, transitive):
    found = suppression(*correlations)
    assert (found.kind, found.enhancement, found.transitive) == (kind, enhancement, transitive)
    assert (*found.beta, found.r2) == approx((*beta, r2), abs=5e-4)


@given(possible)
@settings(max_examples=200)
def test_swapping_or_flipping_keeps_the_kind(correlations):
    a, b, c = correlations
    found = suppression(a, b, c)
    for s, t in product([1, -1], repeat=2):
        for other in suppression(s * a, t * b, s * t * c), suppression(t * b, s * a, s * t * c):
            assert (other.kind, other.enhancement) == (found.kind, found.enhancement)
            assert other.r2 == approx(found.r2)


@given(possible)
@settings(max_examples=300)
def test_what_is_said_of_each_kind_is_true(correlations):
    found = suppression(*correlations)
    (weak, weak_beta), (strong, strong_beta) = sorted(
        zip(correlations, found.beta, strict=False), key=lambda pair: abs(pair[0])
    )
    grown = np.abs([weak_beta, strong_beta]) - np.abs([weak, strong]) > 1e-9
    assert {
        "cooperative": grown.all() and found.enhancement and found.transitive is False,
        "redundancy": not grown.any() and not found.enhancement and found.transitive,
        "net": weak * weak_beta < 0 and grown[1],
        "classical": abs(weak) < 0.05 and found.r2 > strong**2,
        "none": found.r_12 == 0 or found.r2 < 0.0025,
    }[found.kind]


@given(possible)
def test_the_sample_has_exactly_these_correlations_and_this_regression(correlations):
    found = suppression(*correlations)
    rows = found.sample(30)
    assert rows.corr().to_numpy()[np.triu_indices(3, 1)] == approx(correlations, abs=1e-9)
    fit = sm.OLS(rows.y, rows[["x1", "x2"]]).fit()
    assert (*fit.params, fit.rsquared) == approx((*found.beta, found.r2), abs=1e-9)


@pytest.mark.parametrize(
    ("correlations", "message"),
    [
        ((0.9, 0.9, 0), "between 0.6200 and 1.0000"),
        ((1.2, 0, 0), "r_y1 is 1.2"),
        ((0, np.nan, 0), "r_y2 is nan"),
        ((0, 0, "0.5"), "r_12 is '0.5'"),
        ((0.5, 0.5, 1), "one and the same"),
    ],
)
def test_impossible_correlations_are_refused(correlations, message):
    with pytest.raises(InputError, match=message):
        suppression(*correlations)


def test_pore_area_is_a_net_suppressor_in_rock():
    pairs = find_suppressors(load_sample("rock"), "perm")
    top = pairs.iloc[0]
    assert (top["first"], top["second"], top.kind) == ("peri", "area", "net")
    assert (top.r_y2, top.beta_2) == approx((-0.397, 0.652), abs=5e-4)
    assert pairs.kind.tolist() == ["net", "redundancy", "redundancy"]


def test_a_real_well_has_a_cooperative_pair(shared):
    well = read_table(shared / "data/wells/15_9-19.csv")
    assert find_suppressors(well, "PHIE", ["PHIT", "GR"]).kind.tolist() == ["cooperative"]


def test_a_planted_suppressor_leads_and_weights_match_statsmodels():
    rng = np.random.default_rng(1)
    signal, noise, other = rng.normal(size=(3, 5000))
    data = pd.DataFrame(
        {"z": other, 3: noise, "test": signal + noise, "w": rng.uniform(1, 2, 5000)}
    )
    data["y"] = signal + rng.normal(size=5000)
    top = find_suppressors(data, "y", weights="w").iloc[0]
    assert (top["first"], top["second"], top.kind) == ("test", 3, "classical")
    fit = sm.WLS(data.y, sm.add_constant(data[["test", 3]]), data.w).fit()
    assert (top.r2, top.strength) == (approx(fit.rsquared), approx(0.25, abs=0.03))


def test_columns_without_one_weight_are_left_out_with_a_note():
    rock = load_sample("rock").assign(twin=lambda d: -2 * d.area, facies=list("abc") * 16, flat=1)
    pairs = find_suppressors(rock, "perm", ["area", "twin", "peri", "facies", "flat"])
    assert len(pairs) == 2 and np.isfinite(pairs.beta_1).all()
    notes = " ".join(pairs.attrs["notes"])
    assert "facies and flat" in notes and "perfectly correlated" in notes
    with pytest.raises(InputError, match="two different predictors"):
        find_suppressors(rock, "perm", ["area"])


def test_a_formula_and_transforms_agree():
    rock = load_sample("rock")
    by_formula = find_suppressors(rock, "log(perm) ~ area + peri")
    by_option = find_suppressors(rock, "perm", ["area", "peri"], transforms={"perm": "log"})
    pd.testing.assert_frame_equal(by_formula, by_option)
