"""The six methods: the verdict, the decision path, the table, and the curve of the dimension."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from regsel_widgets.analyses.six_methods.comparison import (
    ACCURACY,
    LIMITS,
    NONLINEARITY,
    TRIVIAL,
    MethodComparison,
)
from regsel_widgets.analyses.six_methods.dimension import DimensionCurve
from regsel_widgets.analyses.six_methods.methods import METHODS
from regsel_widgets.analyses.six_methods.model import MethodModel
from regsel_widgets.errors import Note, counted, listing
from regsel_widgets.formatting import clip_text, number
from regsel_widgets.pages.chart import Axis, Chart, Labels, Layer, Line, Points, span
from regsel_widgets.pages.drawing import guide, thin
from regsel_widgets.pages.methods_rows import RowCharts
from regsel_widgets.pages.page import Page

_MODELS = {
    "MRA": "y = b₀ + b₁x₁ + … + bₘxₘ",
    "R-SVM": "y = b + Σ (αᵢ − αᵢ*) exp(−γ‖x − xᵢ‖²)",
    "BPNN": "y = s(v₀ + Σ vₖ s(wₖ₀ + wₖ·x)), where s(z) = 1 / (1 + exp(−z))",
    "BAYSD": "the class with the largest ln p + c₀ + c₁x₁ + … + cₘxₘ",
    "NBAY": "the class with the largest Π exp(−(xⱼ − μⱼ)² / 2σⱼ²) / σⱼ",
    "C-SVM": "for each pair of classes, a vote by the sign of b + Σ yᵢαᵢ exp(−γ‖x − xᵢ‖²)",
}
FORMULAS = (
    "R = 100 |predicted − observed| / |observed|, in %, for each row. R̄1 is its mean over the "
    "learning rows, R̄2 over the prediction rows, and R̄* over both. Classes count by their numbers.",
    "R̄* is mostly the error on rows that a method has seen. Each held-out figure comes from fits "
    "that never saw the row, so the recommendation rests on those.",
    *(f"{name}, {method.title}: {_MODELS[name]}" for name, method in METHODS.items()),
    f"{TRIVIAL}, the mean, or the commonest class: y = the same value for every row",
)

_RANGES = (f"up to {LIMITS[0]}", f"{LIMITS[0]} to {LIMITS[1]}", f"over {LIMITS[1]}")


class MethodsPage(Page[MethodComparison]):
    caption, method = "The methods", " ".join(FORMULAS)

    @property
    def verdict(self) -> list[str]:
        """What the two rules say, then what the held-out rows say."""
        return [_by_rules(self.result), _by_held_out(self.result)]

    @property
    def printed_table(self) -> pd.DataFrame:
        return self.result.table.drop(columns="seconds")

    @property
    def table(self) -> pd.DataFrame:
        return comparison_table(self.result)

    @property
    def _charted(self) -> str:
        return self.result.recommended or "MRA"

    @property
    def charts(self) -> list[Chart]:
        rows = RowCharts(self.result, self._charted)
        return [rows.agreement(), rows.errors(), *filter(None, [rows.track()])]

    @property
    def notes(self) -> list[Note]:
        model = " ".join(self.result.models[self._charted].description)
        texts = [f"The charts show {self._charted}. {model}", *order_sentences(self.result)]
        return [*(Note("methods", text) for text in texts), *super().notes]


class MethodPage(Page[MethodModel]):
    caption = "The parameters"

    @property
    def verdict(self) -> list[str]:
        return self.result.description

    @property
    def method(self) -> str:
        return f"{self.result.name}, {METHODS[self.result.name].title}: {_MODELS[self.result.name]}"

    @property
    def printed_table(self) -> pd.DataFrame:
        return self.result.parameters

    @property
    def printed_notes(self) -> list[Note]:
        return [*self.notes]

    @property
    def charts(self) -> list[Chart]:
        frame, design = self.result.frame, self.result.frame.design
        observed, fitted = frame.original_units(design.y), self.result.predict_numbers(design.x)
        at, ends = thin(observed, fitted), span(observed)
        layers = [guide(ends, ends), Points("rows", observed[at], fitted[at], opacity=0.7)]
        return [Chart(Axis("observed"), Axis("fitted"), layers, "On the learning rows")]


class DimensionPage(Page[DimensionCurve]):
    caption = "Held-out error"

    @property
    def verdict(self) -> list[str]:
        curve = self.result
        if curve.running:
            return [f"{curve.checker} is still checking {curve.order_by}'s order."]
        if not curve.kept:
            lead = "Of the sizes tried, none" if curve.stop else "No number of predictors"
            return [f"{lead} lets {curve.checker} clearly beat the trivial predictor."]
        errors, classes = curve.table.iloc[:, 0], curve.validation.problem.classes
        shown = errors[[curve.kept, longest := max(curve.sizes)]]
        own, most = (f"{error:.1%}" if classes else number(error) for error in shown)
        error = f"{curve.checker}'s held-out {'error rate' if classes else 'RMSE'} is then {own}"
        if curve.kept == len(curve.frame.terms):
            error += ", and no shorter list that was tried does as well"
            return [f"Keep every predictor. {error}."]
        return [
            f"Keep {counted(curve.kept, 'predictor')}, by {curve.order_by}'s order: "
            f"{listing(curve.terms, 12)}. {error}, against {most} with {longest}."
        ]

    @property
    def printed_table(self) -> pd.DataFrame:
        table = self.result.table
        return table.assign(terms=[terms or "none" for terms in table.terms])

    @property
    def charts(self) -> list[Chart]:
        return [dimension_chart(self.result)]


def _by_rules(found: MethodComparison) -> str:
    if not found.graded:
        return "Shi's grades are withheld: they divide by the response, which has negative values."
    first = (
        f"Shi's grade of nonlinearity is {found.nonlinearity}, since MRA's R̄* is "
        f"{number(found.table.r_total['MRA'])}%."
    )
    if found.running:
        return first
    bounds = listing(f"{bound:,.10g}" for bound in found.suggested_bounds or ())
    offer = bounds and f" He would turn to classes: try the bounds {bounds}."
    return f"{first} His second rule accepts {listing(found.applicable) or 'no method'}.{offer}"


def _by_held_out(found: MethodComparison) -> str:
    if found.running:
        return f"Still to come: {listing(found.pending)}."
    if not found.candidates:
        return "No classifier has run, so none is recommended."
    return " ".join(filter(None, [_choice(found), _overturned(found), _curvature(found)]))


def _score(found: MethodComparison, name: str) -> str:
    """A method's held-out figure."""
    if found.classes:
        return f"{found.table.cv_accuracy[name]:.1%}"
    return number(found.table.cv_rmse[name])


