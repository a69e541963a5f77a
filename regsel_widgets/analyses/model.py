"""A fitted linear model, whatever fitted it, and what each estimator adds to that."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses import citations, intervals
from regsel_widgets.analyses.failures import explained
from regsel_widgets.analyses.notes import exactness_notes, selection_notes
from regsel_widgets.analyses.procedures import check_values, keywords_of, picking
from regsel_widgets.analyses.result import Call, TableResult, by_name
from regsel_widgets.analyses.running import watching
from regsel_widgets.checks import check_choice, check_keywords
from regsel_widgets.core import Bools, Floats, FrozenDict, Name, least_squares
from regsel_widgets.core.arrays import Ints
from regsel_widgets.core.estimators import ridge, robust
from regsel_widgets.core.procedure import Outcome, Procedure
from regsel_widgets.core.watch import Listener
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import Note, listing
from regsel_widgets.formatting import number


def _from_fit(name: str) -> Any:
    return property(attrgetter(f"fit.{name}"))


class Predictor(TableResult):
    """Any fitted model. `predictions` needs only this."""

    @property
    def subset(self) -> Bools:
        """The terms whose columns it needs."""
        return self.frame.design.subset()

    def predict_columns(self, x: Floats) -> Any:
        """Predictions in the response's own units, for rows of the subset's columns."""
        raise NotImplementedError

    def predict(self, new_rows: Any) -> pd.Series:
        """Predictions for a DataFrame or a dict of values; NaN for a row that lacks one."""
        x = self.frame.encode(new_rows, self.subset)
        return pd.Series(self.predict_columns(x.to_numpy()), x.index, name=self.frame.response.name)


class Model(Predictor):
    """`fitted`, `residuals` and `coef` are on the scale that was fitted.

    `predict` undoes a transform of the response.
    """

    page_class = "regsel_widgets.pages.model:ModelPage"

    outcome: Outcome
    fit: least_squares.Fit

    slopes, intercept = _from_fit("slopes"), _from_fit("intercept")
    rss, r2 = _from_fit("deviance"), _from_fit("r2")

    @staticmethod
    def of(frame: ModelFrame, outcome: Outcome) -> "Model":
        with explained(frame):
            fit, procedure = outcome.fit, outcome.procedure
        keywords, criterion = keywords_of(procedure), procedure.criterion
        timed = criterion and not (criterion.scorer and not criterion.scorer.bounded)
        if timed and not outcome.selection.complete:
            # A search that was cut short might end elsewhere next time, so its terms are recorded.
            keywords = keywords_of(picking(frame, procedure, frame.design.names_in(fit.subset)))
        call = Call("select" if "selector" in keywords else "fit", frame.spec, FrozenDict(keywords))
        return _MODELS.get(procedure.estimator, Model)(call, frame, outcome, fit)

    @property
    def procedure(self) -> Procedure:
        return self.outcome.procedure

    @property
    def subset(self) -> Bools:
        return self.fit.subset

    @property
    def terms(self) -> tuple[Name, ...]:
        return self.frame.design.names_in(self.fit.subset)

    @property
    def exact(self) -> bool:
        """Whether a search proved this model its criterion's choice."""
        return bool(self.procedure.criterion) and self.outcome.selection.complete

    @property
    def selected(self) -> bool:
        """Whether the terms depend on the data, through a selector or a pick by hand."""
        return self.procedure.selector not in (None, "full") or self.procedure.terms is not None

    @property
    def chosen(self) -> "Model":
        return self

    @cached_property
    def coef(self) -> pd.Series:
        labels = [label for term in self.frame.terms_in(self.fit.subset) for label in term.labels]
        index = by_name(distinct_labels(["Intercept", *labels]))
        return pd.Series([self.fit.intercept, *self.fit.slopes], index, name="coef")

    @property
    def residuals(self) -> pd.Series:
        return pd.Series(self.fit.residuals, self.frame.index, name="residual")

    @property
    def fitted(self) -> pd.Series:
        return pd.Series(self.fit.fitted, self.frame.index, name="fitted", copy=True)

    @property
    def equation(self) -> str:
        return equation(self.frame, self.coef, self.fit.columns, self.fit.deviance)

    def predict_columns(self, x: Floats) -> Floats:
        return self.frame.original_units(self.fit.predict(x))

    def intervals(
        self,
        level: float = 0.95,
        method: str = "auto",
        *,
        progress: bool | Listener = True,
        cancel: threading.Event | None = None,
        **resampling: Any,
    ) -> pd.DataFrame:
        """Each coefficient's `lower` and `upper` end. `attrs["note"]` says what they promise.

        For least squares, "simultaneous" intervals hold however the terms were chosen, and are the
        default after a selection; "classical" ones do not allow for it. "spread", the default for
        the other estimators, repeats the whole procedure on bootstrap samples, and takes
        `n_resamples` (200), `seed` and `n_jobs`.
        """
        check_values(level=level)
        formulas = ["simultaneous", "classical"] * isinstance(self, LeastSquares)
        check_choice("method", method, ["auto", *formulas, "spread"])
        if method == "auto":
            method = formulas[not self.selected] if formulas else "spread"
        known = ["n_resamples", "seed", "n_jobs"] * (method == "spread")
        check_keywords(f"The method {method!r}", resampling, known)
        with watching(progress, cancel) as watch, explained(self.frame):
            if method == "spread":
                ends, note = intervals.spread(self.frame, self.outcome, level, watch, **resampling)
            elif method == "classical" and isinstance(self.fit, least_squares.LeastSquares):
                ends, note = intervals.classical(self.fit, level, self.selected)
            else:
                ends, note = intervals.simultaneous(self.frame, self.outcome, level)
        columns = pd.Index(["lower", "upper"], name="spread over resamples" if known else None)
        table = pd.DataFrame(ends, self.coef.index, columns)
        table.attrs["note"] = note
        return table

    def summary(self, intervals: pd.DataFrame | None = None) -> "Summary":
        """The equation, the fit and the coefficients, beside any `intervals` that are given."""
        table, note = self._summary(intervals)
        return Summary(replace(self.spec, suffix=".summary()"), self.frame, self, table, note)

    def _summary(self, given: pd.DataFrame | None) -> tuple[pd.DataFrame, Note | None]:
        if given is None:
            text = "intervals() gives the coefficients' spread over resamples."
            return self.coef.to_frame(), Note("intervals", text)
        return self.coef.to_frame().join(given), Note("intervals", given.attrs["note"])

    @property
    def own_notes(self) -> Iterator[Note]:
        yield from selection_notes(self.outcome.selection, self.frame)
        yield from exactness_notes(self.frame, self.outcome.selection.subset)
        if isinstance(self.fit, least_squares.LeastSquares | robust.Huber):
            labels = self.frame.labels
            if held := [labels[column] for column in self.fit.columns[~self.fit.independent]]:
                text = f"Held at 0, since other columns say the same: {listing(held)}."
                yield Note("dependency", text, held)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        rows = pd.concat([self.fitted, self.residuals], axis=1)
        return {"coefficients": self.summary().table, "rows": rows}

    @property
    def citations(self) -> tuple[str, ...]:
        methods = self.procedure.selector, self.procedure.estimator
        works = [work for name in methods for work in citations.BY_METHOD.get(name or "", ())]
        selection = [citations.MILLER, *[citations.BERK] * isinstance(self, LeastSquares)]
        return (*works, *selection * self.selected) or self.works


