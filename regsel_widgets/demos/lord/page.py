"""Lord's paradox in words and charts: one study's crossplot, and many studies' estimates."""

import cmath
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.lord import LordsParadox, Measurements, Moments
from regsel_widgets.core import Floats
from regsel_widgets.demos.lord.simulation import REPEATS, SPREAD, Scenario
from regsel_widgets.pages.chart import (
    Area,
    Axis,
    Chart,
    Colour,
    Labels,
    Layer,
    Line,
    Marker,
    Points,
    Style,
    span,
)
from regsel_widgets.pages.drawing import hidden, thin, thinned_note
from regsel_widgets.pages.page import Page

LAYERS = {
    "regression": "Regressions",
    "reverse": "Reverse regressions",
    "major_axis": "Major axes",
    "pooled": "Pooled line",
}
_GROUPS: list[tuple[Colour, Marker]] = [("orange", "circle"), ("blue", "square")]
_ANGLES = np.linspace(0, 2 * np.pi, 49)
_RADIUS = np.sqrt(-2 * np.log(0.05))  # The ellipse holds 95% of a normal cloud.


METHODS = ("compares changes", "adjusts by ANCOVA")
BEFORE_PREDICTING = (
    "Statistician 1 compares the mean changes of the two groups.",
    "Statistician 2 compares members who started alike, by analysis of covariance (ANCOVA).",
    "Make your prediction to see what they find.",
)
IDENTITY = "ANCOVA = change + (1 − slope) × gap"

# Which estimate to trust on real data, by how the groups came about.
ADVICE = {
    "existing": "For groups that existed beforehand, neither is sure to be right. Statistician 1 "
    "is right if, without an effect, both groups would have changed alike. The data cannot show "
    "that: it must come from what you know of the subject.",
    "baseline": "If the baseline value, and otherwise only chance, decided the group, trust "
    "statistician 2, provided that the lines are straight and parallel. Statistician 1 mistakes "
    "any drift towards the common mean for an effect.",
    "random": "If chance alone decided the group, both are right on average. Statistician 2 is "
    "usually the more precise.",
}


class LordPage(Page[LordsParadox]):
    caption = "The two estimates"

    @property
    def verdict(self) -> list[str]:
        return [*self.result.verdicts, reason(self.result)]

    @property
    def printed_lead(self) -> list[str]:
        return [f"Statistician {who}: {says}" for who, says in enumerate(self.result.verdicts, 1)]

    @property
    def printed_table(self) -> pd.DataFrame:
        return self.result.table.drop(columns="p_value").round(12) + 0.0

    @property
    def table(self) -> pd.DataFrame:
        return self.result.table

    @property
    def method(self) -> str:
        return f"{IDENTITY}: {identity(self.result)}"

    @property
    def charts(self) -> list[Chart]:
        return [crossplot(self.result, ["regression"])]


def crossplot(found: LordsParadox, shown: Collection[str], centre: float | None = None) -> Chart:
    """After against before. With a `centre` the axes hold still while the points move."""
    study = found.study
    limits = span([study.before, study.after])
    if centre is not None:
        farthest = np.abs(np.array([study.before, study.after]) - centre).max()
        reach = max(20, 5 * np.ceil(farthest / 5))
        limits = (centre - reach, centre + reach)
    kept = thin(study.before, study.after)
    layers: list[Layer] = []
    for index, (colour, marker) in enumerate(_GROUPS):
        rows, name = kept[study.group[kept] == index], study.levels[index]
        x, y = study.before[rows], study.after[rows]
        style: Style = {"colour": colour, "marker": marker, "size": 20, "opacity": 0.7}
        layers += [
            Area(f"ellipse {index}", *_ellipse(found.moments[index]), colour=colour, opacity=0.13),
            Points(f"group {index}", x, y, legend=name, **style),
        ]
    means = np.array([cloud.mean for cloud in found.moments]).T
    layers += [
        Line("no change", limits, limits, colour="grey", width=1.5, legend="no change"),
        *_lines(found, shown),
        Points("means", *means, colour="ink", marker="cross", size=130, legend="means"),
    ]
    before, after = (Axis(_label(name, study), limits, grid=False) for name in study.names)
    return Chart(before, after, layers, note=thinned_note(len(kept), len(study.group)))


