"""A picture of a widget, for a notebook that is read with no kernel."""

import base64
from collections.abc import Iterator

import ipywidgets as w

from regsel_widgets.export.figures import figure, png, words
from regsel_widgets.state.jobs import LOCK
from regsel_widgets.widgets.chart_view import visible_charts
from regsel_widgets.widgets.parts import Text, visible_parts

_MOST_CHARTS = 2


def snapshot(view: w.Widget) -> str:
    """A PNG, in base 64, of its first charts or else of its settings and sentences."""
    with LOCK:
        charts, lines = visible_charts(view), list(_lines(view))
    picture = figure(charts[:_MOST_CHARTS]) if charts else words(lines or [repr(view)])
    return base64.b64encode(png(picture, dpi=72)).decode()


def _lines(view: w.Widget) -> Iterator[str]:
    for part in visible_parts(view):
        if isinstance(part, w.Dropdown) and part.description:
            yield f"{part.description}: {part.label}"
        elif isinstance(part, Text):
            yield part.text
