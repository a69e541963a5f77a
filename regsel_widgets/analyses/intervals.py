"""Intervals for a model's coefficients. Each function gives their ends, and what they promise."""

from typing import NamedTuple

import numpy as np

from regsel_widgets.analyses.procedures import check_values
from regsel_widgets.analyses.resamples import MOST_RESAMPLES, check_resamples, counting, refit_notes
from regsel_widgets.analyses.residuals.checks import residual_checks
from regsel_widgets.checks import check_count
from regsel_widgets.core import Floats, Watch
from regsel_widgets.core.arrays import Bools
from regsel_widgets.core.bootstrap import reselect
from regsel_widgets.core.covariance import Covariance
from regsel_widgets.core.design import Design
from regsel_widgets.core.least_squares import Fit, LeastSquares, least_squares
from regsel_widgets.core.procedure import Outcome
from regsel_widgets.core.resampling import bootstrap, repeat, subsamples
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import InputError, Note, counted, listing

LEAST_DF = 5  # of the full model, from which to draw new responses
DRAWS, FEWEST_DRAWS, SECONDS = 400, 100, 30.0


class Ends(NamedTuple):
    """For each coefficient: its two `ends`, and how often a bootstrap `kept` its term."""

    ends: Floats
    note: str
    kept: tuple[float, ...] = ()


NO_NOISE = Note(
    "no_noise",
    "No intervals can allow for this selection, since the full model leaves no rows to estimate "
    "the noise from.",
    remedy='Name fewer predictors, or give {sigma2}. intervals(method="classical") gives ones that '
    "ignore the selection.",
)


def covariance_of(frame: ModelFrame, fit: LeastSquares) -> tuple[Covariance, str]:
    """The one that suits the rows, and what it allows for: nothing, if it is the classical one."""
    units, name = frame.held_out_units, frame.spec.groups
    if units.kind == "group":
        allowance = f"the {units.count:,} groups of {name}"
    elif units.kind == "block":
        allowance = f"dependence within {units.count} blocks of consecutive rows"
    elif residual_checks(frame, Watch())["heteroscedasticity"].found:
        allowance = "unequal variance"
    else:
        return Covariance.classical(fit), ""
    return Covariance.robust(fit, units), allowance


def plain(covariance: Covariance, allowance: str, level: float, selected: bool) -> Ends:
    """Intervals that take the terms as given."""
    kind = f"{100 * level:g}% intervals"
    kind = f"{kind} that allow for {allowance}" if allowance else f"classical {kind}"
    caveat = " They ignore the selection, so are too narrow." * selected
    return Ends(covariance.interval(level), f"lower and upper are {kind}.{caveat}")


def bootstrap_selection(
    frame: ModelFrame,
    outcome: Outcome,
    level: float,
    watch: Watch,
    n_resamples: int = DRAWS,
    seed: int = 0,
) -> Ends:
    """The middle of each coefficient over draws from the full model, and the plain interval too."""
    check_values(seed=seed)
    check_count("n_resamples", n_resamples, most=MOST_RESAMPLES)
    design, fit = frame.design, outcome.fit
    assert isinstance(fit, LeastSquares)
    owners, watch = design.term_of[fit.columns], watch.stage(counting(n_resamples))
    if design.n - design.reduction.rank < LEAST_DF or not design.reduction.has_noise:
        units, count = frame.held_out_units, min(n_resamples, 100)
        draws = subsamples(units, seed)
        subsets = repeat([outcome.procedure], design, units, draws, count, watch).subsets
        note = (
            "No intervals can allow for this selection, since the full model leaves too little "
            f"noise to measure. kept is the share of {len(subsets)} subsamples that chose the term."
        )
        kept = subsets[:, 0, owners].mean(axis=0)
        return Ends(np.full((len(owners) + 1, 2), np.nan), note, (1.0, *kept.tolist()))
    full, allowance = covariance_of(frame, least_squares(design, design.subset()))
    subsets, coef = reselect(
        outcome, full, n_resamples, seed, watch.within(watch.elapsed + SECONDS)
    )
    tails = (1 - level) / 2, (1 + level) / 2
    at = [0, *fit.columns + 1]
    low, high = np.quantile(coef[:, at], tails, axis=0)
    ends = covariance_of(frame, fit)[0].interval(level)
    if len(coef) < min(n_resamples, FEWEST_DRAWS):  # Their tails are too rough to stand alone.
        whole = full.interval(level)[at]
        low, high = np.minimum(low, whole[:, 0]), np.maximum(high, whole[:, 1])
    note = (
        f"lower and upper are {100 * level:g}% intervals for each coefficient in the full model. "
        f"They allow for the selection{f' and for {allowance}' * bool(allowance)}: it was repeated "
        f"on {counted(len(coef), 'draw')} from that model. The column “kept” shows how often each "
        "term was chosen. An end at 0 means that some draws dropped the term."
        f"{_substitutes(design, fit, subsets)}"
    )
    ends = np.column_stack([np.minimum(low, ends[:, 0]), np.maximum(high, ends[:, 1])])
    return Ends(ends, note, (1.0, *subsets[:, owners].mean(axis=0).tolist()))


