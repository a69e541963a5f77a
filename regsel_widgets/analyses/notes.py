"""The notes that several analyses share: on dependencies, selections and held-out rows."""

import math
from collections.abc import Iterator
from functools import singledispatch

import numpy as np

from regsel_widgets.core import Bools, Design, Name, Stop
from regsel_widgets.core.estimators import ESTIMATORS
from regsel_widgets.core.folds import SerialDependence, Units
from regsel_widgets.core.linalg import DEPENDENT, triangle
from regsel_widgets.core.search.best import Search
from regsel_widgets.core.search.greedy import contributions
from regsel_widgets.core.search.pruning import Pruned
from regsel_widgets.core.search.stepwise import Steps
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import Note, counted, listing


def many(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"about 10^{len(str(count)) - 1}"


def stop_words(stop: Stop) -> str:
    """What follows "The search"."""
    if stop.reason == "time_limit":
        return f"reached its time limit of {stop.seconds:g} s"
    shortlist = "improved the least squares shortlist by swaps"
    return {"cancelled": "was cancelled", "running": "is still running"}.get(stop.reason, shortlist)


def dependent_terms(design: Design) -> tuple[tuple[Name, ...], ...]:
    """The terms of each exact dependency. In a saturated model any column depends on the rest."""
    found = () if design.reduction.saturated else design.reduction.dependencies
    return tuple(dict.fromkeys(map(design.names_at, found)))


def dependency_notes(design: Design) -> list[Note]:
    def sentence(terms: tuple[Name, ...]) -> str:
        if len(terms) == 1:
            return f"{terms[0]} is constant, or repeats itself."
        subset = design.subset(terms)
        if design.widths[subset].min() > 1 and contributions(design, subset).df.all():
            return f"{listing(terms)} overlap in part: some of their columns say the same."
        return f"{listing(terms)} are exactly dependent."

    return [Note("dependency", sentence(terms), terms) for terms in dependent_terms(design)]


def exactness_notes(frame: ModelFrame, subset: Bools | None = None) -> list[Note]:
    """Any exact dependency within the subset, by default all terms, or between it and y."""
    design, reduction = frame.design, frame.design.reduction
    if not reduction.dependencies and reduction.exact_fit is None:
        return []
    columns = design.columns_of(design.subset() if subset is None else subset)
    used = columns[reduction.independent(columns)]
    notes = dependency_notes(design) if len(used) < len(columns) else []
    if (
        len(used) + 1 < reduction.n_distinct
        and abs(triangle(reduction.r[:, [*used, -1]])[-1, -1]) < DEPENDENT
    ):
        text = f"{frame.response.label} is an exact function of these predictors."
        notes.append(Note("exact_fit", text))
    return notes


def serial_sentence(serial: SerialDependence) -> str:
    verdict = "resemble each other" if serial.found else "show no serial dependence"
    evidence = f"their residuals correlate {serial.correlation:.2f}"
    why = "the table is merely sorted" if serial.sorted_table else evidence
    return f"Neighbouring rows {verdict} ({why})."


def unit_notes(frame: ModelFrame, units: Units) -> Iterator[Note]:
    """What is held out whole."""
    name, parts = frame.spec.groups, units.made_of or units
    if parts.kind == "group":
        text = f"Each of the {parts.count:,} groups of {name} is held out whole."
        yield Note("held_out", text, [name])
    elif name is not None:
        yield Note("held_out", f"{name} has one group, which cannot be held out.", [name])
    if units.made_of:
        lead = f"{serial_sentence(units.serial)} " if units.serial else ""
        text = f"{units.count:,} blocks of consecutive {parts.kind}s are held out, each one whole."
        yield Note("held_out", lead + text)


@singledispatch
def selection_notes(selection: object, frame: ModelFrame) -> Iterator[Note]:
    """What the user should know of how a selector's search went."""
    yield from ()


@selection_notes.register
def _(search: Search, frame: ModelFrame) -> Iterator[Note]:
    design, criterion, options = search.space.design, search.criterion, search.options
    if search.ranking.scale_replaced:
        yield Note(
            "no_robust_scale",
            f"{ESTIMATORS[criterion.estimator].label} fits most rows of {frame.response.label} "
            "exactly, which leaves no robust scale, so Sp takes the noise variance from least "
            "squares.",
        )
    yield from (dependencies := dependency_notes(design))
    if dependencies:
        text = "No listed subset holds a term that adds nothing to its others"
        needed = ", unless an interaction needs it" * bool(design.needs.sum() > len(design.names))
        yield Note("dependency", f"{text}{needed}.")
    if design.reduction.saturated and options.sigma2 is None:
        yield Note(
            "ebic_variance",
            "The full model has no residual degrees of freedom, so σ̂² comes from the subset with "
            "the least extended BIC.",
            remedy="Give {sigma2} if you know the noise.",
        )
    if options.rule_in_force == "near_p" and not search.choice_is_near_p:
        text = f"No subset has {criterion.label} near p: every allowed model shows bias."
        if not search.complete:
            text = f"None of the subsets found has {criterion.label} near p."
        yield Note("none_near_p", text)
    if not search.complete:
        yield Note("unproven", _unproven(search))


def _unproven(search: Search) -> str:
    ranking, reasons = search.ranking, []
    if ranking.stop:
        scored = f", and scored {ranking.scored:,} subsets out of {many(search.space.count)}"
        reasons.append(stop_words(ranking.stop) + scored * (ranking.stop.reason == "shortlist"))
    if ranking.failed:
        reasons.append(f"left out {counted(ranking.failed, 'fit')} that did not converge")
    proven = np.intersect1d(np.flatnonzero(ranking.proven) + 1, search.fits.p)
    known = f" They are proven best only for p = {listing(proven)}." if len(proven) else ""
    if ranking.floors is not None:
        p = search.fits.p[search.choice]
        gap = math.ceil(1000 * search.gaps()[p]) / 10
        known += f" At p = {p}, no RSS can be more than {gap}% lower."
    return (
        f"The search {' and '.join(reasons)}, so these are the best subsets found, and better "
        f"ones may exist.{known}"
    )


@selection_notes.register
def _(steps: Steps, frame: ModelFrame) -> Iterator[Note]:
    yield from dependency_notes(frame.design)
    if frame.design.reduction.saturated:
        yield Note(
            "saturated",
            f"With only {frame.design.n} rows, some of these predictors would fit any response. "
            "The steps keep a degree of freedom, but may well be fitting noise.",
        )
    if steps.stop:
        yield Note("unproven", f"The search {stop_words(steps.stop)}, so further steps may remain.")


@selection_notes.register
def _(pruned: Pruned, frame: ModelFrame) -> Iterator[Note]:
    yield from selection_notes(pruned.search, frame)
    yield from dependency_notes(frame.design)
    if held := frame.design.names_in(pruned.held):
        text = "Kept despite a high VIF, since they are forced in or an interaction needs them"
        yield Note("high_vif", f"{text}: {listing(held)}.", held)