def repeats_chart(scenario: Scenario, study: Measurements) -> Chart:
    """A histogram of each statistician's estimates, one above the other, against the truth."""
    estimates = scenario.repeat()
    reach = 4 * np.ceil(np.abs(estimates).max() / 4 + 0.1)
    layers: list[Layer] = []
    captions = []
    colours: list[Colour] = ["green", "purple"]
    for index, values in enumerate(estimates):
        counts, edges = np.histogram(values, 20)
        floor = 1.0 - index
        x, y = np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1) * 0.64 / counts.max() + floor
        layers.append(Area(f"estimates {index}", x, y, colour=colours[index], opacity=0.75))
        mean, spread = study.amount(values.mean(), False), study.amount(values.std(), False)
        captions.append(f"Statistician {index + 1}: mean {mean}, SD {spread}")
    truth = [[scenario.effect] * 2] * 2, [[0, 0.7], [1, 1.7]]
    layers += [
        Line("floor", [-reach, reach], [1, 1], colour="grey", width=1),
        Line("truth", *truth, colour="ink", width=2.5, legend="true effect"),
        Labels("captions", [-reach] * 2, [1.85, 0.85], captions),
    ]
    across = Axis(_label(f"estimates of {REPEATS:,} studies", study), (-reach, reach), grid=False)
    return Chart(across, hidden(0, 2), layers)


def _label(name: str, study: Measurements) -> str:
    return f"{name} ({study.unit})" if study.unit else name


def _ellipse(cloud: Moments) -> Floats:
    variances, directions = np.linalg.eigh(cloud.covariance)
    # The symmetric square root, so that the outline does not turn as the cloud changes.
    root = directions * np.sqrt(variances.clip(0)) @ directions.T
    return cloud.mean[:, None] + _RADIUS * root @ [np.cos(_ANGLES), np.sin(_ANGLES)]


def _lines(found: LordsParadox, shown: Collection[str]) -> list[Layer]:
    def line(key: str, clouds: Iterable[Moments], slope: str, **style: Any) -> Line:
        return Line(key, *_segments([(cloud, getattr(cloud, slope)) for cloud in clouds]), **style)

    groups, pooled = found.moments, f"pooled, slope {found.pooled.slope:z.2f}"
    dashed: Style = {"colour": "purple", "dash": "dashed", "width": 2.5}
    lines = [
        line("regression", groups, "slope", colour="ink", legend="regression"),
        line("reverse", groups, "reverse_slope", legend="reverse", **dashed),
        line(
            "major_axis", groups, "major_axis_slope", colour="green", width=4, legend="major axis"
        ),
        line(
            "pooled", [found.pooled], "slope", colour="red", dash="dotted", width=3.5, legend=pooled
        ),
    ]
    return [each for each in lines if each.key in shown]


def _segments(lines: list[tuple[Moments, float]]) -> tuple[Floats, Floats]:
    """The x and y of lines through the clouds' means, a little longer than the clouds."""
    ends = []
    for cloud, slope in lines:
        direction = np.array([np.cos(np.arctan(slope)), np.sin(np.arctan(slope))])
        reach = 3.2 * np.sqrt(np.abs(direction @ cloud.covariance @ direction))
        ends.append(cloud.mean[:, None] + np.outer(direction, [-reach, reach]))
    x, y = np.swapaxes(ends, 0, 1)
    return x, y


def identity(found: LordsParadox) -> str:
    """The identity in this study's numbers."""
    values = found.ancova, found.change, found.baseline_gap
    ancova, change, gap = (found.study.amount(value, unit=False) for value in values)
    slope, gap = (_bracketed(text) for text in (f"{found.slope:z.3f}".replace("-", "−"), gap))
    return f"{ancova} = {change} + (1 − {slope}) × {gap}"


def reason(found: LordsParadox) -> str:
    """Why the two differ by as much as they do."""
    amount = found.study.amount
    difference = amount(abs(found.ancova - found.change))
    gap, expected = amount(found.baseline_gap), amount(found.slope * found.baseline_gap)
    if amount(abs(found.baseline_gap)) == amount(0):
        return "The groups start level, so there is nothing to adjust for, and the two agree."
    return (
        f"With no effect, statistician 1 expects the gap of {gap} to persist. Statistician 2 "
        f"expects the slope within the groups to turn it into {expected}. So their answers "
        f"differ by {difference}."
    )


