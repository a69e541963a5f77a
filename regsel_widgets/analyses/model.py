"""A fitted linear model, whatever fitted it, and what each estimator adds to that."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any, cast

import numpy as np
import pandas as pd

from regsel_widgets.analyses import citations, intervals
from regsel_widgets.analyses.failures import explained
from regsel_widgets.analyses.held_out import HeldOutErrors
from regsel_widgets.analyses.notes import exactness_notes, selection_notes
from regsel_widgets.analyses.procedures import check_values, keywords_of, picking
from regsel_widgets.analyses.residuals.finding import p_text
from regsel_widgets.analyses.result import Call, TableResult, by_name
from regsel_widgets.analyses.running import watching
from regsel_widgets.checks import check_choice, check_keywords
from regsel_widgets.core import Bools, Floats, FrozenDict, Name, least_squares
from regsel_widgets.core.arrays import Ints
from regsel_widgets.core.batches import Candidates
from regsel_widgets.core.covariance import Covariance
from regsel_widgets.core.estimators import ridge, robust
from regsel_widgets.core.procedure import Outcome, Procedure
from regsel_widgets.core.watch import Listener, Watch
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import InputError, Note, listing
from regsel_widgets.formatting import number

QUICK_TERMS = 12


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
        return pd.Series(self.fit.coef, index, name="coef")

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

        For least squares, "bootstrap" repeats the selection on draws from the full model, and is
        the default after a selector. "simultaneous" intervals hold however the terms were chosen,
        and are the default for a subset picked by hand. "given" takes the terms as given. All three
        allow for groups, dependent rows and unequal variance, and "classical" for none of these.
        "spread", the default for the other estimators, repeats the whole procedure on bootstrap
        samples. It and "bootstrap" take `n_resamples` and `seed`.
        """
        check_values(level=level)
        fit, frame = self.fit, self.frame
        own = ["bootstrap", "simultaneous", "given", "classical"] * isinstance(self, LeastSquares)
        check_choice("method", method, ["auto", *own, "spread"])
        method = self.interval_method if method == "auto" else method
        known = {"bootstrap": ["n_resamples", "seed"], "spread": ["n_resamples", "seed", "n_jobs"]}
        check_keywords(f"The method {method!r}", resampling, known.get(method, ()))
        with watching(progress, cancel) as watch, explained(frame):
            if method == "spread" or not isinstance(fit, least_squares.LeastSquares):
                found = intervals.spread(frame, self.outcome, level, watch, **resampling)
            elif method == "bootstrap":
                found = intervals.bootstrap_selection(
                    frame, self.outcome, level, watch, **resampling
                )
            elif method == "simultaneous":
                found = intervals.simultaneous(frame, self.outcome, level)
            elif method == "given":
                found = intervals.plain(*intervals.covariance_of(frame, fit), level, self.selected)
            else:
                found = intervals.plain(Covariance.classical(fit), "", level, self.selected)
        name = "spread over resamples" if method == "spread" else None
        table = pd.DataFrame(found.ends, self.coef.index, pd.Index(["lower", "upper"], name=name))
        table.attrs = {"note": found.note, "kept": found.kept}
        return table

    @property
    def interval_method(self) -> str:
        """The default of `intervals`."""
        return "spread"

    @property
    def resamples_slowly(self) -> bool:
        """Whether its default intervals take too long to come with every summary."""
        if self.interval_method != "bootstrap":
            return self.interval_method == "spread"
        design = self.frame.design
        few = (
            len(design.names) <= QUICK_TERMS
            and design.n - design.reduction.rank >= intervals.LEAST_DF
        )
        return not (few and Candidates.of(design, self.procedure))

    def held_out_errors(self, watch: Watch) -> HeldOutErrors:
        """Those of its whole procedure. They are worked out once."""
        if "_held_out" not in vars(self):
            with explained(self.frame):
                vars(self)["_held_out"] = HeldOutErrors.of(self.outcome, watch)
        return cast(HeldOutErrors, vars(self)["_held_out"])

    def summary(self, intervals: pd.DataFrame | None = None, *, tests: bool = False) -> "Summary":
        """The equation, the fit and the coefficients, beside any `intervals` that are given.

        The default intervals are included if they are quick. Least squares has its t and F tests
        if the terms were named in advance, and after a selection only with `tests`.
        """
        table, notes = self._summary(intervals, tests)
        return Summary(replace(self.spec, suffix=".summary()"), self.frame, self, table, notes)

    def _summary(self, given: pd.DataFrame | None, tests: bool) -> tuple[pd.DataFrame, list[Note]]:
        if tests:
            raise InputError("Only least squares has t and F tests.")
        if given is None:
            text = "intervals() gives the coefficients' spread over resamples."
            return self.coef.to_frame(), [Note("slow_intervals", text)]
        return self.coef.to_frame().join(given), [Note("intervals", given.attrs["note"])]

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
        selection = [citations.MILLER, *[citations.BERK] * (self.interval_method == "simultaneous")]
        return (*works, *selection * self.selected) or self.works