def _least(found: MethodComparison, names: list[str] | tuple[str, ...]) -> str:
    return min(names, key=lambda name: found.losses(name).means[0])


def _choice(found: MethodComparison) -> str:
    measure = f"held-out {'accuracy' if found.classes else 'RMSE'}"
    baseline = "the commonest class" if found.classes else "the mean"
    trivial = f"{_score(found, TRIVIAL)} for {baseline}"
    chosen, among = found.recommended, " of those that finished" * bool(found.stop)
    if chosen is None:
        best = _least(found, found.candidates)
        return (
            f"No method{among} is good enough to recommend. The best {measure}, {best}'s "
            f"{_score(found, best)}, is not clearly better than {trivial}."
        )
    best = _least(found, found.useful)
    other = f" {best} reaches {_score(found, best)}, but is less simple and within chance of it."
    seen = ""
    if (
        found.classes
        and (apparent := found.apparent_accuracy(chosen)) > found.table.cv_accuracy[chosen]
    ):
        seen = f" On the rows that it learnt from it scores {apparent:.1%}."
    return (
        f"Recommended{among}: {chosen}, with a {measure} of {_score(found, chosen)} against "
        f"{trivial}.{seen}{other * (best != chosen)}"
    )


def _overturned(found: MethodComparison) -> str:
    chosen = found.recommended
    if not found.graded or chosen in found.applicable or not (chosen or found.applicable):
        return ""
    if chosen is None:
        return "That overturns Shi's rule, which rests mostly on rows that the methods have seen."
    grade, expected = found.table.grade[chosen], number(found.table.cv_r[chosen], 3)
    return (
        f"That overturns Shi's rule, which grades {chosen}'s accuracy {grade}. On new rows, expect "
        f"a mean R of {expected}%."
    )


def _curvature(found: MethodComparison) -> str:
    linear = listing(name for name in ("MRA", "BAYSD") if name in found.models)
    unshown = "so the data are not shown to be nonlinear"
    if better := listing(found.nonlinear):
        return f"The data are nonlinear: {better} did clearly better than {linear}."
    if found.recommended not in (None, "MRA", "BAYSD"):
        return f"Its lead over {linear} may be chance, {unshown}."
    if found.nonlinearity in ("moderate", "strong") and set(found.candidates) - {"MRA", "BAYSD"}:
        return f"No nonlinear method clearly beat {linear}, {unshown}."
    return ""


class Decision(NamedTuple):
    """A step of the decision path. Each branch is its text, and whether this table takes it."""

    title: str
    question: str
    branches: tuple[tuple[str, bool], ...]