class Summary(TableResult):
    """A model's coefficients (`table`), with any standard errors and intervals."""

    page_class = "regsel_widgets.pages.model:SummaryPage"

    model: Model
    table: pd.DataFrame
    interval_note: Note | None

    @property
    def own_notes(self) -> Iterable[Note]:
        return [*self.model.own_notes, *filter(None, [self.interval_note])]

    def presented(self) -> tuple[Model, Model]:
        return self.model, self.model


class LeastSquares(Model):
    fit: least_squares.LeastSquares

    p, sigma = _from_fit("p"), _from_fit("sigma")

    @property
    def adj_r2(self) -> float:
        return 1 - (1 - self.fit.r2) * (self.n_rows - 1) / self.fit.residual_df

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """By row: fitted value, residual, leverage, standardised residual and Cook's distance."""
        fit, standardised = self.fit, self.fit.standardised_residuals
        columns = {
            "fitted": fit.fitted,
            "residual": fit.residuals,
            "leverage": fit.leverage,
            "standardised": standardised,
            "cooks_distance": least_squares.cooks_distance(standardised, fit.leverage, fit.p),
        }
        return pd.DataFrame(columns, self.frame.index)

    def _summary(self, given: pd.DataFrame | None) -> tuple[pd.DataFrame, Note | None]:
        table = self.coef.to_frame()
        if not self.fit.sigma:
            return table, None
        if given is None and self.selected and intervals.noise_of(self.outcome) is None:
            return table, intervals.NO_NOISE
        given = self.intervals() if given is None else given
        caveat = " The standard errors do not allow for the selection." * self.selected
        note = given.attrs["note"] + caveat
        if self.frame.design.groups is not None or self.frame.serial_dependence.found:
            note += " All assume independent rows, which is doubtful here: they may be too narrow."
        table = table.assign(se=self.fit.sigma * self.fit.unit_errors).join(given)
        return table, Note("intervals", note)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables | {"rows": self.diagnostics}

    def to_statsmodels(self) -> Any:
        """The same fit as a statsmodels result. Its tests and intervals ignore any selection."""
        from statsmodels.regression.linear_model import OLS, WLS

        design, index = self.frame.design, self.frame.index
        columns = [np.ones(design.n), *(design.columns[c] for c in self.fit.columns)]
        x = pd.DataFrame(np.column_stack(columns), index, self.coef.index.map(str))
        x = x.loc[:, [True, *self.fit.independent]]
        y = pd.Series(design.y, index, name=str(self.frame.response.label), copy=True)
        weights = design.weights
        return (OLS(y, x) if weights is None else WLS(y, x, weights.copy())).fit("qr")


