"""Lord's paradox: two groups, each measured before and after, compared in two ways."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from regsel_widgets.analyses.citations import MA
from regsel_widgets.analyses.failures import within_memory
from regsel_widgets.analyses.result import Call, Result
from regsel_widgets.checks import check_keywords, check_number
from regsel_widgets.core import Bools, Design, Floats, FrozenDict, Ints, Name
from regsel_widgets.core.least_squares import least_squares
from regsel_widgets.design.build import build_frame
from regsel_widgets.design.columns import kind_of, why_unusable
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import TABLE_KEYWORDS, TableSpec, names
from regsel_widgets.design.table import check_table
from regsel_widgets.errors import InputError, Note, counted, listing


@dataclass(frozen=True, eq=False)
class Measurements:
    """Two groups measured twice. `group` is 0 or 1, and `names` are those of before and after."""

    before: Floats
    after: Floats
    group: Ints
    levels: tuple[str, str]
    names: tuple[str, str]
    unit: str = ""
    weights: Floats | None = None
    clusters: Ints | None = None

    def amount(self, value: float, unit: bool = True) -> str:
        """Write a value on the scale of the data, to about a hundredth of their spread."""
        places = max(0, 2 - int(np.floor(np.log10(self.after.std()))))
        text = f"{value:z,.{places}f}".replace("-", "−")
        return f"{text} {self.unit}".strip() if unit else text


class Estimate(NamedTuple):
    estimate: float
    std_error: float
    lower: float
    upper: float
    p_value: float


class Moments(NamedTuple):
    """The mean and covariance of before and after, and three slopes of after against before."""

    mean: Floats
    covariance: Floats

    @property
    def slope(self) -> float:
        """Of the regression of after on before."""
        return _ratio(self.covariance[0, 1], self.covariance[0, 0])

    @property
    def reverse_slope(self) -> float:
        """Of the regression of before on after, drawn on the same axes."""
        return _ratio(self.covariance[1, 1], self.covariance[0, 1])

    @property
    def major_axis_slope(self) -> float:
        """Of the ellipse's long axis. A circle has none."""
        lengths, directions = np.linalg.eigh(self.covariance)
        circle = lengths[1] - lengths[0] <= 1e-9 * lengths[1]
        return np.nan if circle else _ratio(directions[1, 1], directions[0, 1])


class LordsParadox(Result):
    """Both estimates, each for the second group minus the first.

    They are linked by ancova = change + (1 − slope) · baseline_gap, where `slope` is the pooled
    within-group slope. `reverse` is the ANCOVA estimate with before and after exchanged.
    """

    page_class = "regsel_widgets.demos.lord.page:LordPage"
    works = (MA,)

    study: Measurements
    estimates: tuple[Estimate, Estimate]
    slope: float
    reverse: float
    moments: tuple[Moments, Moments]
    pooled: Moments
    level: float
    frame: ModelFrame | None = None

    @property
    def spec(self) -> Call:  # type: ignore[override]
        if self.frame is None:
            raise InputError("This study is synthetic. Give demo.to_frame() to rw.lords_paradox.")
        spec, options = self.frame.spec, FrozenDict({"level": self.level})
        before, group = spec.predictors
        return Call("lords_paradox", spec, options, (before, spec.response, group))

    @property
    def own_notes(self) -> Iterator[Note]:
        if self.frame and (groups := self.frame.spec.groups) is not None:
            yield Note("clusters", f"The intervals allow for the clusters in {groups}.", [groups])

    @property
    def change(self) -> float:
        return self.estimates[0].estimate

    @property
    def ancova(self) -> float:
        return self.estimates[1].estimate

    @property
    def baseline_gap(self) -> float:
        return float(self.moments[1].mean[0] - self.moments[0].mean[0])

    @property
    def table(self) -> pd.DataFrame:
        """Each estimate with its standard error, interval and p-value."""
        return pd.DataFrame(self.estimates, index=["change", "ancova"])

    @property
    def lines(self) -> pd.DataFrame:
        """For each group, and for both pooled, the means and the lines through them."""
        rows = [
            (*c.mean, c.mean[1] - c.slope * c.mean[0], c.slope, c.reverse_slope, c.major_axis_slope)
            for c in (*self.moments, self.pooled)
        ]
        columns = ["before", "after", "intercept", "slope", "reverse_slope", "major_axis_slope"]
        return pd.DataFrame(rows, index=[*self.study.levels, "pooled"], columns=columns)

    @property
    def verdicts(self) -> tuple[str, str]:
        """What each statistician concludes. A difference is clear if its interval excludes 0."""
        before, after = self.study.names
        change, ancova = map(self._comparison, self.estimates)
        return f"The mean change {change}.", f"At the same {before}, mean {after} {ancova}."

    def _comparison(self, found: Estimate) -> str:
        first, second = self.study.levels
        if found.lower <= 0 <= found.upper:
            return f"does not differ clearly between {first} and {second}"
        side = "higher" if found.estimate > 0 else "lower"
        return f"is {self.study.amount(abs(found.estimate))} {side} for {second} than for {first}"


def compare_groups(study: Measurements, level: float = 0.95) -> LordsParadox:
    before, after, group = study.before, study.after, study.group
    change, _ = _group_difference(study, after - before, [], level)
    ancova, (slope,) = _group_difference(study, after, [before], level)
    first, second, pooled = (_moments(study, rows) for rows in (group == 0, group == 1, group >= 0))
    reverse, _ = _group_difference(study, before, [after], level)
    estimates, moments = (change, ancova), (first, second)
    return LordsParadox(study, estimates, float(slope), reverse.estimate, moments, pooled, level)


