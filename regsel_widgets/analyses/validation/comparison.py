"""Compares selectors by the error that they make on rows which they have not seen."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from regsel_widgets.analyses.failures import explained
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.notes import exactness_notes, unit_notes
from regsel_widgets.analyses.procedures import check_values
from regsel_widgets.analyses.resamples import check_resamples, counting, refit_notes
from regsel_widgets.analyses.running import Run, analysis, check_jobs
from regsel_widgets.analyses.validation.selectors import (
    OWN,
    Options,
    Resampled,
    candidates,
    label_of,
)
from regsel_widgets.core import Bools, FrozenDict, Watch
from regsel_widgets.core.arrays import Floats
from regsel_widgets.core.folds import Blocks, Folds, held_out_units
from regsel_widgets.core.linalg import first_least
from regsel_widgets.core.losses import Errors
from regsel_widgets.core.resampling import Refits, repeat, training_rows
from regsel_widgets.design.build import Table
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import Names
from regsel_widgets.errors import Note, counted

N_FOLDS = 10
STANDARD_ERRORS = 2  # by which a selector is clearly worse than the best


class Comparison(Resampled):
    """Each selector's errors (`table`), its model on all the rows (`models`), and a choice."""

    page_class = "regsel_widgets.pages.validation:ComparisonPage"

    folds: Folds
    models: dict[str, Model]
    _left_out: tuple[Note, ...]

    @cached_property
    def errors(self) -> Errors:
        """On the scale that was fitted."""
        return Errors.held_out(self.frame.design, self.folds, self._refits.coef, np.asarray)

    @cached_property
    def clearly_worse(self) -> Bools:
        return ~self.errors.close_to_best(STANDARD_ERRORS)

    @cached_property
    def table(self) -> pd.DataFrame:
        frame, models, held_out = self.frame, list(self.models.values()), self.errors
        apparent, original = apparent_errors(frame, models, np.asarray), held_out
        if frame.response.transform:
            original = Errors.held_out(
                frame.design, self.folds, self._refits.coef, frame.original_units
            )
        columns = {
            "terms": [model.terms for model in models],
            "p": [len(model.slopes) + 1 for model in models],
            "apparent_mape": apparent_errors(frame, models, frame.original_units).mape,
            "mape": original.mape,
            "apparent_rmse": apparent.rmse,
            "rmse": held_out.rmse,
            "apparent_r2": apparent.r2,
            "r2": held_out.r2,
            **({} if original is held_out else {"original_rmse": original.rmse}),
            "clearly_worse": self.clearly_worse,
            "failures": self._refits.failed.sum(axis=0),
        }
        return pd.DataFrame(columns, pd.Index(list(self.models), name="selector"))

    @cached_property
    def recommended(self) -> str:
        """The smallest model that keeps any forced terms and is not clearly worse."""
        forced, table = self.frame.subset(self.spec.options.get("include")), self.table
        allowed = np.array([model.subset[forced].all() for model in self.models.values()])
        good = allowed & ~self.clearly_worse
        close = table[good if good.any() else allowed]
        errors = close.loc[close["p"] == close["p"].min(), "rmse"]
        # Selectors that made the same choices differ only by rounding, which must not decide.
        return str(errors.index[first_least(errors.to_numpy(), 1e-9)])

    @property
    def best(self) -> Model:
        """The recommended selector's model."""
        return self.models[self.recommended]

    chosen = best

    @property
    def own_notes(self) -> Iterator[Note]:
        frame, labels = self.frame, list(map(label_of, self.models))
        yield from (*exactness_notes(frame), *unit_notes(frame, self.units), *self._left_out)
        fate = "There the training mean stood in."
        yield from refit_notes(self._refits, labels, self.wanted, fate)
        if unseen := int(np.sum(self.errors.shares == 0)):
            text = f"So few splits leave {counted(unseen, 'row')} never held out."
            yield Note("never_held_out", text)
        if (response := frame.response).transform:
            yield Note(
                "original_units",
                f"RMSE, R² and the ranking are for {response.label}. MAPE and the original RMSE "
                f"are in the units of {response.name}.",
                [response.name],
            )
        yield from mape_notes(frame)