def _substitutes(design: Design, fit: Fit, subsets: Bools) -> str:
    """Names each term that was left out, and mostly comes in when a chosen one is dropped."""
    pairs = []
    for term in np.flatnonzero(fit.subset):
        if min((held := subsets[:, term]).sum(), (~held).sum()) >= 15:
            rise = (subsets[~held].mean(axis=0) - subsets[held].mean(axis=0)) * ~fit.subset
            if rise.max() > 0.6:
                pairs.append(f"{design.names[rise.argmax()]} for {design.names[term]}")
    return f" A collinear term can stand in: {listing(pairs, 4)}." * bool(pairs)


def simultaneous(frame: ModelFrame, outcome: Outcome, level: float) -> Ends:
    if (noise := noise_of(outcome)) is None:
        raise InputError(NO_NOISE.text, NO_NOISE.remedy, NO_NOISE.kind)
    constant = frame.simultaneous_constant(level, noise[1])
    source = "simulated" if frame.simultaneous_constant.simulated else "Scheffé's"
    variance = "the given σ" if outcome.design.reduction.saturated else "the full model's σ̂"
    note = (
        f"lower and upper allow for the selection: they all hold at once in {100 * level:g}% "
        f"of samples ({source} constant {constant:.2f}, on {variance})."
    )
    fit = outcome.fit
    assert isinstance(fit, LeastSquares)
    reach = constant * np.sqrt(noise[0]) * fit.unit_errors
    own, allowance = covariance_of(frame, fit)
    if allowance:
        from scipy.special import stdtrit

        tail = (1 + level) / 2
        few = stdtrit(own.df, tail) / stdtrit(noise[1], tail)
        reach = np.maximum(reach, constant * few * own.errors)
        note += f" They are widened for {allowance}."
    return Ends(fit.coef[:, None] + np.outer(reach, [-1, 1]), note)


def noise_of(outcome: Outcome) -> tuple[float, float] | None:
    """An estimate of σ² that does not depend on the selection, and its degrees of freedom."""
    reduction, given = outcome.design.reduction, outcome.procedure.options.get("sigma2")
    if reduction.saturated:
        return None if given is None else (given, 1e7)  # It is known: as good as infinite.
    return reduction.sigma2, reduction.n - reduction.rank


def spread(
    frame: ModelFrame,
    outcome: Outcome,
    level: float,
    watch: Watch,
    n_resamples: int = 200,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Ends:
    check_values(seed=seed)
    check_resamples(frame, n_resamples, n_jobs=n_jobs)
    units, watch = frame.held_out_units, watch.stage(counting(n_resamples))
    sampler = bootstrap(units, seed)
    refits = repeat([outcome.procedure], frame.design, units, sampler, n_resamples, watch, n_jobs)
    coef = refits.coef[~refits.failed[:, 0], 0][:, [0, *outcome.fit.columns + 1]]
    tails, ends = [(1 - level) / 2, (1 + level) / 2], np.full((coef.shape[1], 2), np.nan)
    lead = (
        f"lower and upper span the middle {100 * level:g}% of each coefficient over "
        f"{counted(len(coef), 'bootstrap resample')} of the {units.count:,} {units.kind}s, "
        "with the whole procedure repeated in each. It is a spread, not a confidence interval."
    )
    notes = refit_notes(refits, ["the procedure"], n_resamples, "Those are left out of the spread.")
    return Ends(np.quantile(coef, tails, axis=0).T if len(coef) else ends, " ".join([lead, *notes]))