class Summary(TableResult):
    """A model's coefficients (`table`), with any standard errors and intervals."""

    page_class = "regsel_widgets.pages.model:SummaryPage"

    model: Model
    table: pd.DataFrame
    interval_notes: list[Note]

    @property
    def own_notes(self) -> Iterable[Note]:
        return [*self.model.own_notes, *self.interval_notes]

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

    @property
    def interval_method(self) -> str:
        if not self.selected:
            return "given"
        known = self.frame.design.reduction.saturated and "sigma2" in self.procedure.options
        return "bootstrap" if self.procedure.chooses and not known else "simultaneous"

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The F test of all the terms together, and of each. They ignore any selection."""
        covariance, _ = intervals.covariance_of(self.frame, self.fit)
        owners = self.frame.design.term_of[self.fit.columns]
        sets = [owners >= 0, *(owners == term for term in np.flatnonzero(self.fit.subset))]
        index = by_name(distinct_labels(["all terms", *self.terms]))
        return pd.DataFrame(
            map(covariance.test, sets), index, ["df", "residual_df", "f", "p_value"]
        )

    def _summary(self, given: pd.DataFrame | None, tests: bool) -> tuple[pd.DataFrame, list[Note]]:
        from scipy.special import stdtr

        table, notes = self.coef.to_frame(), []
        if not self.fit.sigma:
            return table, []
        covariance, allowance = intervals.covariance_of(self.frame, self.fit)
        table["se"] = covariance.errors
        if tests or not self.selected:
            table["t"] = table["coef"] / table["se"]
            table["p_value"] = 2 * stdtr(covariance.df, -table["t"].abs())
            notes += [Note("tests", self._tests_sentence())] * bool(self.terms)
        if self.selected:
            what = "standard errors and the tests" if tests else "standard errors"
            notes.append(Note("tests", f"The {what} do not allow for the selection."))
        elif allowance:
            notes.append(Note("tests", f"The standard errors and the tests allow for {allowance}."))
        if (
            given is None
            and self.interval_method == "simultaneous"
            and not intervals.noise_of(self.outcome)
        ):
            return table, [*notes, intervals.NO_NOISE]
        if given is None and self.resamples_slowly:
            text = "intervals() gives intervals that allow for it."
            return table, [*notes, Note("slow_intervals", text)]
        given = self.intervals(progress=False) if given is None else given
        table = table.join(given.dropna(axis=1, how="all"))
        table = table.assign(kept=given.attrs["kept"]) if given.attrs.get("kept") else table
        return table, [Note("intervals", given.attrs["note"]), *notes]

    def _tests_sentence(self) -> str:
        """For all the terms, and for each that has several columns."""
        table = self.tests[(self.tests["df"] > 1) | (np.arange(len(self.tests)) == 0)].dropna()
        parts = (
            f"{name}, F({df}, {left:,}) = {number(f)}, {p_text(p_value)}"
            for name, df, left, f, p_value in table.itertuples()
        )
        return f"Tests: {'; '.join(parts)}." if len(table) else "Too few groups for an F test."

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