def _group_difference(
    study: Measurements, response: Floats, covariates: list[Floats], level: float
) -> tuple[Estimate, Floats]:
    """The group's least-squares coefficient with its t interval, and the covariates' slopes."""
    design = Design.of([study.group.astype(float), *covariates], response, study.weights)
    fit = least_squares(design, design.subset())
    estimate, error, df = fit.slopes[0], fit.sigma * fit.unit_errors[1], fit.residual_df
    if study.clusters is not None:
        error, df = fit.clustered_errors(study.clusters)[0], int(study.clusters.max())
    # An exact fit leaves only rounding noise, which must not count as evidence.
    error = max(error, 1e-12 * np.abs(study.after).max())
    reach, p_value = error * stdtrit(df, (1 + level) / 2), 2 * stdtr(df, -abs(estimate) / error)
    values = estimate, error, estimate - reach, estimate + reach, p_value
    return Estimate(*map(float, values)), fit.slopes[1:]


def _moments(study: Measurements, rows: Bools) -> Moments:
    pairs = np.array([study.before[rows], study.after[rows]])
    weights = None if study.weights is None else study.weights[rows]
    return Moments(np.average(pairs, axis=1, weights=weights), np.cov(pairs, aweights=weights))


def _ratio(rise: float, run: float) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.divide(rise, run))


@within_memory()
def lords_paradox(
    data: pd.DataFrame, before: Name, after: Name, group: Name, *, level: float = 0.95, **table: Any
) -> LordsParadox:
    """Compare two groups as both of Lord's statisticians do: the second group minus the first.

    `.change` is the difference in mean change. `.ancova` is the group's coefficient in the
    regression of `after` on `before` and the group. `.table` adds their intervals at `level`,
    which are cluster-robust if `groups` names a column of rows that belong together.
    """
    check_number("level", level, above=0, below=1)
    if len(names([before, after, group])) < 3:
        raise InputError("Before, after and group must be three different columns.")
    check_keywords("lords_paradox", table, ["level", *TABLE_KEYWORDS])
    table["factors"] = [*names(table.get("factors")), group]
    frame = build_frame(data, TableSpec(after, [before, group], **table))
    return replace(compare_groups(_measurements(frame, before, group), level), frame=frame)


def suggest_columns(
    data: pd.DataFrame, before: Name, after: Name, group: Name
) -> tuple[Name, Name, Name]:
    """Fill in what is None: the first column with two values, and the first two of numbers."""
    check_table(data)
    taken = (before, after, group)
    unused = [name for name in data if name not in taken and not why_unusable(data[name])]
    paired = [name for name in unused if data[name].nunique() == 2]
    numeric = (name for name in unused if name not in paired and kind_of(data[name]) == "number")
    before, after = (next(numeric, None) if name is None else name for name in (before, after))
    group = next(iter(paired), None) if group is None else group
    if None in (before, after, group):
        raise InputError(
            "The demo needs two columns of numbers and one with two groups. Name them: "
            "LordsParadoxDemo(data, before, after, group)."
        )
    return before, after, group


def _measurements(frame: ModelFrame, before: Name, group: Name) -> Measurements:
    design = frame.design
    baseline, factor = (frame.terms[design.names.index(name)] for name in (before, group))
    levels = factor.levels or ()
    if len(levels) != 2:
        remedy = "Choose a column with two."
        if len(levels) > 2:
            remedy = f"Keep two of them with where={ {group: list(levels[:2])} }."
        raise InputError(
            f"Lord's paradox compares two groups, but {group!r} has {len(levels)}: "
            f"{listing(map(repr, levels))}. {remedy}"
        )
    if baseline.levels is not None:
        raise InputError(f"{before!r} holds labels, but the baseline must be a column of numbers.")
    variables = baseline.variables[0], frame.response
    if variables[0].transform != variables[1].transform:
        raise InputError("A change needs one scale. Give before and after the same transform.")
    units = {frame.units.get(variable.name, "") for variable in variables}
    study = Measurements(
        before=design.x[:, baseline.columns[0]],
        after=design.y,
        group=design.x[:, factor.columns[0]].astype(np.intp),
        levels=(_level_name(group, levels[0]), _level_name(group, levels[1])),
        names=(str(variables[0].label), str(variables[1].label)),
        unit=units.pop() if len(units) == 1 and not frame.response.transform else "",
        weights=design.weights,
        clusters=design.groups,
    )
    _check_groups(study)
    return study


def _level_name(group: Name, level: object) -> str:
    """A code such as 0 or True needs its column's name to read as a group."""
    return level if isinstance(level, str) else f"{group} = {str(level).removesuffix('.0')}"


def _check_groups(study: Measurements) -> None:
    members = [study.group == index for index in (0, 1)]
    for name, rows in zip(study.levels, members, strict=True):
        count = rows.sum() if study.clusters is None else len(np.unique(study.clusters[rows]))
        if count < 2:
            noun = "row" if study.clusters is None else "cluster"
            raise InputError(f"The group {name!r} has {counted(count, noun)}. It needs at least 2.")
    for name, values in zip(study.names, (study.before, study.after), strict=True):
        if not any(np.ptp(values[rows]) for rows in members):
            raise InputError(
                f"{name!r} does not vary within either group, so there is no slope to adjust "
                "by. Choose another column."
            )