def apparent_errors(
    frame: ModelFrame, models: Sequence[Model], undo: Callable[[Floats], Floats]
) -> Errors:
    """On the rows that the models were fitted to, and on the scale that `undo` gives."""
    design, fitted = frame.design, np.array([model.fit.fitted for model in models])
    observed, predicted = map(undo, (design.y, fitted))
    return Errors.of(design, observed, predicted, np.arange(design.n))


def mape_notes(frame: ModelFrame) -> Iterator[Note]:
    if bad := np.count_nonzero(frame.original_units(frame.design.y) <= 0):
        why = f"{frame.response.name} is 0 or negative in {bad:,} of the {frame.design.n:,} rows"
        text = f"MAPE is undefined, since {why}. Nothing is ranked on it."
        yield Note("no_mape", text, [frame.response.name])


@analysis
def compare_selectors(
    run: Run,
    *,
    selectors: Sequence[str] | None = None,
    options: Options | None = None,
    include: Names = None,
    blocks: Blocks = "auto",
    n_resamples: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Repeat each selector in every split of a repeated 10-fold cross-validation.

    Args:
        data: The table.
        response: A column, or a formula.
        predictors: The candidates; by default every other usable column.
        selectors: By default, all that are quick enough. The full model and the mean always join.
        options: Options by selector, such as `{"cp": {"max_size": 3}}`.
        include: Terms that every selector keeps.
        blocks: Whether to hold out runs of rows, or how many. "auto" does so for a log or series.
        n_resamples: The number of splits: by default 100, or 20 for a large table.
        seed: One seed gives the same numbers, whatever `n_jobs` is.
        n_jobs: The number of joblib's workers.
        progress: Whether slow work shows a bar, or a function to call with each `Progress`.
        cancel: An event that ends the work early, with the splits finished by then.
        groups: A column whose groups are held out whole.
        transforms, factors, drop_rows, where, weights: How to use the table.

    >>> import regsel_widgets as rw
    >>> rw.compare_selectors(rw.load_sample("cement"), "y", selectors=["cp"]).best.terms
    ('x1', 'x2')
    """
    check_jobs(n_jobs)
    folds = _folds(run.frame, blocks, n_resamples, seed)
    models, notes = candidates(run, selectors, options, include, folds.count, seed)
    if n_resamples and folds.count < n_resamples:
        units = counted(folds.units.count, folds.units.kind)
        notes.append(Note("few_splits", f"{units} allow only {folds.count} different splits."))
    return _cross_validate(run, folds, models, notes, n_jobs)


def validate(model: Model, watch: Watch) -> Comparison:
    """The held-out error of a model's own procedure, as "model", beside that of the baselines."""
    run = Run("compare_selectors", Table.of(model.frame), FrozenDict({"selectors": []}), watch)
    with explained(model.frame):
        folds = _folds(model.frame, "auto", None, 0)
        baselines, notes = candidates(run, [], None, None, folds.count, 0)
        return _cross_validate(run, folds, {OWN: model} | baselines, notes, None)


def _folds(frame: ModelFrame, blocks: Blocks, count: int | None, seed: int) -> Folds:
    if count is None:  # With many rows, one round's folds are much like the next's.
        count = 100 if frame.design.n <= 500 and len(frame.terms) <= 30 else 20
    check_resamples(frame, count, blocks)
    check_values(seed=seed)
    return Folds.of(held_out_units(frame.design, blocks), count, N_FOLDS, seed)


def _cross_validate(
    run: Run, folds: Folds, models: dict[str, Model], notes: list[Note], n_jobs: int | None
) -> Comparison:
    def result(refits: Refits) -> Comparison:
        return Comparison(run.call, run.frame, units, count, refits, folds, models, tuple(notes))

    units, count, procedures = folds.units, folds.count, [m.procedure for m in models.values()]
    watch = run.watch.stage(counting(count), result)
    sampler = training_rows(folds)
    return result(repeat(procedures, run.frame.design, units, sampler, count, watch, n_jobs))
