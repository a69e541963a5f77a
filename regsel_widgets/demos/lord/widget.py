"""Lord's paradox, to play with."""

from html import escape
from typing import Any

import ipywidgets as w
import pandas as pd
import traitlets as t

from regsel_widgets.analyses.lord import (
    LordsParadox,
    compare_groups,
    lords_paradox,
    suggest_columns,
)
from regsel_widgets.analyses.result import Presenter
from regsel_widgets.analyses.running import take_table_keywords
from regsel_widgets.core import Name
from regsel_widgets.demos.demo import Demo, Refused, box
from regsel_widgets.demos.lord import page
from regsel_widgets.demos.lord.simulation import MOST_PER_GROUP, ORIGINS, STORIES, Scenario
from regsel_widgets.demos.lord.tour import START, STEPS, Tour, words
from regsel_widgets.errors import InputError
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.parts import Text, button, columns, row, show_if

_SLIDERS = {"gap": 0.1, "correlation": 0.01, "effect": 0.1, "n": 1}  # Each with its step.
_COLUMNS = ("before", "after", "group")


class LordsParadoxDemo(Demo, Presenter):
    """Two statisticians disagree about two groups, each measured twice.

    Without `data` the study is synthetic. With it, the demo shows its columns `before`, `after`
    and `group`. Every setting is a trait and a keyword; `step=1` opens the guided tour. `result`
    is what `lords_paradox` gives for the current study, and `to_frame()` is that study.
    """

    telling = t.Enum([*STORIES, "data"], "dining").tag(setting=True)
    origin = t.Enum(list(ORIGINS), START["origin"]).tag(setting=True)
    gap = t.Float(START["gap"], min=0, max=12).tag(setting=True)
    correlation = t.Float(START["correlation"], min=0, max=0.95).tag(setting=True)
    effect = t.Float(START["effect"], min=-4, max=4).tag(setting=True)
    n = t.Int(START["n"], min=10, max=MOST_PER_GROUP).tag(setting=True)
    exact = t.Bool(START["exact"]).tag(setting=True)
    seed = t.Int(0, min=0).tag(setting=True)
    layers = w.trait_types.TypedTuple(t.Enum(list(page.LAYERS)), ("regression",)).tag(setting=True)
    panel = t.Enum(["estimates", "truth"], "estimates").tag(setting=True)
    step = t.Int(0, min=0, max=len(STEPS)).tag(setting=True)
    prediction = t.Int(None, min=0, allow_none=True).tag(setting=True)
    before = t.Any().tag(setting=True)
    after = t.Any().tag(setting=True)
    group = t.Any().tag(setting=True)
    result = t.Instance(LordsParadox, allow_none=True, read_only=True)

    def __init__(
        self,
        data: pd.DataFrame | None = None,
        before: Name = None,
        after: Name = None,
        group: Name = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        self._data = data
        self._options = take_table_keywords(settings)
        if data is None and (self._options or (before, after, group) != (None,) * 3):
            raise InputError("Columns need a table: LordsParadoxDemo(data, before, after, group).")
        if data is not None:
            chosen = suggest_columns(data, before, after, group)
            lords_paradox(data, *chosen, **self._options)  # Refuse bad input at once.
            settings = {"telling": "data", **dict(zip(_COLUMNS, chosen, strict=True)), **settings}
        self._build()
        self.update(**settings)

    @property
    def scenario(self) -> Scenario:
        """The model behind the synthetic study."""
        if self.telling == "data":
            raise InputError("The demo is showing your data, which no scenario generated.")
        numbers = self.gap, self.correlation, self.effect, self.n
        return Scenario(STORIES[self.telling], self.origin, *numbers, self.exact, self.seed)

    def presented(self) -> tuple[LordsParadox, None]:
        found = self.result if self.telling == "data" else None
        return found or lords_paradox(self.to_frame(), *_COLUMNS), None

    def to_frame(self) -> pd.DataFrame:
        """The current study, with columns `before`, `after` and `group`."""
        if self.result is None:
            raise InputError(self.message.text)
        study = self.result.study
        group = pd.Categorical.from_codes(study.group, study.levels)
        return pd.DataFrame({"before": study.before, "after": study.after, "group": group})

    @t.validate("telling")
    def _has_data(self, proposal: t.Bunch) -> str:
        if proposal.value == "data" and self._data is None:
            raise Refused("There are no data to show. Use LordsParadoxDemo(data, ...).")
        return proposal.value

    @t.validate(*_COLUMNS)
    def _is_a_column(self, proposal: t.Bunch) -> Name:
        if self._data is None or proposal.value not in self._data:
            raise Refused(f"The demo's data have no column {proposal.value!r}.")
        return proposal.value

    @t.validate("prediction")
    def _is_a_choice(self, proposal: t.Bunch) -> int | None:
        if proposal.value and proposal.value >= len(STEPS[self.step - 1].choices):
            raise Refused(f"This step has no choice {proposal.value}; they count from 0.")
        return proposal.value

    def _build(self) -> None:
        titles = {key: story.title for key, story in STORIES.items()}
        titles |= {} if self._data is None else {"data": "Your data"}
        menus = self._menu("telling", "Story", titles), self._menu("origin", "Groups", ORIGINS)
        for name, step in _SLIDERS.items():
            trait = self.traits()[name]
            kind = w.IntSlider if name == "n" else w.FloatSlider
            self.control(name, kind(min=trait.min, max=trait.max, step=step))
        self.controls["correlation"].description = "Correlation"
        self.controls["n"].description = "Group size"
        self.controls["gap"].readout_format = self.controls["effect"].readout_format = ".1f"
        exact = w.Checkbox(description="Match the means exactly", indent=False)
        exact.tooltip = "Give the sample exactly the model's means, spreads and correlation"
        self.again = button("Draw again", "Take a new random sample")
        self.start = button("Guided tour", button_style="primary")
        self.on(self.again, lambda: self.update(seed=self.seed + 1))
        self.on(self.start, lambda: self.update(step=1))
        self._sampling = row(self.control("exact", exact), self.again)
        self._sliders = box("sliders", *(self.controls[name] for name in _SLIDERS))
        names = {} if self._data is None else {name: str(name) for name in self._data.columns}
        self._pickers = row(*(self._menu(role, role.title(), names) for role in _COLUMNS if names))
        self.switches = {
            key: w.Checkbox(description=label, indent=False) for key, label in page.LAYERS.items()
        }
        for switch in self.switches.values():
            switch.observe(lambda _: self._switched(), "value")

        self.tour, self.story = Tour(self.update), Text()
        self.crossplot, self.repeats = ChartView(270, quick_points=True), ChartView(140)
        self.estimates, self.diagram, self.judgement = w.HTML(), w.HTML(), Text()
        self.footnote = Text(style="quiet")
        self._placeholder = Text(*page.BEFORE_PREDICTING).add_class("rw-placeholder")
        truth = w.VBox([self.diagram, self.repeats, self.judgement])
        pages = {"Two statisticians": self.estimates, "Who is right?": truth}
        self.tabs = self.tabs_for("panel", pages)
        self._switches = box("pair", *self.switches.values()).add_class("rw-layers")
        left = w.VBox([self.crossplot, self._switches])
        self._results = columns(left, w.VBox([self._placeholder, self.tabs]))
        self.story.layout.flex = "1"
        self._top = w.VBox([row(*menus, self._sampling), row(self.story, self.start)])
        controls = self._top, self.tour, self._sliders, self._pickers
        self.arrange(*controls, self.message, self._results, self.footnote)

    def _menu(self, name: str, label: str, labels: dict[Any, str]) -> w.Widget:
        options = [(text, key) for key, text in labels.items()]
        return self.control(name, w.Dropdown(description=label, options=options))

    def _switched(self) -> None:
        if not self._busy:
            self.layers = tuple(key for key, switch in self.switches.items() if switch.value)

    def draw(self, changed: set[str]) -> None:
        self._follow_tour(changed)
        self._show_controls()
        try:
            found = self._analyse()
        except InputError:
            self.set_trait("result", None)
            show_if(False, self._results, self.footnote)
            raise
        self.set_trait("result", found)
        show_if(True, self._results)
        scenario = None if self.telling == "data" else self.scenario
        centre = None if scenario is None else scenario.story.centre
        self.crossplot.show(page.crossplot(found, self.layers, centre))
        self.estimates.value = _estimates_html(found)
        self.diagram.value = page.causal_diagram(self.origin)
        show_if(scenario, self.repeats)
        if scenario is None:
            self.story.show("Your data. Say how the groups came about, then see “Who is right?”.")
            self.judgement.show(page.ADVICE[self.origin])
            self.footnote.show(*found.notes)
            return
        self.story.show(scenario.story.text(self.origin))
        self.judgement.show(page.who_is_right(scenario, found))
        self.footnote.show(page.generating_model(scenario))
        if self.panel == "truth":
            self.repeats.show(page.repeats_chart(scenario, found.study))
        if self.step:
            self.tour.show(self.step, self.prediction, words(scenario, found))

    def _analyse(self) -> LordsParadox:
        if self.telling == "data":
            return lords_paradox(self._data, self.before, self.after, self.group, **self._options)
        return compare_groups(self.scenario.study())

    def _follow_tour(self, changed: set[str]) -> None:
        """Set the scene of the step, or leave the tour if its words would no longer hold."""
        if not self.step:
            return
        step = STEPS[self.step - 1]
        if changed & {"step", "prediction"}:
            if "prediction" not in changed:
                self.prediction = None
            scene = {**START, **step.setup, **({} if self.prediction is None else step.reveal)}
            self.update(**scene, telling="dining" if self.telling == "data" else self.telling)
            return
        free = set() if self.prediction is None else {step.free}
        if self.telling == "data" or changed - free - {"telling", "seed", "layers", "panel"}:
            self.step = 0

    def _show_controls(self) -> None:
        synthetic, step = self.telling != "data", STEPS[self.step - 1] if self.step else None
        asking = step is not None and self.prediction is None
        hidden = step is not None and asking and step.hides_results
        for name in _SLIDERS:
            self.controls[name].disabled = asking or (step is not None and name != step.free)
        gap = self.controls["gap"]
        gap.readout = self.origin != "random"
        gap.disabled |= not gap.readout
        if synthetic:
            unit = STORIES[self.telling].unit
            gap.description = f"Baseline gap ({unit})" if gap.readout else "No baseline gap"
            self.controls["effect"].description = f"True effect ({unit})"
        for key, switch in self.switches.items():
            switch.value = key in self.layers
        show_if(step, self.tour)
        show_if(not step, self._top)
        show_if(synthetic, self._sampling)
        show_if(synthetic and not asking, self._sliders)
        show_if(not synthetic, self._pickers)
        show_if(not asking, self._switches)
        show_if(hidden, self._placeholder)
        show_if(not hidden, self.tabs)


def _estimates_html(found: LordsParadox) -> str:
    amount, cards = found.study.amount, ""
    for index, estimate in enumerate(found.estimates):
        interval = f"{amount(estimate.lower, False)} to {amount(estimate.upper, False)}"
        cards += (
            f'<div class="rw-card"><b>Statistician {index + 1}</b>'
            f'<p class="rw-quiet">{page.METHODS[index]}</p>'
            f'<div class="rw-figure">{escape(amount(estimate.estimate))}</div>'
            f'<p class="rw-quiet">{found.level:.0%} CI {interval}</p>'
            f"<p>{escape(found.verdicts[index])}</p></div>"
        )
    return (
        f'<div class="rw-pair">{cards}</div><div class="rw-identity">'
        f'<div class="rw-quiet">{page.IDENTITY}</div><b>{page.identity(found)}</b>'
        f"</div><p>{escape(page.reason(found))}</p>"
    )
