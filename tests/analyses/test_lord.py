import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from regsel_widgets import InputError, lords_paradox
from regsel_widgets.analyses.lord import compare_groups
from regsel_widgets.demos.lord.simulation import ORIGINS, STORIES, Scenario

LORD = Scenario(STORIES["dining"], "existing", 8, 0.6, 0, 100, exact=True)


def table(seed=0, rows=40):
    rng = np.random.default_rng(seed)
    second = np.arange(rows) % 3 == 0
    pre = rng.normal(50, 5, rows) + rng.normal(0, 6) * second
    post = 30 + rng.uniform(-0.3, 1.2) * pre + rng.normal(0, 2, rows) + rng.normal(0, 3) * second
    extras = {"w": rng.uniform(0.5, 3, rows), "site": np.arange(rows) // 4}
    return pd.DataFrame({"pre": pre, "post": post, "arm": np.where(second, "b", "a"), **extras})


def run(data, **options):
    return lords_paradox(data, "pre", "post", "arm", **options)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("groups", [None, "site"])
def test_estimates_and_intervals_match_statsmodels(weights, groups):
    data = table()
    found = run(data, level=0.9, weights=weights, groups=groups)
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": data.site}} if groups else {}

    def fitted(formula, rows=data, **options):
        return smf.wls(formula, rows, weights=rows.w if weights else 1).fit(use_t=True, **options)

    for name, formula in {"change": "I(post - pre) ~ arm", "ancova": "post ~ arm + pre"}.items():
        fit, term = fitted(formula, **robust), "arm[T.b]"
        expected = [
            fit.params[term],
            fit.bse[term],
            *fit.conf_int(0.1).loc[term],
            fit.pvalues[term],
        ]
        assert found.table.loc[name].tolist() == approx(expected)
        assert getattr(found, name) == approx(expected[0])
    assert found.slope == approx(fit.params["pre"])
    assert found.reverse == approx(fitted("pre ~ arm + post").params[term])
    for name, rows in [*data.groupby("arm"), ("pooled", data)]:
        line = found.lines.loc[name]
        assert [line.intercept, line.slope] == approx(fitted("post ~ pre", rows).params.tolist())
        assert line.reverse_slope == approx(1 / fitted("pre ~ post", rows).params["post"])


def test_the_major_axis_is_the_first_principal_component():
    pairs = table()[["pre", "post"]]
    run_, rise = np.linalg.svd(pairs - pairs.mean())[2][0]
    assert run(table()).lines.major_axis_slope["pooled"] == approx(rise / run_)


@given(st.integers(0, 10_000), st.integers(4, 60), st.sampled_from([None, "w"]))
def test_the_identity_links_the_estimates(seed, rows, weights):
    found = run(table(seed, rows), weights=weights)
    assert found.ancova == approx(found.change + (1 - found.slope) * found.baseline_gap)


def test_the_order_of_categories_sets_the_sign_and_the_scale_does_not_matter():
    data = table()
    found = run(data)
    turned = run(data.assign(arm=pd.Categorical(data.arm, ["b", "a"])))
    assert (turned.change, turned.ancova) == approx((-found.change, -found.ancova))
    for scale, shift in [(1, 6e6), (1e-9, 0)]:
        moved = run(data.assign(pre=data.pre * scale + shift, post=data.post * scale + shift))
        assert moved.table.lower.tolist() == approx(found.table.lower * scale, rel=1e-6, abs=0)
    assert pickle.loads(pickle.dumps(found)).spec.table.response == "post"


def test_missing_values_codes_and_transforms():
    data = table().assign(arm=lambda d: (d.arm == "b") * 1)
    data.loc[1, "pre"] = np.nan
    found = run(data, transforms={"pre": "log", "post": "log"})
    gains = np.log(data.post / data.pre).groupby(data.arm).mean()
    assert found.change == approx(gains[1] - gains[0])
    assert found.study.levels == ("arm = 0", "arm = 1")
    assert "1 row with missing" in repr(found)


def test_an_equal_gain_for_everyone_is_no_difference():
    found = run(table().assign(post=lambda d: d.pre + 0.1))
    assert all("does not differ" in verdict for verdict in found.verdicts)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"arm": "a"}, {}, "two groups, but 'arm' has 1"),
        ({"arm": list("abcc") * 10}, {}, r"has 3.*where=\{'arm': \['a', 'b'\]\}"),
        ({"arm": ["b"] + ["a"] * 39}, {}, "'b' has 1 row"),
        ({"site": lambda d: d.arm}, {"groups": "site"}, "1 cluster"),
        ({"pre": lambda d: (d.arm == "a") * 2.0}, {}, "does not vary"),
        ({"pre": list("uv") * 20}, {}, "holds labels"),
        ({}, {"transforms": {"pre": "log"}}, "same transform"),
        ({}, {"level": 95}, "above 0 and below 1"),
    ],
)
def test_bad_input_is_explained(changes, options, message):
    with pytest.raises(InputError, match=message):
        run(table().assign(**changes), **options)


def test_the_remedy_for_three_groups_works():
    data = table().assign(arm=list("abcc") * 10)
    assert run(data, where={"arm": ["a", "b"]}).change == approx(run(data[data.arm < "c"]).change)


@given(
    st.sampled_from(list(ORIGINS)),
    st.floats(0, 12),
    st.floats(0, 0.95),
    st.floats(-4, 4),
    st.integers(10, 250),
)
def test_exact_moments_give_the_expected_estimates(origin, gap, correlation, effect, n):
    scenario = Scenario(STORIES["facies"], origin, gap, correlation, effect, n, exact=True)
    found = compare_groups(scenario.study())
    assert (found.change, found.ancova) == approx(scenario.expected, abs=1e-9)
    assert found.slope == approx(correlation, abs=1e-9)


def test_lords_story_shows_the_same_effect_forwards_and_backwards():
    found = compare_groups(LORD.study())
    assert (found.change, found.ancova, found.reverse) == approx((0, 3.2, 3.2))
    assert found.lines.major_axis_slope.tolist() == approx([1, 1, 1])
    assert found.lines.slope["pooled"] == approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    ("origin", "centres"), [("existing", (1, 4.2)), ("baseline", (-2.2, 1)), ("random", (1, 1))]
)
def test_repeated_studies_centre_where_theory_says(origin, centres):
    scenario = replace(LORD, origin=origin, effect=1, exact=False)
    change, ancova = scenario.repeat()
    first = compare_groups(scenario.study())
    assert (change[0], ancova[0]) == approx((first.change, first.ancova))
    assert (change.mean(), ancova.mean()) == approx(centres, abs=0.06)
    assert change.std() == approx(4 * np.sqrt(2 * (1 - 0.6) * 2 / 100), rel=0.07)


def test_settings_move_the_same_members():
    free = replace(LORD, exact=False)
    study = free.study()
    assert replace(free, gap=10).study().before - study.before == approx(2 * study.group - 1)
    assert replace(free, n=120).study().before[:100] == approx(study.before[:100])
    assert replace(free, seed=1).study().before != approx(study.before)