class Shrunk(Model):
    """A fit that keeps a share, `kept`, of least squares' coefficient on each principal axis."""

    fit: ridge.Shrunk

    kept = _from_fit("kept")

    @property
    def df(self) -> float:
        """The effective number of parameters, with the intercept."""
        return 1 + float(self.fit.kept.sum())

    def _rmse(self, shares: Floats) -> Floats:
        """From shares of the total sum of squares."""
        return np.sqrt(shares * self.frame.design.reduction.tss / self.frame.design.total_weight)


class Ridge(Shrunk):
    r = _from_fit("constant")

    @property
    def rule(self) -> str:
        """What chose `r`: "hkb", "gcv", or "" for the user."""
        given = self.procedure.options.get("r", "hkb")
        return ("gcv" if self.fit.axes.saturated else given) if isinstance(given, str) else ""

    @property
    def hkb(self) -> float:
        """Hoerl, Kennard and Baldwin's constant; NaN if least squares is saturated."""
        return np.nan if self.fit.axes.saturated else float(self.fit.axes.hkb())

    @cached_property
    def gcv(self) -> float:
        return self.fit.axes.gcv()

    @cached_property
    def trace(self) -> pd.DataFrame:
        """The standardised slopes against r, from nearly least squares to nearly nothing."""
        axes = self.fit.axes
        squares = axes.lengths[: axes.rank] ** 2
        marks = [r / 3 for r in (self.hkb, self.gcv) if r > 1e-4 * squares.min(initial=1)]
        low = np.floor(np.log10(min([squares.min(initial=1) / 100, *marks])))
        r = np.logspace(low, np.ceil(np.log10(10 * squares.max(initial=1))), 161)
        slopes = axes.coefficients(axes.ridge_shares(r))
        return pd.DataFrame(slopes, pd.Index(r, name="r"), self.coef.index[1:])

    @property
    def errors_by_r(self) -> pd.DataFrame:
        """Along the trace: the RMSE on the fitted rows, and GCV's estimate of it on new ones."""
        index, axes = self.trace.index, self.fit.axes
        rmse = self._rmse(axes.unexplained(axes.ridge_shares(index.to_numpy())))
        gcv_rmse = self._rmse(axes.n * axes.gcv_scores(index.to_numpy()))
        return pd.DataFrame({"rmse": rmse, "gcv_rmse": gcv_rmse}, index)

    @property
    def own_notes(self) -> Iterator[Note]:
        yield from super().own_notes
        if self.fit.axes.saturated and self.procedure.options.get("r", "hkb") == "hkb":
            text = "r is from GCV, since the HKB rule needs more rows than parameters."
            yield Note("saturated", text)


