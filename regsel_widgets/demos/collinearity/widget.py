"""What correlated predictors do to coefficients and to the chosen subset, around a known truth."""

from typing import Any

import ipywidgets as w
import pandas as pd
import traitlets as t

from regsel_widgets.core.procedure import all_selectors
from regsel_widgets.demos.collinearity import page
from regsel_widgets.demos.collinearity.simulation import DRAWS, Samples
from regsel_widgets.demos.demo import Demo, box
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.parts import Text, button, columns, row

_SELECTORS = ("cp", "bic", "aic", "both", "vif", "rp")


class CollinearityDemo(Demo):
    """Synthetic samples of y = x1 + x2 + noise, with x3 and x4 as decoys.

    Every setting is a trait and a keyword. `seed` numbers the current sample, and "Draw again"
    moves it on. `samples` holds the hundred that it is shown among.
    """

    correlation = t.Float(0.9, min=0, max=0.99).tag(setting=True)
    n = t.Int(30, min=10, max=300).tag(setting=True)
    selector = t.Enum(_SELECTORS, "cp").tag(setting=True)
    seed = t.Int(0, min=0).tag(setting=True)
    samples = t.Instance(Samples, read_only=True, allow_none=True)

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.again = button("Draw again", "Another sample of the same truth", icon="random")
        self.again.button_style = "primary"
        self.on(self.again, lambda: self.update(seed=self.seed + 1))
        correlation = w.FloatSlider(max=0.99, step=0.01, description="Correlation")
        options = [(all_selectors()[name].label, name) for name in _SELECTORS]
        self.verdict = Text(style="callout").add_class("rw-steady")
        self.predictors, self.coefficients = (ChartView(200, quick_points=True) for _ in range(2))
        self.choices = ChartView(200)
        views = (self.coefficients, self.choices, self.predictors)
        rows = self.control("n", w.IntSlider(min=10, max=300, description="Rows"))
        selector = self.control("selector", w.Dropdown(options=options, description="Selector"))
        self.arrange(
            Text("Synthetic data. The truth: y = x1 + x2 + noise. x3 and x4 have no effect."),
            box("sliders", self.control("correlation", correlation), rows),
            row(self.again, selector),
            self.verdict,
            columns(*(box("narrow", view) for view in views)),
        )
        self.update(**settings)

    def to_frame(self) -> pd.DataFrame:
        """The current sample."""
        assert self.samples
        return self.samples.table(self.seed % DRAWS)

    def draw(self, changed: set[str]) -> None:
        batch, draw = divmod(self.seed, DRAWS)
        # Drawing again keeps the fits that are already made.
        if (samples := Samples(self.correlation, self.n, self.selector, batch)) == self.samples:
            samples = self.samples
        self.set_trait("samples", samples)
        self.verdict.show(*page.demo_sentences(samples, draw))
        self.predictors.show(page.predictors_chart(samples, draw))
        self.coefficients.show(page.coefficients_chart(samples, draw))
        self.choices.show(page.choices_chart(samples, draw))
