"""Reduces the dimension: MRA or BAYSD orders the predictors, and BPNN or C-SVM checks each cut."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.notes import stop_words
from regsel_widgets.analyses.procedures import check_values
from regsel_widgets.analyses.running import Run, analysis
from regsel_widgets.analyses.six_methods.methods import METHODS, MethodOptions
from regsel_widgets.analyses.six_methods.validation import (
    CrossValidation,
    MethodsResult,
    callback_for,
    simplest,
)
from regsel_widgets.checks import check_choice
from regsel_widgets.core import Design, Failure, Floats, Name, Stop
from regsel_widgets.core.folds import Blocks
from regsel_widgets.core.losses import Losses
from regsel_widgets.errors import Note, counted, listing

MOST_SIZES = 12


class DimensionCurve(MethodsResult):
    """`order` is that of `order_by` on all the learning rows. The `checker` judged the `sizes`."""

    page_class = "regsel_widgets.pages.methods:DimensionPage"

    order_by: str
    checker: str
    order: tuple[Name, ...]
    sizes: tuple[int, ...]
    _losses: Losses

    @cached_property
    def kept(self) -> int:
        """The fewest predictors that do as well as the best number."""
        return self.sizes[simplest(self._losses)]

    @property
    def terms(self) -> tuple[Name, ...]:
        return self.order[: self.kept]

    @cached_property
    def table(self) -> pd.DataFrame:
        """`cv_error` is the share of wrong classes. `se` is that of the gap to the best row."""
        error, se = self._losses.means, self._losses.paired_errors
        figures = {"cv_error": error, "se": se}
        if not self.validation.problem.classes:
            root = np.sqrt(error)
            figures = {"cv_rmse": root, "se": se / np.maximum(root + root.min(), 1e-300)}
        terms = [self.order[:size] for size in self.sizes]
        return pd.DataFrame({**figures, "terms": terms}, pd.Index(self.sizes, name="kept"))

    @property
    def own_notes(self) -> Iterator[Note]:
        yield from super().own_notes
        text = (
            "The chosen point is picked from this curve, so its own error is a little optimistic."
        )
        yield Note("optimistic", text)
        if self.stop:
            ended, untried = stop_words(self.stop), listing(self.pending)
            yield Note("unfinished", f"The check {ended} before it tried {untried} predictors.")


@analysis
def reduce_dimension(
    run: Run,
    *,
    task: str | None = None,
    bounds: Iterable[float] | str | None = None,
    holdout: Iterable[bool] | Mapping[Any, Any] | None = None,
    order_by: str | None = None,
    blocks: Blocks = "auto",
    n_folds: int | None = None,
    tune: bool = True,
    epochs: int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
) -> DimensionCurve:
    """Held-out error against the number of predictors kept, dropping from the end of an order.

    `order_by` is "MRA" or, for classes, by default "BAYSD". BPNN checks a regression and C-SVM
    classes. The order is found afresh in each split, of which there are 5 by default. The other
    arguments are those of `compare_methods`.
    """
    check_values(time_limit=time_limit)
    validation = CrossValidation.of(run, lambda rows: 5, holdout)
    design, folds, frame = validation.design, validation.folds, validation.problem.frame
    watch, classes = run.watch.within(time_limit), validation.problem.classes
    orderers, checker = (["BAYSD", "MRA"], "C-SVM") if classes else (["MRA"], "BPNN")
    check_choice("order_by", orderer := order_by or orderers[0], orderers)
    options = MethodOptions(tune, epochs=epochs, seed=seed)

    def ordered(part: Design) -> tuple[Name, ...]:
        """Terms that could not enter come last, where a nonlinear method may still use them."""
        callback_for(watch, f"{orderer}: ordering the predictors", 0, None)()
        entered = METHODS[orderer].fit(part, options).order or ()
        return tuple(dict.fromkeys([*entered, *part.names]))

    order, orders = ordered(design), [ordered(design.take(train)) for train, _ in folds]
    sizes, held_out = _sizes(len(order)), {0: validation.trivial()}

    def so_far(stop: Stop | None = None) -> DimensionCurve:
        done, pending = tuple(sorted(held_out)), tuple(sorted({*sizes} - {*held_out}))
        losses = validation.losses(held_out[size] for size in done)
        shared = validation.call, frame, validation, pending, stop
        return DimensionCurve(*shared, orderer, checker, order, done, losses)

    def check(size: int, own: MethodOptions) -> Floats:
        def predict(split: int, train: Design, x: Floats) -> Floats:
            subset = design.subset(orders[split][:size])
            trained = METHODS[checker].fit(train.only(subset), own)
            return trained.predict(x[:, design.columns_of(subset)], own.callback)

        return frame.original_units(folds.predict(design, predict))

    try:
        for done, size in enumerate(reversed(sizes)):
            message = f"{checker}: {counted(size, 'predictor')}"
            callback = callback_for(watch, message, done / len(sizes), so_far)
            held_out[size] = check(size, replace(options, callback=callback))
    except Failure:
        if not watch.stopped:
            raise
        return so_far(watch.stopped)
    return so_far()


def _sizes(count: int) -> list[int]:
    """Every size of a short list. Of a long one, the small sizes and then ever fewer."""
    spaced = np.geomspace(1, count, MOST_SIZES).round().astype(int)
    return np.unique(np.maximum(spaced, np.arange(1, MOST_SIZES + 1)).clip(max=count)).tolist()