class GeneralizedRidge(Shrunk):
    """`r` has the ridge constant of each principal axis, the longest axis first."""

    r = _from_fit("constant")


class Components(Shrunk):
    """Least squares on the first `components` principal components."""

    components = _from_fit("constant")

    @cached_property
    def table(self) -> pd.DataFrame:
        """By number of components: their share of the predictors' variance, and the RMSE."""
        axes, rank = self.fit.axes, int(self.fit.axes.rank)
        variance = np.append(0, axes.lengths[:rank] ** 2 / np.sum(axes.lengths**2))
        held_out = ridge.component_errors(self.fit.design, self.subset, rank, self.procedure.seed)
        columns = {
            "variance": variance,
            "cumulative": variance.cumsum(),
            "rmse": self._rmse(axes.unexplained(np.tri(rank + 1, len(axes.lengths), -1))),
            "cv_rmse": held_out,
        }
        return pd.DataFrame(columns).rename_axis("components")


class SupportVectors(Model):
    fit: robust.SupportVectors

    C, epsilon, objective = _from_fit("C"), _from_fit("epsilon"), _from_fit("objective")

    @property
    def support(self) -> Bools:
        """The rows on the tube's edge or outside it, which alone decide the fit."""
        return self.fit.sides >= 0


class Huber(Model):
    scale = _from_fit("scale")

    @property
    def row_weights(self) -> pd.Series:
        """The weight that the fit gave each row: 1, or less beyond 1.345 scales."""
        sizes = np.abs(self.residuals * self.frame.design.root_weights)
        bend = robust.HUBER_TUNING * self.scale
        return (bend / np.maximum(sizes, bend)).rename("weight")


class Lasso(Model):
    alpha = _from_fit("alpha")


# An estimator that is not listed gives a plain Model.
_MODELS: dict[str, type[Model]] = {
    "ols": LeastSquares,
    "ridge": Ridge,
    "generalized_ridge": GeneralizedRidge,
    "pcr": Components,
    "svr": SupportVectors,
    "huber": Huber,
    "lasso": Lasso,
}


def equation(frame: ModelFrame, coef: pd.Series, columns: Ints, rss: float) -> str:
    """With enough digits that no fitted value moves by 1% of the residual standard deviation."""

    def factor(label: Name) -> str:
        """A name such as 2020 must not read as part of the number before it."""
        return f"[{label}]" if str(label)[:1] in set("0123456789.+-") else str(label)

    design, (intercept, *slopes) = frame.design, coef.to_numpy().tolist()
    ends = np.reshape(
        [(design.columns[c].min(), design.columns[c].max()) for c in columns], (-1, 2)
    )
    allowed = 0.01 * np.sqrt(max(rss, 1e-14 * design.reduction.tss) / design.total_weight)
    for digits in range(4, 17):
        first, *rest = (float(number(b, digits).replace(",", "")) - b for b in coef)
        moves = np.array(rest)[:, None] * ends
        if max(first + moves.max(axis=1).sum(), -first - moves.min(axis=1).sum()) < allowed:
            break
    parts = [
        f" {'−' if slope < 0 else '+'} {number(abs(slope), digits)} {factor(label)}"
        for label, slope in zip(coef.index[1:], slopes, strict=True)
    ]
    return f"{frame.response.label} = {number(intercept, digits)}{''.join(parts)}"


def distinct_labels(labels: Iterable[Name]) -> Iterator[Name]:
    """Keep labels apart, as when a column is itself named Intercept."""
    seen = set()
    for label in labels:
        while label in seen:
            label = f"{label} (column)"
        seen.add(label)
        yield label
