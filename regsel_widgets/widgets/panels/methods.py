"""Shi's six methods: the two rules, the comparison, and each method's predictions."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as w
import traitlets as t

from regsel_widgets.analyses.six_methods.comparison import MethodComparison, compare_methods
from regsel_widgets.analyses.six_methods.dimension import DimensionCurve, reduce_dimension
from regsel_widgets.analyses.six_methods.methods import METHODS
from regsel_widgets.checks import check_choice
from regsel_widgets.core import Watch
from regsel_widgets.design.columns import kind_of
from regsel_widgets.design.problem import holdout_choices, holdout_rows
from regsel_widgets.errors import InputError
from regsel_widgets.formatting import table_html
from regsel_widgets.pages import methods as charts
from regsel_widgets.pages.methods_rows import RowCharts
from regsel_widgets.state.jobs import LOCK, Computation
from regsel_widgets.widgets.chart_view import ChartView
from regsel_widgets.widgets.controls import JobBar, TraitLink, field, menu, named, offer, switch
from regsel_widgets.widgets.panels.methods_parts import STYLE, BoundsView, path_html
from regsel_widgets.widgets.panels.panel import Panel
from regsel_widgets.widgets.parts import Folded, Text, button, columns, row, show_if

_TRAITS = ("task", "bounds", "holdout", "method")
_CURVE = ("task", "bounds", "holdout", "blocks", "n_folds", "tune", "epochs", "seed", "time_limit")
_NOT_FORCED = "These methods cannot force a term in: they treat it as any other predictor."
_TARGETS = {"values": "its values", "bounds": "classes, by bounds", "classes": "its own classes"}


class MethodsPanel(Panel):
    """Takes a Workbench's `analysis` or, to stand alone, a table and `rw.compare_methods`' options.

    `task`, `bounds` and `holdout` are traits, and `method` names the selected method. `result` is
    the comparison, and `reduce()` gives the curve of `rw.reduce_dimension`.
    """

    section = "six_methods"
    task, bounds, holdout, method = (t.Any() for _ in _TRAITS)

    def build(self) -> list[w.Widget]:
        self.curve = Computation()
        self.curve.observe(self._draw_curve, "revision")
        self.on_close(self.curve.forget)
        self._link = TraitLink(self, _TRAITS, self._setting, self.update)
        self._holdouts: tuple[object, list[tuple[str, Any]]] = None, []
        self.target = menu("Predict", width=160)
        self.bounds_field = field("Bounds", "50; 200", width=130)
        self.holdout_menu = menu("Prediction rows", width=200)
        self.histogram = BoundsView(lambda bounds: self.update(bounds=bounds))
        self.path, self.verdict = w.HTML(), Text(style="callout")
        self.convert = button("Turn the response into classes", icon="bar-chart")
        self.table, self.orders = w.HTML(_dom_classes=["rw-scroll", "rw-comparison"]), Text()
        self.method_switch = switch([])
        self.rows_switch = switch([("held out", True), ("as fitted", False)])
        self.account, self.parameters = Text(), Folded("Parameters")
        self.agreement, self.errors = ChartView(height=220), ChartView(height=220)
        self.track, self.curve_view = ChartView(height=540), ChartView(height=200)
        self.reduce_button = button("Reduce the dimension", "Drop the predictors that add nothing")
        self.curve_verdict, self.notes = Text(style="callout"), Text(style="quiet")
        self._charts = columns(self.agreement, self.errors)
        self.body.children = [
            w.HTML(STYLE, _dom_classes=["rw-hidden"]),
            self.histogram,
            self.path,
            self.verdict,
            row(self.convert),
            self.table,
            self.orders,
            Folded("Formulas", *charts.FORMULAS),
            row(self.method_switch, self.rows_switch),
            self.account,
            self.parameters,
            columns(self._charts, self.track),
            row(self.reduce_button, JobBar(self.curve.job)),
            self.curve_verdict,
            self.curve_view,
            self.notes,
        ]
        self.on_edit(self.target, self._choose_target)
        self.on_edit(self.bounds_field, lambda text: self.update(bounds=_read_bounds(text)))
        self.on_edit(self.holdout_menu, lambda at: self.update(holdout=self._holdouts[1][at][1]))
        self.on_edit(self.method_switch, lambda name: self.update(method=name))
        self.bind(self.rows_switch, "held_out")
        self.on(self.convert, lambda: self._choose_target("bounds"))
        self.on(self.reduce_button, self._start_curve)
        return [row(self.target, self.bounds_field, self.holdout_menu), self.job_bar, self.body]

    def _setting(self, name: str) -> Any:
        value = getattr(self.settings, name)
        return dict(value) if isinstance(value, Mapping) else value

    def normalised(self, changes: dict[str, Any]) -> dict[str, Any]:
        """A mask is checked against the table while it still has its index."""
        if changes.get("method") is not None:
            check_choice("method", changes["method"], METHODS)
        if isinstance(holdout := changes.get("holdout"), Mapping | None):
            return changes
        mask, _ = holdout_rows(self.store.table.data, holdout)
        return changes | {"holdout": tuple(mask.tolist())}

    def request(self) -> tuple[Any, ...]:
        options = self.settings.keywords(*_CURVE, "methods", "alpha_enter", "alpha_remove")
        return self.store.table, options

    def compute(self, request: Any, watch: Watch) -> MethodComparison:
        return compare_methods.on(request[0], watch, **request[1])

    def reduce(self) -> DimensionCurve:
        """Draw the curve of error against the number of predictors kept, and wait for it."""
        self._start_curve()
        curve: DimensionCurve = self.curve.wait()
        return curve

    def _curve_request(self) -> tuple[Any, ...]:
        return self.store.table, self.settings.keywords(*_CURVE)

    def _start_curve(self) -> None:
        table, options = request = self._curve_request()
        self.curve.ask(request, lambda _, watch: reduce_dimension.on(table, watch, **options))

    def _follow(self, _: object = None) -> None:
        with LOCK:
            self._link.refresh()
            if self.curve.request != self._curve_request():
                self.curve.forget()
                self._draw_curve()
            super()._follow()

    def show_settings(self) -> None:
        super().show_settings()
        data, spec, settings = self.store.table.data, self.store.table.spec, self.settings
        labels = spec.response in data.columns and kind_of(data[spec.response]) == "factor"
        usual = "classification" if labels or spec.response in spec.factors else "regression"
        classes = (settings.task or usual) == "classification"
        target = "bounds" if settings.bounds is not None else "classes" if classes else "values"
        targets = [(text, key) for key, text in _TARGETS.items() if key == target or not labels]
        offer(self.target, targets, target)
        show_if(target == "bounds", self.bounds_field)
        if self._holdouts[0] is not data:
            self._holdouts = data, holdout_choices(data)
        holdouts = self._holdouts[1]
        if settings.holdout not in [rows for _, rows in holdouts]:
            holdouts.append(("those given in code", settings.holdout))
        place = [rows for _, rows in holdouts].index(settings.holdout)
        offer(self.holdout_menu, [(label, at) for at, (label, _) in enumerate(holdouts)], place)

    def _choose_target(self, target: str) -> None:
        task = {"values": "regression", "classes": "classification"}.get(target)
        self.update(task=task, bounds="auto" if target == "bounds" else None)

    def draw(self, result: MethodComparison) -> None:
        bounds = result.classes.bounds if result.classes else ()
        show_if(bounds, self.histogram)
        if bounds:
            self.histogram.show_problem(result.validation.problem)
            self.bounds_field.value = "; ".join(f"{bound:.10g}" for bound in bounds)
        self.path.value = path_html(charts.decision_path(result))
        self.verdict.show(*result.verdict)
        show_if(result.suggested_bounds, self.convert)
        self.table.value = table_html(charts.comparison_table(result))
        self.orders.show(*charts.order_sentences(result))
        self.notes.show(*result.notes, _NOT_FORCED * bool(self.store.settings.include))
        name = self.settings.method
        name = name if name in result.models else result.recommended or "MRA"
        offer(self.method_switch, named(result.models), name)
        self._draw_method(RowCharts(result, name, self.settings.held_out))

    def _draw_method(self, rows: RowCharts) -> None:
        name, model = rows.name, rows.found.models[rows.name]
        first, *rest = model.description
        self.account.show(f"{name}, {METHODS[name].title}. {first}", *rest)
        self.parameters.show(html=table_html(model.parameters, most=250))
        self.agreement.show(rows.agreement())
        self.errors.show(rows.errors())
        show_if(track := rows.track(), self.track)
        if track:
            self.track.show(track)

    def _draw_curve(self, _: object = None) -> None:
        show_if(curve := self.curve.value, self.curve_view)
        self.curve_verdict.show(*curve.verdict if curve else ())
        if curve:
            self.curve_view.show(charts.dimension_chart(curve))
        if self.curve.error:
            self.show_error(self.curve.error)


def _read_bounds(text: str) -> tuple[float, ...]:
    """A comma may part two bounds, but only with a space after it: 1,000 could be one or two."""
    try:
        return tuple(map(float, text.replace(", ", " ").replace(";", " ").split()))
    except ValueError:
        raise InputError(f"Write the bounds as in 50; 200.5; 1000, not as {text!r}.") from None
