"""Runs Shi's methods on one table, and compares them by his rules and on held-out rows."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regsel_widgets.analyses.notes import stop_words
from regsel_widgets.analyses.procedures import check_values
from regsel_widgets.analyses.running import Run, analysis
from regsel_widgets.analyses.six_methods.methods import METHODS, MethodOptions
from regsel_widgets.analyses.six_methods.model import MethodModel
from regsel_widgets.analyses.six_methods.validation import (
    CrossValidation,
    MethodsResult,
    callback_for,
    simplest,
)
from regsel_widgets.checks import check_choice
from regsel_widgets.core import Bools, Failure, Floats, Ints, Name, Stop
from regsel_widgets.core.folds import Blocks
from regsel_widgets.core.losses import Losses
from regsel_widgets.design.classes import Classes, even_bounds
from regsel_widgets.design.spec import Names, names
from regsel_widgets.errors import InputError, Note, counted, listing

MANY_ROWS = 1000  # Past this, five folds measure a method as well as ten.
TRIVIAL = "trivial"
LIMITS = (10, 30)
NONLINEARITY = ("weak", "moderate", "strong")
ACCURACY = ("high", "moderate", "low")


def relative_residuals(predicted: Floats, observed: Floats) -> Floats:
    """R(%) for each row; NaN where the observed value is 0 or missing."""
    with np.errstate(over="ignore"):
        return 100 * np.abs(predicted - observed) / np.abs(np.where(observed, observed, np.nan))


def mean_residual(residuals: Floats) -> float:
    known = residuals[~np.isnan(residuals)]
    return float(known.mean()) if len(known) else np.nan


def grade(r_total: float, words: tuple[str, str, str]) -> str:
    """The word for R̄*. A value on a limit takes the lower one."""
    return words[np.searchsorted(LIMITS, round(r_total, 9))]


class Predictions(NamedTuple):
    """`fitted` covers the learning rows, then the prediction rows; `held_out` the former."""

    fitted: Floats
    held_out: Floats
    seconds: float


class MethodComparison(MethodsResult):
    """Each method's figures (`table`), its model on the learning rows (`models`), and a choice."""

    page_class = "regsel_widgets.pages.methods:MethodsPage"

    models: dict[str, MethodModel]
    _predictions: dict[str, Predictions]  # of each method, and last of the trivial predictor

    @property
    def task(self) -> str:
        return self.validation.problem.task

    @property
    def classes(self) -> Classes | None:
        return self.validation.problem.classes

    @property
    def order(self) -> dict[str, tuple[Name, ...]]:
        """The predictors, most important first, for each method that orders them."""
        return {name: fit.order for name, fit in self.models.items() if fit.order is not None}

    @property
    def rows(self) -> Ints:
        """The positions in the table of the learning rows, then of the prediction rows."""
        return np.append(self.frame.rows, self.validation.problem.rows)

    @property
    def learning(self) -> Bools:
        return np.arange(len(self.rows)) < self.n_rows

    @property
    def observed(self) -> Floats:
        """Values or class numbers, in the order of `rows`."""
        return self.frame.original_units(np.append(self.frame.design.y, self.validation.problem.y))

    def predicted(self, name: str, held_out: bool = False) -> Floats:
        """The same as a method predicts them, with the learning rows as fitted or `held_out`."""
        fitted, unseen, _ = self._predictions[name]
        return np.append(unseen, fitted[self.n_rows :]) if held_out else fitted.copy()

    @cached_property
    def graded(self) -> bool:
        """Shi's grades divide by the response, so a negative one leaves them no meaning."""
        return not (self.observed < 0).any()

    def losses(self, *methods: str) -> Losses:
        """Some methods' held-out losses."""
        return self.validation.losses(self._predictions[name].held_out for name in methods)

    def apparent_accuracy(self, name: str) -> float:
        """A method's accuracy on the rows that it learnt from."""
        return 1 - float(self.validation.losses([self.predicted(name)[: self.n_rows]]).means[0])

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = {name: self._figures(name) for name in self._predictions}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"results": self.table, "predictions": self.predictions, "residuals": self.residuals}

    def _figures(self, name: str) -> dict[str, Any]:
        fitted, held_out, seconds = self._predictions[name]
        losses, n = self.losses(name), self.n_rows
        residuals, y = relative_residuals(fitted, self.observed), self.frame.design.y
        if self.classes:
            own = (y == number for number in np.unique(y))
            misses = np.mean(
                [np.average(losses.values[0, r], weights=losses.shares[r]) for r in own]
            )
            error = {"cv_accuracy": 1 - losses.means[0], "cv_balanced_accuracy": 1 - misses}
        else:
            error = {"cv_rmse": np.sqrt(losses.means[0])}
        return {
            "r_learning": mean_residual(residuals[:n]),
            "r_prediction": mean_residual(residuals[n:]),
            "r_total": (total := mean_residual(residuals)),
            "grade": grade(total, ACCURACY) if self.graded else None,
            "cv_r": mean_residual(relative_residuals(held_out, self.validation.observed)),
            **error,
            "seconds": seconds,
        }

    @property
    def nonlinearity(self) -> str | None:
        """Shi's Rule 1: "weak", "moderate" or "strong". None if a response is negative."""
        return grade(self.table.r_total["MRA"], NONLINEARITY) if self.graded else None

    @property
    def candidates(self) -> list[str]:
        """The finished methods that suit the task, the simpler first."""
        return [name for name in self.models if METHODS[name].task == self.task]

    @property
    def applicable(self) -> tuple[str, ...]:
        """Those that pass Shi's Rule 2."""
        return tuple(name for name in self.candidates if self.table.grade[name] == "high")

    @cached_property
    def useful(self) -> tuple[str, ...]:
        """Those that clearly beat the trivial predictor on held-out rows."""
        return tuple(name for name in self.candidates if self.losses(name, TRIVIAL).beats(0, 1))

    @cached_property
    def recommended(self) -> str | None:
        """The simplest useful method that is as good as the best; None if none is useful."""
        return self.useful[simplest(self.losses(*self.useful))] if self.useful else None

    @cached_property
    def nonlinear(self) -> tuple[str, ...]:
        """The useful methods that clearly beat the linear ones on held-out rows."""
        linear = [name for name in ("MRA", "BAYSD") if name in self.models]
        return tuple(n for n in self.useful if all(self.losses(n, m).beats(0, 1) for m in linear))

    @property
    def suggested_bounds(self) -> tuple[float, ...] | None:
        """Bounds for classes of about equal size, where a regression's nonlinearity is strong."""
        strong = self.nonlinearity == "strong" and not self.classes
        return even_bounds(self.validation.problem.values) if strong else None

    @property
    def predictions(self) -> pd.DataFrame:
        """By row: its `role`, the `observed` value or label, and each method's prediction."""
        observed = self.classes.named(self.observed) if self.classes else self.observed
        return self._by_row({"observed": observed} | self._labelled(held_out=False))

    @property
    def held_out(self) -> pd.DataFrame:
        """What each method predicted for each learning row when it had not seen it."""
        table = self._by_row(self._labelled(held_out=True))
        return table[table.pop("role") == "learning"]

    @property
    def residuals(self) -> pd.DataFrame:
        """R(%) for each row and method."""
        y = self.observed
        return self._by_row({n: relative_residuals(self.predicted(n), y) for n in self.models})

    def _labelled(self, held_out: bool) -> dict[str, Any]:
        return {n: model.named(self.predicted(n, held_out)) for n, model in self.models.items()}

    def _by_row(self, columns: Mapping[str, Any]) -> pd.DataFrame:
        role = np.where(self.learning, "learning", "prediction")
        table = pd.DataFrame({"role": role, **columns}, self.frame.data.index[self.rows])
        return table.iloc[np.argsort(self.rows)]

    @property
    def confusion(self) -> dict[str, pd.DataFrame]:
        """For classes: each method's held-out counts, observed down and predicted across."""
        methods = self.models if self.classes else ()
        return {name: self.count_classes(self._predictions[name].held_out) for name in methods}

    def count_classes(self, predicted: Floats) -> pd.DataFrame:
        """The confusion matrix of predictions for the first of `rows`."""
        assert self.classes
        nearest = self.validation.nearest_class(predicted)
        pairs = np.array([self.observed[: len(predicted)], nearest])
        pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
        numbers = np.unique(pairs)
        counts = np.zeros((len(numbers), len(numbers)), int)
        np.add.at(counts, tuple(np.searchsorted(numbers, pairs)), 1)
        labels = pd.Index([self.classes.labels[int(number)] for number in numbers])
        return pd.DataFrame(counts, labels.rename("observed"), labels.rename("predicted"))

    @property
    def own_notes(self) -> Iterator[Note]:
        yield from super().own_notes
        for model in self.models.values():
            yield from model.own_notes
        if zeros := int(np.sum(self.observed == 0)):
            text = f"R(%) leaves out {counted(zeros, 'row')} with a response of 0."
            yield Note("zero_response", text)
        for name, order in self.order.items():
            if absent := [term for term in self.frame.design.names if term not in order]:
                yield Note("not_entered", f"Did not enter {name}: {listing(absent)}.", absent)
        if self.stop:
            ended = f"The comparison {stop_words(self.stop)}"
            yield Note("unfinished", f"{ended} before {listing(self.pending)} finished.")