def who_is_right(scenario: Scenario, found: LordsParadox) -> str:
    """Which estimate centres on the truth, under the model that generates the data."""
    biases = [expected - scenario.effect for expected in scenario.expected]
    if scenario.origin == "random":
        return "Chance alone forms the groups, so both centre on the truth."
    if not any(biases):
        return "With no baseline gap, both centre on the truth."
    miss = f"{max(map(abs, biases)):.3g} {found.study.unit}"
    if scenario.origin == "existing":
        return (
            f"The {scenario.story.member}s drift towards their own group's mean, so "
            f"statistician 1 centres on the truth. Statistician 2 is {miss} too high on average."
        )
    return (
        f"The {scenario.story.member}s all drift towards one common mean, so statistician 2 "
        f"centres on the truth. Statistician 1 is {miss} too low on average."
    )


def generating_model(scenario: Scenario) -> str:
    """The model that generates the data."""
    anchor = "group's mean" if scenario.origin == "existing" else "common mean"
    return (
        f"Synthetic data: after = m + correlation × (before − m) + noise, plus the effect in the "
        f"second group; m is the {anchor}. Each group is normal (SD {SPREAD:g} "
        f"{scenario.story.unit}), about 95% in its ellipse."
    )


def _bracketed(number: str) -> str:
    return f"({number})" if number.startswith("−") else number


# The centre of each box, as x + yj in pixels, and the arrows between the boxes.
_DIAGRAMS: dict[str, tuple[dict[str, complex], list[tuple[str, str]]]] = {
    "existing": (
        {"Group": 160 + 14j, "Usual level": 160 + 80j, "Before": 36 + 80j, "After": 284 + 80j},
        [("Group", "Usual level"), ("Usual level", "Before"), ("Usual level", "After")],
    ),
    "baseline": (
        {"Group": 160 + 14j, "Before": 36 + 80j, "After": 284 + 80j},
        [("Before", "Group"), ("Before", "After")],
    ),
    "random": (
        {"Group": 160 + 14j, "Chance": 36 + 14j, "Before": 36 + 80j, "After": 284 + 80j},
        [("Chance", "Group"), ("Before", "After")],
    ),
}
_HALF_HEIGHT = 11


def causal_diagram(origin: str) -> str:
    """An SVG picture. The arrow from the group to the later value is the effect in question."""
    places, causes = _DIAGRAMS[origin]
    arrows = [*causes, ("Group", "After")]
    shapes = [_box(name, at) for name, at in places.items()]
    for cause, effect in arrows:
        way = places[effect] - places[cause]
        start, end = places[cause] + _exit(cause, way), places[effect] - _exit(effect, way)
        shapes.append(_arrow(start, end))
    description = "; ".join(f"{cause} affects {effect}" for cause, effect in arrows)
    return (
        f'<svg class="rw-causes" viewBox="0 0 320 96" role="img" aria-label="{description}">'
        f'{"".join(shapes)}<text x="256" y="38" font-style="italic">effect?</text></svg>'
    )


def _half_width(name: str) -> float:
    return 3.1 * len(name) + 11


def _box(name: str, at: complex) -> str:
    half = _half_width(name)
    return (
        f'<rect x="{at.real - half}" y="{at.imag - _HALF_HEIGHT}" width="{2 * half}" '
        f'height="{2 * _HALF_HEIGHT}" rx="6"/><text x="{at.real}" y="{at.imag}">{name}</text>'
    )


def _exit(name: str, way: complex) -> complex:
    """From the centre of a box to just outside it, in the direction of `way`."""
    return way / max(abs(way.real) / (_half_width(name) + 3), abs(way.imag) / (_HALF_HEIGHT + 3))


def _arrow(start: complex, end: complex) -> str:
    heading = cmath.phase(end - start)
    head = [end, *(end - cmath.rect(7, heading + turn) for turn in (-0.4, 0.4))]
    points = " ".join(f"{corner.real:.1f},{corner.imag:.1f}" for corner in head)
    return (
        f'<line x1="{start.real:.1f}" y1="{start.imag:.1f}" x2="{end.real:.1f}" '
        f'y2="{end.imag:.1f}"/><polygon points="{points}"/>'
    )
