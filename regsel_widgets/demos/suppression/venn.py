"""The Venn diagram of explained variance, to scale inside the response's circle."""

from typing import Any

import numpy as np

from regsel_widgets.analyses.suppression import Suppression, decimals
from regsel_widgets.formatting import clip_text, number
from regsel_widgets.pages.chart import Area, Chart, Colour, Labels, Layer, Line
from regsel_widgets.pages.drawing import hidden

# Points spread evenly over the unit disc, as complex numbers. Areas are counted with them.
_COUNT = np.arange(3000)
_DISC = np.sqrt((_COUNT + 0.5) / len(_COUNT)) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _COUNT)
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 73))


def venn_chart(found: Suppression) -> Chart:
    """Circles of area 1. Each predictor covers r² of the response, and together they cover R²."""
    shared = -found.gain
    centres = _centres(found.r_y1**2, found.r_y2**2, shared)
    in_first, in_second = (abs(_DISC - centre) < 1 for centre in centres)
    parts = {"a": in_first & ~in_second, "b": in_second & ~in_first, "c": in_first & in_second}
    y, first, second = map(clip_text, found.names)
    styles: list[tuple[complex, Colour]] = [(0j, "grey"), (centres[0], "blue"), (centres[1], "red")]
    layers: list[Layer] = []
    for place, (centre, colour) in enumerate(styles):
        ring = centre + _CIRCLE
        opacity = 0.06 if found.enhancement else 0.22
        dash: Any = "dashed" if found.enhancement and place else "solid"
        layers.append(Area(f"disc {place}", ring.real, ring.imag, colour=colour, opacity=opacity))
        layers.append(Line(f"ring {place}", ring.real, ring.imag, colour=colour, dash=dash))
    # Each predictor's name hangs below its circle and runs outwards, so the two never meet.
    left, right = (centre - 1.2j for centre in centres)
    layers += [
        Labels("response", [0], [1.18], [y], align="middle", bold=True),
        Labels("first", [left.real], [left.imag], [first], colour="blue", align="end"),
        Labels("second", [right.real], [right.imag], [second], colour="red"),
    ]
    spots = {letter: _DISC[inside] for letter, inside in parts.items() if inside.mean() > 0.02}
    middles = np.array([_middle(points) for points in spots.values()], complex)
    if not found.enhancement:
        layers.append(Labels("parts", middles.real, middles.imag, [*spots], align="middle"))
    to_scale = abs(parts["c"].mean() - shared) < 0.01
    bottom = min(-2.5, left.imag - 0.2, right.imag - 0.2)
    half = 0.8 * (1.4 - bottom)
    title = f"The predictors cover {decimals(found.r2)} of {y}"
    title = "No areas can show this case" if found.enhancement else title
    axes = hidden(-half, half), hidden(bottom, 1.4)
    return Chart(*axes, layers, title, _reading(found, to_scale), aspect=1.6)


def _reading(found: Suppression, to_scale: bool) -> str:
    y, first, second = found.names
    if found.enhancement:
        return (
            f"Alone, {first} covers {decimals(found.r_y1**2)} of {y} and {second} covers "
            f"{decimals(found.r_y2**2)}. Together they explain {decimals(found.r2)}, which is "
            f"more than the sum, so their overlap would need a negative area: "
            f"−{number(found.gain, 2)}."
        )
    reading = (
        f"a: only {first}, {decimals(found.r2 - found.r_y2**2)}. "
        f"b: only {second}, {decimals(found.r2 - found.r_y1**2)}. "
        f"c: shared, {decimals(-found.gain)}. Areas outside {y} mean nothing."
    )
    if found.kind == "net":
        reading += " Areas have no sign, so they hide the reversed weight."
    return reading + " Circles cannot overlap this little: c is drawn too large." * (not to_scale)


def _centres(first: float, second: float, shared: float) -> tuple[complex, complex]:
    """Two unit circles that cover these shares of the unit disc, to the left and the right."""
    half = np.linspace(1, 0, 400)
    lens = 2 / np.pi * (np.arccos(half) - half * np.sqrt(1 - half**2))
    distances = 2 * np.interp([first, second], lens, half)
    # Swing the second circle away from the first until they share no more than they should.
    angles = np.linspace(0, np.pi, 91)
    covered = _DISC[abs(_DISC - distances[0]) < 1]
    inside = abs(covered - distances[1] * np.exp(1j * angles)[:, None]) < 1
    # The small tilt settles ties, at an angle that keeps the circles well apart.
    overlaps = inside.sum(axis=1) / len(_DISC) - 1e-4 * (angles - 2)
    angle = np.interp(-max(shared, 0), -overlaps, angles)
    return -1j * distances[0] * np.exp(-0.5j * angle), -1j * distances[1] * np.exp(0.5j * angle)


def _middle(points: np.ndarray) -> complex:
    """The point of a region that is nearest its centroid, which may lie outside a crescent."""
    return points[np.argmin(abs(points - points.mean()))]
