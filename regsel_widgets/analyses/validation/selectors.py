"""The selectors that a validation repeats, each run once on all the rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from regsel_widgets.analyses.failures import explain
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.procedures import check_values, selecting
from regsel_widgets.analyses.resamples import check_resamples, counting
from regsel_widgets.analyses.result import TableResult
from regsel_widgets.analyses.running import Run
from regsel_widgets.checks import check_choice, check_keywords
from regsel_widgets.core import Design, Failure, Watch
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.folds import Units, held_out_units
from regsel_widgets.core.procedure import Procedure, all_selectors, run_all
from regsel_widgets.core.resampling import Refits, Sampler, repeat
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import Names, names
from regsel_widgets.errors import Note, counted, listing

MEAN, OWN = "mean", "model"
RESAMPLES = 200
MOST_SEARCHED = 45  # terms: past this, an exact search can take many seconds in each split
MOST_SECONDS = 5  # over all the splits, for a criterion that scores every subset

Options = Mapping[str, Mapping[str, Any]]


def label_of(name: str) -> str:
    return {MEAN: "Plain mean", OWN: "This model"}.get(name) or all_selectors()[name].label


def procedure_of(frame: ModelFrame, name: str, options: Mapping[str, Any], seed: int) -> Procedure:
    """A selector's procedure, or that of the plain mean."""
    check_choice("selector", name, [*all_selectors(), MEAN])
    if name == MEAN:
        check_keywords(name, options, ())
        return Procedure(terms=())
    return selecting(frame, name, options, seed)


def candidates(
    run: Run,
    selectors: Sequence[str] | None,
    options: Options | None,
    include: Names,
    n_splits: int,
    seed: int,
) -> tuple[dict[str, Model], list[Note]]:
    """The models of the selectors to compare and of the baselines, and notes on those left out.

    One of `selectors` must work. Any other is left out if it fails or, with no `options`, is slow.
    """
    frame, watch, options, notes = run.frame, run.watch, dict(options or {}), []
    named = [str(name) for name in names(selectors)]
    # R² always takes the full model, which is there already.
    usual = [name for name in all_selectors() if name != "r2"] if selectors is None else []
    if slow := [n for n in usual if n not in options and _is_slow(frame.design, n, n_splits)]:
        text = f"Left out as slow at this size: {listing(slow, 20)}."
        notes.append(Note("slow", text, remedy="Name them in {selectors} to have them."))
    procedures = {}
    for name in (name for name in [*usual, *named, *options, "full", MEAN] if name not in slow):
        own = dict(options.get(name, {}))
        if name != MEAN:
            own["include"] = [*names(include), *names(own.get("include"))]
        procedures[name] = procedure_of(frame, name, own, seed)
    if forced := names(include):
        text = f"Every selector keeps {listing(forced)}. The plain mean, a baseline, cannot."
        notes.append(Note("forced", text, forced))

    watch.announce(
        f"Running {len(procedures)} selectors on all the rows, then on {n_splits:,} splits"
    )
    models, refused, outcomes = {}, {}, run_all([*procedures.values()], frame.design, watch)
    for name, outcome in zip(procedures, outcomes, strict=True):
        if watch.stopped:
            raise Failure("no_resamples", stop=watch.stopped)
        if not isinstance(outcome, Failure):
            models[name] = Model.of(frame, outcome)
        elif name in named:
            raise outcome
        else:
            refused[name] = explain(outcome, frame).note
    if refused:
        reason = next(iter(refused.values()))
        text = f"Left out, since they fail here: {listing(refused, 20)}. {reason.text}"
        notes.append(Note("failed", text, reason.columns, reason.remedy))
    return models, notes


def _is_slow(design: Design, name: str, n_splits: int) -> bool:
    """By formula and not by the clock, so that a table gives one result on every machine."""
    terms, criterion = len(design.names), CRITERIA.get(name)
    if criterion and criterion.scorer:
        each = criterion.scorer.cost(design, np.array(len(design.columns) / 2 + 1))
        return bool(2.0 ** min(terms, 100) * each * n_splits > MOST_SECONDS)
    return terms > MOST_SEARCHED and name in (*CRITERIA, "vif")


class Resampled(TableResult):
    """Procedures that were repeated on resamples of the `units`. `wanted` were asked for."""

    units: Units
    wanted: int
    _refits: Refits

    @property
    def refits(self) -> Refits:
        """Each resample's subsets, coefficients and flags."""
        return Refits.join([self._refits])

    @property
    def n_resamples(self) -> int:
        """The number that have finished."""
        return len(self._refits)


class RepeatedSelector(Resampled):
    """One selector on resamples. `model` is its choice on the real table."""

    model: Model

    @classmethod
    def of(cls, run: Run, sampler: Callable[[Units, int], Sampler], n_jobs: int | None) -> Self:
        """The run's options are those of `stability`."""
        frame, options = run.frame, dict(run.options)
        selector, blocks = options.pop("selector", "cp"), options.pop("blocks", "auto")
        count, seed = options.pop("n_resamples", RESAMPLES), options.pop("seed", 0)
        check_resamples(frame, count, blocks, n_jobs)
        check_values(seed=seed)
        units = held_out_units(frame.design, blocks)
        procedure = procedure_of(frame, selector, options, seed)
        run.watch.announce(f"Running {label_of(selector)} on {counted(count, 'resample')}")
        model = Model.of(frame, procedure.run(frame.design, Watch(cancel=run.watch.cancel)))

        def result(refits: Refits) -> Any:
            return cls(run.call, frame, units, count, refits, model)

        watch, draws = run.watch.stage(counting(count), result), sampler(units, seed)
        return result(repeat([procedure], frame.design, units, draws, count, watch, n_jobs))

    @property
    def label(self) -> str:
        return label_of(self.model.procedure.selector or MEAN)