@analysis
def compare_methods(
    run: Run,
    *,
    task: str | None = None,
    bounds: Iterable[float] | str | None = None,
    holdout: Iterable[bool] | Mapping[Any, Any] | None = None,
    methods: Names = None,
    blocks: Blocks = "auto",
    n_folds: int | None = None,
    tune: bool = True,
    alpha_enter: float = 1.0,
    alpha_remove: float = 1.0,
    epochs: int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
) -> MethodComparison:
    """Compare MRA, R-SVM and BPNN on numbers, or MRA, BAYSD, NBAY and C-SVM on classes.

    Args:
        data: The table.
        response: A column of numbers or of labels, or a formula.
        predictors: By default, every other column that is usable in the learning rows.
        task: "regression" or "classification". By default labels are classified.
        bounds: Cut a numeric response into classes here, or with "auto" into about equal thirds.
        holdout: The prediction rows, as a mask or as {"well": "A"}. Rows with an empty response
            are prediction rows too. No fit depends on a prediction row.
        methods: Run only these. MRA always runs.
        blocks: Hold out runs of consecutive rows. "auto" does so where neighbours are alike.
        n_folds: Of the cross-validation. By default 10, and 5 past 1,000 learning rows.
        tune: False gives the SVMs C = 1 and γ = 1/m, in place of a search of their grids.
        alpha_enter: The p-value up to which a predictor enters MRA and BAYSD. At 1 all do.
        alpha_remove: The p-value above which one leaves again. At 1 none does.
        epochs: Of BPNN. By default, a budget that suits the rows.
        seed: Fixes the folds, the subsamples and the network's start.
        time_limit: In seconds. The methods that have finished by then are reported.
        progress: Show a bar if the work proves slow, or call this function.
        cancel: Ends the work early once it is set.
        transforms, factors, drop_rows, where, weights, groups: How to use the table.

    >>> import regsel_widgets as rw
    >>> found = rw.compare_methods(rw.load_sample("cement"), "y", progress=False)
    >>> found.nonlinearity, found.order["MRA"], found.recommended
    ('weak', ('x4', 'x1', 'x2', 'x3'), 'MRA')
    """
    check_values(time_limit=time_limit)
    validation = CrossValidation.of(run, lambda rows: 10 if rows <= MANY_ROWS else 5, holdout)
    problem, watch, count = validation.problem, run.watch.within(time_limit), validation.folds.count
    frame, wanted = problem.frame, _wanted(problem.task, methods)
    options = MethodOptions(tune, alpha_enter, alpha_remove, epochs, seed)
    every_x, began = (frame.design.x, problem.x), time.perf_counter()
    fitted = np.concatenate([validation.trivial(x) for x in every_x])
    trivial = Predictions(fitted, validation.trivial(), time.perf_counter() - began)
    models, predictions = dict[str, MethodModel](), dict[str, Predictions]()

    def so_far(stop: Stop | None = None) -> MethodComparison:
        pending, every = tuple(wanted[len(models) :]), predictions | {TRIVIAL: trivial}
        return MethodComparison(
            validation.call, frame, validation, pending, stop, {**models}, every
        )

    def options_for(split: int) -> MethodOptions:
        """Split −1 is the fit to all the learning rows. MRA, the first method, is never stopped."""
        name, done = wanted[len(models)], len(models) + (split + 1) / (count + 1)
        part = f"split {split + 1} of {count}" if split >= 0 else "the learning rows"
        message, result = f"{name}: {part}", so_far if models else None
        return replace(options, callback=callback_for(watch, message, done / len(wanted), result))

    try:
        for name in wanted:
            method, own, began = METHODS[name], options_for(-1), time.perf_counter()
            own.callback()
            trained = method.fit(validation.design, own)
            seconds = time.perf_counter() - began
            fitted = np.concatenate([trained.predict(x, own.callback) for x in every_x])
            held_out = validation.held_out(method, options_for)
            predictions[name] = Predictions(frame.original_units(fitted), held_out, seconds)
            call = replace(validation.call, suffix=f'.models["{name}"]')
            classes = problem.classes if method.task == "classification" else None
            models[name] = MethodModel(call, frame, name, classes, trained)
    except Failure:
        if not watch.stopped:
            raise
    return so_far(watch.stopped if len(models) < len(wanted) else None)


def _wanted(task: str, given: Names) -> list[str]:
    suited = [name for name, method in METHODS.items() if method.task == task or name == "MRA"]
    for name in (named := names(given)):
        check_choice("A method", name, METHODS)
        if name not in suited:
            raise InputError(f"{name} is no method for {task}. Leave it out, or change the task.")
    return [name for name in suited if given is None or name in (*named, "MRA")]
