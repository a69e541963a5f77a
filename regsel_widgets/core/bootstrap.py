"""The bootstrap of a selection: new responses from the full model, and the choice on each.

Least squares sees the response only through Q′y and the RSS, so a draw needs no rows.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats
from regsel_widgets.core.batches import Batch, Candidates, batch_size
from regsel_widgets.core.covariance import Covariance
from regsel_widgets.core.design import Design
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.least_squares import least_squares
from regsel_widgets.core.procedure import Outcome
from regsel_widgets.core.search.greedy import GreedyModel
from regsel_widgets.core.search.stepwise import rule_of, walk
from regsel_widgets.core.watch import Watch

MOST_REPEATED = 30  # terms. Past this a draw takes steps from the chosen subset, and no new search.


def reselect(
    outcome: Outcome, full: Covariance, count: int, seed: int, watch: Watch
) -> tuple[Bools, Floats]:
    """The subset and the coefficients (0 for a dropped column) in each draw that was finished."""
    design, procedure = outcome.design, outcome.procedure
    subsets, done = np.zeros((count, len(design.names)), bool), np.zeros(count, bool)
    coef, criterion = np.zeros((count, len(design.columns) + 1)), procedure.criterion
    draws = _draws(full, count, seed, rows=bool(criterion and criterion.scorer))
    candidates = Candidates.of(design, procedure)
    size = batch_size(design, rows=False) if candidates else 1
    for start in range(0, count, size):
        own = [next(draws) for _ in range(min(size, count - start))]
        if candidates:
            batch, at = Batch.of_reductions(design, own), slice(start, start + size)
            (subsets[at], coef[at], _), done[at] = batch.fit(candidates), batch.well_conditioned
        for row, draw in enumerate(own, start):
            if not done[row] and not watch.stopped:
                fit = least_squares(draw, _choose(outcome, draw, watch))
                subsets[row], coef[row], done[row] = fit.subset, 0, not watch.stopped
                coef[row, [0, *fit.columns + 1]] = fit.coef
        if watch.stopped:
            break
        watch.report(done.mean())
    if not done.any():
        raise Failure("no_resamples", stop=watch.stopped)
    return subsets[done], coef[done]


def _choose(outcome: Outcome, draw: Design, watch: Watch) -> Bools:
    procedure = outcome.procedure
    if len(draw.names) <= MOST_REPEATED or procedure.options.get("max_size") is not None:
        return procedure.run(draw, Watch(cancel=watch.cancel)).selection.subset
    options = dict(procedure.options)
    if procedure.criterion or procedure.selector == "vif":
        by_formula = procedure.criterion and procedure.criterion.formula
        options = {"criterion": procedure.selector if by_formula else "cp"}
    model = GreedyModel(draw, outcome.selection.subset, draw.subset(procedure.include))
    steps = {k: v for k, v in options.items() if k in ("criterion", "alpha_enter", "alpha_remove")}
    for direction in ("forward", "backward"):
        list(walk(model, rule_of("both", draw, **steps), direction))
    return model.subset


def _draws(full: Covariance, count: int, seed: int, rows: bool) -> Iterator[Design]:
    """Designs whose reduction has a new response. Only with `rows` has their `y` too."""
    fit, rng = full.fit, np.random.default_rng(seed)
    design, old = fit.design, fit.design.reduction
    axes = np.linalg.solve(fit.r.T, old.r[:, fit.columns[fit.independent]].T).T
    y = old.r[:, -1] * old.scales[-1]
    residual = y - axes @ (axes.T @ y)
    for _ in range(count):
        # The noise is itself estimated, so each draw has its own scale.
        scale = np.sqrt(full.df / rng.chisquare(full.df))
        noise = scale * full.root @ rng.standard_normal(full.root.shape[1])
        stretch = np.sqrt(rng.chisquare(fit.residual_df) / fit.residual_df)
        stretch *= scale if full.df == fit.residual_df else 1
        new = y + axes @ noise[1:] + (stretch - 1) * residual
        r, means, scales = old.r.copy(), old.means.copy(), old.scales.copy()
        scales[-1] = np.linalg.norm(new)
        r[:, -1], means[-1] = new / scales[-1], means[-1] + noise[0] / design.total_weight**0.5
        draw = replace(design)
        if rows:
            shift = fit.q @ noise / np.sqrt(design.row_weights)
            draw = replace(design, y=fit.fitted + shift + stretch * fit.residuals)
        changed = replace(old, r=r, means=means, scales=scales, rss=old.rss * stretch**2)
        vars(draw)["reduction"] = changed
        yield draw
