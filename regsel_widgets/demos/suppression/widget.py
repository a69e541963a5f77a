"""Suppression between two predictors, to play with."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w
import pandas as pd
import traitlets as t

from regsel_widgets.analyses.result import Presenter
from regsel_widgets.analyses.running import take_table_keywords
from regsel_widgets.analyses.suppression import (
    KINDS,
    Suppression,
    decimals,
    find_suppressors,
    suppression,
)
from regsel_widgets.core import Name
from regsel_widgets.demos.demo import Demo, Refused, box
from regsel_widgets.demos.suppression import page
from regsel_widgets.demos.suppression.page import CORRELATIONS, PRESETS
from regsel_widgets.demos.suppression.venn import venn_chart
from regsel_widgets.design.spec import Names, without_none
from regsel_widgets.errors import InputError
from regsel_widgets.formatting import clip_text
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import as_label
from regsel_widgets.widgets.parts import Text, button, columns, row, set_class

_MOST_PAIRS = 200  # In the menu.


class SuppressionDemo(Demo, Presenter):
    """How three correlations decide the weights and R² of two predictors.

    With `data` and `response`, `pairs` is what `find_suppressors` gives, and `pair` is the
    position of the current one. Every setting is a trait and a keyword. `result` is what
    `suppression` gives for the current correlations.
    """

    r_y1 = t.Float(0.5).tag(setting=True)
    r_y2 = t.Float(0.3).tag(setting=True)
    r_12 = t.Float(0.0).tag(setting=True)
    names = t.Tuple(*[t.Unicode()] * 3, default_value=("y", "x1", "x2")).tag(setting=True)
    preset = t.Enum(list(PRESETS), None, allow_none=True).tag(setting=True)
    pair = t.Int(None, min=0, allow_none=True).tag(setting=True)
    panel = t.Enum(["curves", "crossplots", "venn"], "curves").tag(setting=True)
    result = t.Instance(Suppression, read_only=True)

    def __init__(
        self,
        data: pd.DataFrame | None = None,
        response: Name = None,
        predictors: Names = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        options, self.pairs = take_table_keywords(settings), None
        if data is not None:
            self.pairs = find_suppressors(data, response, predictors, **options)
        elif options or response is not None or predictors is not None:
            raise InputError("Columns need a table: SuppressionDemo(data, response).")
        if not settings.keys() & {*CORRELATIONS, "preset", "pair"}:
            settings |= {"preset": "cooperative"} if data is None else {"pair": 0}
        self._edge = ""
        self._build()
        self.update(**settings)

    def presented(self) -> tuple[Suppression, None]:
        return self.result, None

    def update(self, **settings: Any) -> None:
        """As for any demo. Correlations and names are applied on top of a preset or a pair."""
        sources = without_none(preset=settings.get("preset"), pair=settings.get("pair"))
        if sources and settings.keys() & {*CORRELATIONS, "names"}:
            super().update(**sources)
            settings = {key: value for key, value in settings.items() if key not in sources}
        super().update(**settings)

    @t.validate(*CORRELATIONS)
    def _is_possible(self, proposal: t.Bunch) -> float:
        values = {name: getattr(self, name) for name in CORRELATIONS}
        try:
            suppression(**values | {proposal.trait.name: proposal.value})
        except InputError as error:
            raise Refused(str(error)) from None
        return proposal.value

    @t.validate("pair")
    def _is_listed(self, proposal: t.Bunch) -> int | None:
        count = 0 if self.pairs is None else len(self.pairs)
        if proposal.value is not None and proposal.value >= count:
            raise Refused(f"There is no pair {proposal.value}: the demo has {count}, from 0.")
        return proposal.value

    def _build(self) -> None:
        self.buttons = {kind: button(kind.title(), case.story) for kind, case in PRESETS.items()}
        for kind, each in self.buttons.items():
            self.on(each, partial(self.update, preset=kind))
        self.menu = w.Dropdown(description="Your pairs", options=self._pair_options(), value=None)
        self.menu.observe(
            lambda change: None if self._busy else self.update(pair=change.new), "value"
        )
        sliders = [
            self.control(name, w.FloatSlider(min=-1, max=1, step=0.01)) for name in CORRELATIONS
        ]
        self.story, self.footnote = Text(style="quiet"), Text(style="quiet")
        self.verdict = w.HTML(_dom_classes=["rw-callout", "rw-steady"])
        self.weights, self.r2 = ChartView(150), ChartView(84)
        self.curves, self.venn = ChartView(250, on_drag=self._dragged), ChartView(235)
        self.crossplots = [ChartView(100, quick_points=True) for _ in range(4)]
        caption = Text("Synthetic standard scores with exactly these correlations.", style="quiet")
        panels = w.VBox([box("pair", *self.crossplots), caption])
        pages = {"Curves over r₁₂": self.curves, "Crossplots": panels, "Venn diagram": self.venn}
        self.tabs = self.tabs_for("panel", pages).add_class("rw-wide")
        self.arrange(
            row(*self.buttons.values(), *([] if self.pairs is None else [self.menu])),
            self.story,
            box("sliders", *sliders),
            self.verdict,
            columns(box("narrow", self.weights, self.r2), self.tabs),
            self.footnote,
        )

    def _pair_options(self) -> list[tuple[str, int]]:
        listed = [] if self.pairs is None else self.pairs.head(_MOST_PAIRS).itertuples()
        return [
            (
                f"{clip_text(str(pair.first))} and {clip_text(str(pair.second))}: {pair.kind}"
                + (f", strength {decimals(pair.strength)}" if pair.strength else ""),
                position,
            )
            for position, pair in enumerate(listed)
        ]

    def _dragged(self, key: str, index: int, x: float, y: float) -> None:
        self.moved("r_12", round(x, 2))

    def moved(self, name: str, value: float) -> None:
        """A slider stops at the edge of the possible region, and the demo says why."""
        low, high = page.slider_range(self.result, name)
        self._edge = "" if low < value < high else name
        self.update(**{name: min(max(value, low), high)})

    def draw(self, changed: set[str]) -> None:
        self._load(changed)
        found = suppression(self.r_y1, self.r_y2, self.r_12, names=self.names)
        self.set_trait("result", found)
        self._show_controls()
        self.verdict.value = (
            f"<p><b>{KINDS[found.kind]}.</b> {escape(found.explanation)}</p>"
            f"<p>{escape(found.transitivity)}</p>"
        )
        self.weights.show(page.weights_chart(found))
        self.r2.show(page.r2_chart(found))
        if self.panel == "curves":
            self.curves.show(page.curves_chart(found))
        elif self.panel == "venn":
            self.venn.show(venn_chart(found))
        else:
            for view, chart in zip(self.crossplots, page.crossplots(found), strict=True):
                view.show(chart)

    def _load(self, changed: set[str]) -> None:
        """Take the numbers of a preset or pair that was just chosen, or let go of it."""
        if "preset" in changed and self.preset:
            case = PRESETS[self.preset]
            numbers = dict(zip(CORRELATIONS, case.correlations, strict=True))
            self.update(**numbers, names=case.names, pair=None)
        elif "pair" in changed and self.pair is not None and self.pairs is not None:
            pair = self.pairs.result.pair(self.pair)
            numbers = {name: getattr(pair, name) for name in CORRELATIONS}
            self.update(**numbers, names=pair.names, preset=None)
        elif changed & {*CORRELATIONS, "names"}:
            self.update(preset=None, pair=None)

    def _show_controls(self) -> None:
        y, first, second = (clip_text(name, 12) for name in self.names)
        ends = [(first, y), (second, y), (first, second)]
        for name, (one, other) in zip(CORRELATIONS, ends, strict=True):
            self.controls[name].description = as_label(f"r({one}, {other})")
        for kind, each in self.buttons.items():
            each.button_style = "primary" if kind == self.preset else ""
        self.menu.value = self.pair if self.pair in range(len(self.menu.options)) else None
        story = "What if? These correlations are of your own choosing."
        if self._edge:
            story = page.edge(self.result, self._edge)
        elif self.preset:
            story = PRESETS[self.preset].story
        elif self.pair is not None:
            story = "These are the correlations in your data. Move one to ask what if."
        self.story.show(story)
        set_class(self.story, "rw-edge", bool(self._edge))
        self._edge = ""
        self.footnote.show(*(() if self.pairs is None else self.pairs.attrs["notes"]))
