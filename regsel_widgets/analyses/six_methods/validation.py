"""What both analyses of the six methods share: the problem, its folds, and the losses on them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from regsel_widgets.analyses.citations import SHI
from regsel_widgets.analyses.failures import explained
from regsel_widgets.analyses.notes import exactness_notes, unit_notes
from regsel_widgets.analyses.procedures import check_values
from regsel_widgets.analyses.resamples import check_blocks
from regsel_widgets.analyses.result import Call, TableResult
from regsel_widgets.analyses.running import Run
from regsel_widgets.analyses.six_methods.methods import Method, MethodOptions, constant
from regsel_widgets.checks import check_count
from regsel_widgets.core import Design, Floats, FrozenDict, Stop, Watch
from regsel_widgets.core.folds import Blocks, Folds, held_out_units
from regsel_widgets.core.losses import Errors, Losses
from regsel_widgets.design.problem import Problem, build_problem
from regsel_widgets.errors import InputError, Note

MOST_COLUMNS = 200
STANDARD_ERRORS = 1  # within which a simpler method is preferred to the best


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """One round of folds on the learning rows. Predictions are in the response's original units.

    `design` has the folds' units as its groups, so that tuning inside a split keeps them whole.
    """

    call: Call
    problem: Problem
    design: Design
    folds: Folds

    @classmethod
    def of(cls, run: Run, usual_folds: Callable[[int], int], holdout: Any) -> Self:
        """`usual_folds` gives the default number of folds for a number of rows."""
        given = dict(run.options)
        blocks: Blocks = given.get("blocks", "auto")
        check_blocks(blocks)
        check_values(seed=(seed := given.get("seed", 0)))
        if given.get("epochs") is not None:
            check_count("epochs", given["epochs"])
        data, spec = run.table.data, run.table.spec
        problem = build_problem(data, spec, given.get("task"), given.get("bounds"), holdout)
        design = problem.frame.design
        check_count("n_folds", n_folds := given.get("n_folds", usual_folds(design.n)), least=2)
        if not design.names:
            raise InputError("There is no predictor for the methods to use. Name at least one.")
        if (width := len(design.columns)) > MOST_COLUMNS:
            raise InputError(
                f"The predictors make {width:,} columns, counting each level of a factor, and the "
                f"six methods take {MOST_COLUMNS}. Name fewer, perhaps chosen by rw.stepwise."
            )
        with explained(problem.frame):
            units = held_out_units(design, blocks, problem.labels)
        if problem.classes and problem.classes.bounds:
            given["bounds"] = list(problem.classes.bounds)
        if holdout is not None and not isinstance(holdout, Mapping):
            given["holdout"] = tuple(pd.Series(holdout).to_numpy(bool, na_value=False).tolist())
        call = Call(run.function, problem.frame.spec, FrozenDict(given))
        folds = Folds.of(units, n_folds, n_folds, seed, problem.labels)
        return cls(call, problem, units.as_groups(design), folds)

    @property
    def observed(self) -> Floats:
        return self.problem.frame.original_units(self.design.y)

    def held_out(self, method: Method, options: Callable[[int], MethodOptions]) -> Floats:
        """Each row's prediction by the fit that did not see it. `options` gives each split's."""

        def predict(split: int, train: Design, x: Floats) -> Floats:
            own = options(split)
            return method.fit(train, own).predict(x, own.callback)

        return self.problem.frame.original_units(self.folds.predict(self.design, predict))

    def trivial(self, x: Floats | None = None) -> Floats:
        """The trivial predictor's values at `x`, or else on the held-out rows.

        Its class is the commonest of all the learning rows. Each split's own would be wrong nearly
        always among classes of equal size, and anything would beat it.
        """
        design, classify = self.design, bool(self.problem.classes)
        if x is not None or classify:
            values = constant(design, classify).predict(design.x if x is None else x)
        else:
            values = self.folds.predict(design, lambda _, rows, x: constant(rows, False).predict(x))
        return self.problem.frame.original_units(values)

    def nearest_class(self, predicted: Floats) -> Floats:
        """Class numbers as they are, and a regression's numbers moved to the nearest."""
        numbers = np.unique(self.design.y)
        nearest = numbers[np.searchsorted((numbers[1:] + numbers[:-1]) / 2, predicted)]
        return np.where(np.isnan(predicted), np.nan, nearest)

    def losses(self, predictions: Iterable[Floats]) -> Losses:
        """For each learning row: 1 for a wrong class, or else the deviance on the fitted scale."""
        design, predicted, units = self.design, np.array([*predictions]), self.folds.units.of_row
        if not self.problem.classes:
            return Errors.of(design, design.y, self.problem.frame.fitted_scale(predicted), units)
        wrong = 1.0 * (self.nearest_class(predicted) != design.y)
        return Losses(wrong, design.row_weights, units, 1.0)


def simplest(losses: Losses) -> int:
    """The first candidate that is close to the best."""
    return int(losses.close_to_best(STANDARD_ERRORS).argmax())


def callback_for(
    watch: Watch, message: str, fraction: float, so_far: Callable[[], Any] | None
) -> Callable[[], None]:
    """Reports progress and, once there is a result `so_far`, ends work that must stop."""

    def callback() -> None:
        if so_far:
            watch.check()
        watch.message, watch.make_result = message, lambda result: result
        watch.report(fraction, so_far)

    return callback


class MethodsResult(TableResult):
    """`pending` is the work that has not finished, and `stop` says why it never will."""

    works = (SHI,)

    validation: CrossValidation
    pending: tuple[Any, ...]
    stop: Stop | None

    @property
    def running(self) -> bool:
        return bool(self.pending) and not self.stop

    @property
    def own_notes(self) -> Iterator[Note]:
        folds = self.validation.folds
        yield from (*exactness_notes(self.frame), *unit_notes(self.frame, folds.units))
        yield Note(
            "held_out",
            f"Held-out figures come from {folds.count}-fold cross-validation on the learning rows, "
            "with all scaling, ordering and tuning repeated in each split.",
        )
