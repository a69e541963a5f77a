"""Controls for the criterion and the rule."""

from functools import partial
from typing import Any

import pandas as pd
import traitlets as t

from regsel_widgets.analyses.procedures import RULES, check_values
from regsel_widgets.checks import check_keywords
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.search.best import SearchOptions
from regsel_widgets.pages.descriptions import C_RULES, describe_selector
from regsel_widgets.state.settings import SearchSettings, Settings
from regsel_widgets.state.store import Store
from regsel_widgets.widgets.controls import (
    Form,
    TraitLink,
    field,
    menu,
    offer,
    toggle,
    typed_number,
)
from regsel_widgets.widgets.parts import Folded, Text, row, show_if

_DEPTHS = (1, 2, 3, 5, 10, 20)
_TRAITS = [name for name in SearchSettings.names() if name != "n_jobs"]


class CostChooser(Form):
    """The rule or the number for a support vector fit's `C`, and the percentile rule's `gamma`."""

    C = t.Any("quartile")
    gamma = t.Any(SearchOptions.gamma)

    def __init__(self) -> None:
        super().__init__()
        self.rule = menu("Rule for C", [*((name, name) for name in C_RULES), ("a number", 1.0)], 95)
        self.value, self.span = field("C", width=80), field("γ (%)", width=50)
        self.formula = Text(style="quiet")
        self.on_edit(self.rule, lambda rule: self._set(rule, self.gamma))
        self.on_edit(self.value, lambda text: self._set(typed_number("C", text), self.gamma))
        self.on_edit(self.span, lambda text: self._set(self.C, typed_number("γ", text)))
        self.arrange(row(self.rule, self.value, self.span, self.formula))
        self.observe(self._mirror, ["C", "gamma"])
        self._mirror()

    def _set(self, C: object, gamma: object) -> None:
        check_values(C=C, gamma=gamma)
        self.C, self.gamma = C, gamma

    def _mirror(self, _: object = None) -> None:
        rule = C_RULES.get(self.C)
        with self.mirroring():
            self.rule.value = self.C if rule else 1.0
            self.value.value = "" if rule else f"{self.C:.10g}"
            self.span.value = f"{self.gamma:.10g}"
        self.formula.show(f"C = {rule}" if rule else "")
        show_if(not rule, self.value)
        show_if(self.C == "percentile", self.span)


class CriterionChooser(Form):
    """Its traits are `best_subsets`' arguments: `criterion`, `rule`, `tolerance`, `n_best`,
    `max_size`, `sigma2`, `time_limit`, and Sp's `C` and `gamma`. `settings` holds them all."""

    criterion, rule, tolerance, n_best, max_size = (t.Any() for _ in range(5))
    sigma2, time_limit, C, gamma = (t.Any() for _ in range(4))
    settings = t.Instance(SearchOptions, args=())

    def __init__(self, criterion: str | Store = "cp", **settings: Any) -> None:
        check_keywords("CriterionChooser", settings, _TRAITS)
        if not isinstance(store := criterion, Store):  # Alone, it has no table.
            store = Store(pd.DataFrame(), Settings.of(criterion=criterion, **settings))
        super().__init__()
        self.store = store
        self._link = TraitLink(self, _TRAITS, self._setting, store.edit_search)
        self.controls = {
            "criterion": menu("Criterion", [(c.label, name) for name, c in CRITERIA.items()], 115),
            "rule": menu("Rule", width=155),
            "tolerance": field("Tolerance", width=50),
            "n_best": menu("Best per size", width=45),
            "max_size": field("Most terms", "any", 55),
            "sigma2": field("Noise variance", "estimated", 95),
            "time_limit": field("Time limit (s)", "none", 50),
        }
        for name in ("criterion", "rule", "n_best"):
            self.on_edit(self.controls[name], partial(setattr, self, name))
        for name in ("tolerance", "max_size", "sigma2", "time_limit"):
            self.on_edit(self.controls[name], partial(self._type, name))
        self.help = Folded("Formula")
        self.more = toggle("More", "sliders")
        *main, size, noise, limit = self.controls.values()
        extra = row(size, noise, limit)
        self.on(self.more, lambda: show_if(self.more.value, extra))
        show_if(False, extra)
        self.cost = CostChooser()
        for name in ("C", "gamma"):
            t.link((self, name), (self.cost, name))
        self.arrange(row(*main, self.more), self.cost, extra, self.help)
        store.observe(self._mirror, "revision")
        self._mirror()

    def _setting(self, name: str) -> Any:
        return getattr(self.store.settings.search, name)

    def _type(self, name: str, text: str) -> None:
        value = typed_number(self.controls[name].description, text)
        if value is None and name == "tolerance":  # It has no "none".
            value = SearchOptions.tolerance
        setattr(self, name, value)
        self._mirror()

    def _mirror(self, _: object = None) -> None:
        self._link.refresh()
        settings, controls = SearchOptions(**self.store.settings.search.in_force()), self.controls
        criterion = CRITERIA[settings.criterion]
        depths = [(str(n), n) for n in sorted({*_DEPTHS, settings.n_best or 1})]
        rules = [(RULES[rule], rule) for rule in criterion.rules]
        with self.mirroring():
            controls["criterion"].value = settings.criterion
            offer(controls["rule"], rules, settings.rule_in_force)
            offer(controls["n_best"], [*depths, ("all", None)], settings.n_best)
            for name in ("tolerance", "max_size", "sigma2", "time_limit"):
                value = getattr(settings, name)
                controls[name].value = "" if value is None else f"{value:.10g}"
        show_if(criterion.options, self.cost)
        controls["tolerance"].disabled = settings.rule_in_force != "near_p"
        symbols = "n counts the rows, and p the parameters with the intercept."
        lead, formula = describe_selector(settings.criterion)
        self.help.show(f"{formula}. {symbols}" * bool(formula), lead=lead)
        if settings.max_size is not None or settings.sigma2 is not None:
            self.more.value = True  # They change the answer, so they must be seen.
        self.settings = settings

    def __repr__(self) -> str:
        return f"CriterionChooser({self.criterion!r})"
