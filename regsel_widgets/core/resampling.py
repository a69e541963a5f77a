"""Repeats whole procedures on folds, subsamples, bootstrap samples or shuffles."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.batches import Batch, Candidates, Draws, batch_size
from regsel_widgets.core.design import Design
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.folds import Folds, Units
from regsel_widgets.core.procedure import Procedure, run_all
from regsel_widgets.core.watch import Watch

SUBSAMPLE = 0.8
FEWEST_ROWS = 3

Part = TypeVar("Part")
Whole = TypeVar("Whole")
# Gives the resamples from one number up to another. It is asked for them in order, once each.
Sampler = Callable[[int, int], Draws]


def training_rows(folds: Folds) -> Sampler:
    return lambda start, stop: Draws(~folds.held_out(start, stop))


def subsamples(units: Units, seed: int) -> Sampler:
    """80% of the units, without replacement."""
    rng, kept = np.random.default_rng(seed), min(round(SUBSAMPLE * units.count), units.count - 1)
    return lambda start, stop: Draws(_unit_order(rng, stop - start, units) < kept)


def bootstrap(units: Units, seed: int) -> Sampler:
    """As many units as there are, with replacement."""
    rng, count = np.random.default_rng(seed), units.count
    shares = np.full(count, 1 / count)
    return lambda start, stop: Draws(rng.multinomial(count, shares, stop - start)[:, units.of_row])


def shuffles(units: Units, seed: int) -> Sampler:
    """The response with its units in a new order, so that any dependence within them stays."""
    rng, home = np.random.default_rng(seed), np.argsort(np.argsort(units.of_row, stable=True))

    def draw(start: int, stop: int) -> Draws:
        order = np.argsort(_unit_order(rng, stop - start, units), stable=True)[:, home]
        return Draws(np.ones(order.shape, bool), order)

    return draw


def _unit_order(rng: np.random.Generator, count: int, units: Units) -> Ints:
    """For each row, its unit's position in each of `count` random orders."""
    return rng.random((count, units.count)).argsort()[:, units.of_row]


@dataclass(frozen=True, eq=False)
class Refits:
    """What each procedure (second axis) gave on each resample (first axis).

    `coef` has the intercept, then every column of the design. A procedure that `failed` predicts
    the resample's mean. A resample is `singular` if it lost a level or gained a dependency.
    """

    subsets: Bools
    coef: Floats
    r2: Floats
    failed: Bools
    cut_short: Bools
    singular: Bools

    def __len__(self) -> int:
        return len(self.singular)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def repeat(
    procedures: Sequence[Procedure],
    design: Design,
    units: Units,
    sampler: Sampler,
    count: int,
    watch: Watch,
    n_jobs: int | None = None,
) -> Refits:
    """Run the procedures on `count` resamples. If stopped, give those that have finished."""
    candidates = [Candidates.of(design, procedure) for procedure in procedures]
    work = partial(_refit, procedures, candidates, units.as_groups(design), design.reduction.rank)
    size = batch_size(design) if all(candidates) else 1
    return in_batches(work, Refits.join, sampler, count, size, watch, n_jobs)


class _LocalWatch(Watch):
    """It stops work in this process. In another it arrives blank, and the batch runs to its end."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Watch, ()


def in_batches(
    work: Callable[[Any, Watch], Part],
    join: Callable[[list[Part]], Whole],
    sampler: Callable[[int, int], Any],
    count: int,
    size: int,
    watch: Watch,
    n_jobs: int | None,
) -> Whole:
    """Resamples are drawn here, in order, so that no result depends on which worker gets them."""
    from joblib import Parallel, delayed

    def tasks() -> Iterator[Any]:
        for start in range(0, count, size):
            if watch.stopped:
                return
            yield delayed(work)(sampler(start, min(start + size, count)), local)

    local, parts = _LocalWatch(cancel=watch.cancel), list[Part]()
    for part in Parallel(n_jobs, return_as="generator")(tasks()):
        if not watch.stopped:  # Otherwise the batch may have been broken off.
            parts.append(part)
            watch.report(min(len(parts) * size / count, 1), lambda: join(parts))
    if not parts:
        raise Failure("no_resamples", stop=watch.stopped)
    return join(parts)


def _refit(
    procedures: Sequence[Procedure],
    candidates: Sequence[Candidates | None],
    design: Design,
    rank: int,
    draws: Draws,
    watch: Watch,
) -> Refits:
    shape = len(draws.counts), len(procedures)
    subsets = np.zeros((*shape, len(design.names)), bool)
    coef, r2 = np.zeros((*shape, len(design.columns) + 1)), np.zeros(shape)
    done, failed, cut_short = np.zeros((3, *shape), bool)
    singular = np.zeros(shape[0], bool)

    batch = Batch.of(design, draws) if any(candidates) else None
    for which, own in enumerate(candidates):
        if batch and own:
            subsets[:, which], coef[:, which], r2[:, which] = batch.fit(own)
            done[:, which] = batch.well_conditioned
    subsets[~done], coef[~done], r2[~done] = False, 0, 0

    for at in np.flatnonzero(~done.all(axis=1)).tolist():
        part, rest = draws.design(design, at), np.flatnonzero(~done[at]).tolist()
        coef[at, rest, 0], failed[at, rest] = np.average(part.y, weights=part.weights), True
        if part.n < FEWEST_ROWS or part.y.min() == part.y.max():
            continue
        singular[at] = part.reduction.rank < min(rank, part.n)
        outcomes = run_all([procedures[which] for which in rest], part, watch)
        for which, outcome in zip(rest, outcomes, strict=True):
            if watch.stopped:
                break
            if not isinstance(outcome, Failure):
                fit = outcome.fit
                subsets[at, which], r2[at, which] = fit.subset, fit.r2
                coef[at, which, [0, *fit.columns + 1]] = fit.coef
                failed[at, which], cut_short[at, which] = False, not outcome.selection.complete
    return Refits(subsets, coef, r2, failed, cut_short, singular)
