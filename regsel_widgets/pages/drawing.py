"""Parts that many charts have: guide lines, bars, axes of names, and thinning."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from regsel_widgets.core import Floats, Ints
from regsel_widgets.formatting import clip_text
from regsel_widgets.pages.chart import Area, Axis, Colour, Line

MOST_POINTS = 1500  # A browser needs about 0.1 ms for each point.
MOST_ROWS = 600  # in a plot whose points answer the mouse
LINE_COLOURS: tuple[Colour, ...] = ("blue", "orange", "green", "purple", "sky")


def guide(x: ArrayLike, y: ArrayLike, legend: str = "", key: str = "guide") -> Line:
    """A dashed reference line."""
    return Line(key, x, y, colour="ink", dash="dashed", width=1.5, legend=legend)


def bars(key: str, rows: Ints, lengths: Floats, half: float, **style: Any) -> Area:
    """Horizontal bars in some of the rows, each `2 * half` thick."""
    return Area(key, *rectangles(0, lengths[rows], rows - half, rows + half), **style)


def names_down(names: Iterable[object], label: str = "", most: int = 14, grid: bool = True) -> Axis:
    """One row for each name, the first at the top."""
    # Capitals, as in a well log's names, need more room than their count suggests.
    texts = [" " * name.isupper() + clip_text(name, most) for name in map(str, names)]
    return Axis(label, (len(texts) - 0.5, -0.5), dict(enumerate(texts)), grid=grid)


def hidden(low: float, high: float) -> Axis:
    return Axis(limits=(low, high), visible=False, grid=False)


def showing(*parts: tuple[str, int, int]) -> str:
    """Says what a chart leaves out. A part is its words, the number shown and the total."""
    cut = [words.format(f"{n:,}", f"{total:,}") for words, n, total in parts if n < total]
    return f"Showing {', and '.join(cut)}." * bool(cut)


def rectangles(
    left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The x and y of an `Area` of bars, bands or cells."""
    x0, x1, y0, y1 = np.broadcast_arrays(*map(np.atleast_1d, (left, right, bottom, top)))
    return np.column_stack([x0, x1, x1, x0]), np.column_stack([y0, y0, y1, y1])


def thin(*columns: ArrayLike, most: int = MOST_POINTS) -> NDArray[np.intp]:
    """Positions of at most `most` rows: the extremes of each column, and an even sample."""
    arrays = [np.asarray(column) for column in columns]
    count = len(arrays[0])
    if count <= most:
        return np.arange(count)
    tail = most // (8 * len(arrays))
    orders = [np.argpartition(array, [tail, count - tail]) for array in arrays]
    extremes = [end for order in orders for end in (order[:tail], order[-tail:])]
    even = np.linspace(0, count - 1, most - tail * len(extremes)).astype(np.intp)
    return np.unique(np.concatenate([even, *extremes]))


def thinned_note(shown: int, total: int) -> str:
    return showing(("{} of {} rows, the extremes included", shown, total))


def whole_ticks(low: float, high: float, most: int = 11) -> dict[float, str]:
    """Ticks for an axis that counts."""
    step = next(s * 10**e for e in range(12) for s in (1, 2, 5) if high - low <= most * s * 10**e)
    return {at: f"{at:,}" for at in range(step * int(np.ceil(low / step)), int(high) + 1, step)}
