"""Intervals for a model's coefficients. Each function gives their ends, and what they promise."""

import numpy as np

from regsel_widgets.analyses.procedures import check_values
from regsel_widgets.analyses.resamples import check_resamples, counting, refit_notes
from regsel_widgets.core import Floats, Watch
from regsel_widgets.core.folds import held_out_units
from regsel_widgets.core.least_squares import Fit, LeastSquares
from regsel_widgets.core.procedure import Outcome
from regsel_widgets.core.resampling import bootstrap, repeat
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import InputError, Note, counted

NO_NOISE = Note(
    "no_noise",
    "No intervals can allow for this selection, since the full model leaves no rows to estimate "
    "the noise from.",
    remedy='Name fewer predictors, or give {sigma2}. intervals(method="classical") gives ones that '
    "ignore the selection.",
)


def classical(fit: LeastSquares, level: float, selected: bool) -> tuple[Floats, str]:
    from scipy.special import stdtrit

    caveat = " They ignore the selection, so are too narrow." * selected
    note = f"lower and upper are classical {100 * level:g}% intervals.{caveat}"
    return _ends(fit, stdtrit(fit.residual_df, (1 + level) / 2) * fit.sigma), note


def simultaneous(frame: ModelFrame, outcome: Outcome, level: float) -> tuple[Floats, str]:
    if (noise := noise_of(outcome)) is None:
        raise InputError(NO_NOISE.text, NO_NOISE.remedy, NO_NOISE.kind)
    constant = frame.simultaneous_constant(level, noise[1])
    source = "simulated" if frame.simultaneous_constant.simulated else "Scheffé's"
    variance = "the given σ" if outcome.design.reduction.saturated else "the full model's σ̂"
    note = (
        f"lower and upper allow for the selection: they all hold at once in {100 * level:g}% "
        f"of samples ({source} constant {constant:.2f}, on {variance})."
    )
    return _ends(outcome.fit, constant * np.sqrt(noise[0])), note


def noise_of(outcome: Outcome) -> tuple[float, float] | None:
    """An estimate of σ² that does not depend on the selection, and its degrees of freedom."""
    reduction, given = outcome.design.reduction, outcome.procedure.options.get("sigma2")
    if reduction.saturated:
        return None if given is None else (given, 1e7)  # It is known: as good as infinite.
    return reduction.sigma2, reduction.n - reduction.rank


def _ends(fit: Fit, multiplier: float) -> Floats:
    assert isinstance(fit, LeastSquares)
    coef = np.append(fit.intercept, fit.slopes)
    return coef[:, None] + np.outer(multiplier * fit.unit_errors, [-1, 1])


def spread(
    frame: ModelFrame,
    outcome: Outcome,
    level: float,
    watch: Watch,
    n_resamples: int = 200,
    seed: int = 0,
    n_jobs: int | None = None,
) -> tuple[Floats, str]:
    check_values(seed=seed)
    check_resamples(frame, n_resamples, n_jobs=n_jobs)
    units, watch = held_out_units(frame.design), watch.stage(counting(n_resamples))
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
    return np.quantile(coef, tails, axis=0).T if len(coef) else ends, " ".join([lead, *notes])