def decision_path(found: MethodComparison) -> list[Decision]:
    table, waiting = found.table, found.running
    remedy = ("", "", "" if found.classes else ": try classes")
    first = tuple(
        (f"{word}, {limits}{advice}", word == found.nonlinearity)
        for word, limits, advice in zip(NONLINEARITY, _RANGES, remedy, strict=True)
    )
    graded = [[name for name in found.candidates if table.grade[name] == g] for g in ACCURACY]
    second = tuple(
        (f"{word}, {limits}{': ' * bool(names)}{', '.join(names)}", bool(names))
        for word, limits, names in zip(ACCURACY, _RANGES, graded, strict=True)
    )
    chosen = None if waiting else found.recommended
    last = (
        (f"beat the trivial one: {', '.join(found.useful) or 'none'}", bool(found.useful)),
        (f"recommended: {chosen or ('…' if waiting else 'none')}", not waiting),
    )
    withheld = "Withheld: a response is negative."
    questions = f"MRA's R̄* is {number(table.r_total['MRA'])}%.", "Only high accuracy will do."
    return [
        Decision("Rule 1: how nonlinear?", questions[0] if found.graded else withheld, first),
        Decision("Rule 2: how accurate?", questions[1] if found.graded else withheld, second),
        Decision("Check: on new rows?", f"Held out by {found.validation.folds.units.kind}.", last),
    ]


def comparison_table(found: MethodComparison) -> pd.DataFrame:
    """The table as a reader sees it, with a row for each method still to come."""
    names = [name for name in METHODS if name in (*found.models, *found.pending)]
    table = found.table.reindex([*names, TRIVIAL])
    grades = table.grade.fillna("–")
    grades[list(found.pending)] = "not run" if found.stop else "to come…"
    columns = {"R̄* = R̄1 (%)": table.r_total}
    if table.r_prediction.notna().any():
        columns = {
            "R̄1 (%)": table.r_learning,
            "R̄2 (%)": table.r_prediction,
            "R̄* (%)": table.r_total,
        }
    columns |= {"Shi's grade": grades, "held-out R (%)": table.cv_r}
    if found.classes:
        columns["held-out accuracy (%)"] = 100 * table.cv_accuracy
        columns["balanced accuracy (%)"] = 100 * table.cv_balanced_accuracy
    else:
        columns["held-out RMSE"] = table.cv_rmse
    times = [f"{seconds:.2f} s" if seconds >= 0 else "–" for seconds in table.seconds]
    shown = pd.DataFrame(columns | {"time to fit": times})
    finished = not found.running
    return shown.rename({found.recommended: f"{found.recommended} ✓"} if finished else {})


def order_sentences(found: MethodComparison) -> list[str]:
    """One for each order, which methods may share."""
    holders: dict[str, list[str]] = {}
    for name, order in found.order.items():
        holders.setdefault(", ".join(map(str, order)) or "none entered", []).append(name)
    return [f"Order of the predictors in {listing(by)}: {order}." for order, by in holders.items()]


def dimension_chart(curve: DimensionCurve) -> Chart:
    table, classes = curve.table, curve.validation.problem.classes
    sizes, (error, se) = table.index.to_numpy(), table.iloc[:, :2].to_numpy().T
    error, se = (100 * error, 100 * se) if classes else (error, se)
    tips = [
        f"{counted(size, 'predictor')}: {number(value)}\n{listing(terms, 12)}"
        for size, value, terms in zip(sizes, error, table.terms, strict=True)
    ]
    bars = np.column_stack([sizes, sizes]), np.column_stack([error - se, error + se])
    layers: list[Layer] = [
        Line("bars", *bars, colour="grey", width=1.5, legend="± 1 standard error from the best"),
        Line("curve", sizes, error),
        Points("sizes", sizes, error, tips=tips),
    ]
    if not curve.running:
        at = [curve.kept], error[sizes == curve.kept]
        layers.append(Points("kept", *at, colour="red", marker="diamond", size=220, filled=False))
        layers.append(Labels("keep", *at, ["keep"], align="middle", offset=(0, -22)))
    every = sorted({*sizes.tolist(), *curve.pending})
    ticks: dict[float, str] = {size: str(size) for size in every}
    if every[-1] == len(every) - 1:
        ticks |= {k: f"{k}: {clip_text(str(name))}" for k, name in enumerate(curve.order, 1)}
    label = "held-out error rate (%)" if classes else "held-out RMSE"
    return Chart(
        Axis(f"predictors kept, in {curve.order_by}'s order", span(every), ticks, len(every) > 5),
        Axis(label, (0, 1.15 * (error + se).max() or 1)),
        layers,
        f"{curve.checker}'s error as predictors are dropped",
        "The order is found afresh in each split. At 0 stands the trivial predictor.",
    )
