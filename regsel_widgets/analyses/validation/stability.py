"""How much a selector's choice depends on the rows that it happened to get.

The inclusion plot is that of Müller and Welsh (2010).
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regsel_widgets.analyses.notes import exactness_notes, unit_notes
from regsel_widgets.analyses.resamples import counting, refit_notes
from regsel_widgets.analyses.result import by_name
from regsel_widgets.analyses.running import Run, analysis
from regsel_widgets.analyses.validation.selectors import RESAMPLES, RepeatedSelector
from regsel_widgets.core import Bools, Design, Failure, Floats, Watch
from regsel_widgets.core.batches import Draws
from regsel_widgets.core.folds import Blocks
from regsel_widgets.core.resampling import SUBSAMPLE, in_batches, subsamples
from regsel_widgets.core.search.exact import rank_by_deviance
from regsel_widgets.core.search.greedy import forward_path
from regsel_widgets.core.subsets import Space
from regsel_widgets.errors import InputError, Note

MOST_DRAWS = 100  # for the inclusion plot
MOST_EXACT = 30  # terms: beyond, each size's subset there comes from forward selection
_PENALTIES = 51


class PenaltyPath(NamedTuple):
    """`shares[penalty, term]` of the subsamples chose the term. The noise is the last."""

    penalties: Floats
    shares: Floats
    bic: float
    exact: bool


class Stability(RepeatedSelector):
    """How often each term (`inclusion`) and each model (`table`) was chosen.

    `model` is the choice on all the rows. `by_penalty` and `noise` make the inclusion plot.
    """

    page_class = "regsel_widgets.pages.validation:StabilityPage"

    path: PenaltyPath | None = None

    @property
    def inclusion(self) -> pd.Series:
        index = by_name(self.frame.design.names, "term")
        return pd.Series(self._refits.subsets[:, 0].mean(axis=0), index, name="inclusion")

    @cached_property
    def table(self) -> pd.DataFrame:
        design, subsets = self.frame.design, self._refits.subsets[:, 0]
        packed = np.packbits(subsets, axis=1)
        keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
        _, first, counts = np.unique(keys, return_index=True, return_counts=True)
        order = np.lexsort((subsets[first].sum(axis=1), -counts))
        found, counts = subsets[first[order]], counts[order]
        terms, p = [design.names_in(subset) for subset in found], 1 + found @ design.widths
        shares = counts / self.n_resamples
        return pd.DataFrame({"terms": terms, "p": p, "count": counts, "share": shares})

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"results": self.table, "inclusion": self.inclusion.to_frame()}

    @property
    def share(self) -> float:
        """How often the model chosen on all the rows was chosen again."""
        return float((self._refits.subsets[:, 0] == self.model.subset).all(axis=1).mean())

    def _path_shares(self) -> pd.DataFrame:
        if self.path is None:
            raise InputError("The work ended before the inclusion plot was begun. Run it again.")
        index = pd.Index(self.path.penalties, name="penalty")
        return pd.DataFrame(self.path.shares, index, copy=True)

    @property
    def by_penalty(self) -> pd.DataFrame:
        """Each term's inclusion under each penalty for a parameter. AIC's penalty is 2."""
        return self._path_shares().iloc[:, :-1].set_axis(self.inclusion.index, axis=1)

    @property
    def noise(self) -> pd.Series:
        """The same for a column of pure noise."""
        return self._path_shares().iloc[:, -1].rename("noise")

    @property
    def own_notes(self) -> Iterator[Note]:
        yield from (*exactness_notes(self.frame), *unit_notes(self.frame, self.units))
        kind, fate = self.units.kind, "Those count as the intercept alone."
        text = f"Each subsample holds {SUBSAMPLE:.0%} of the {kind}s, without replacement."
        yield Note("subsamples", text)
        yield from refit_notes(self._refits, [self.label], self.wanted, fate)
        if self.path and not self.path.exact:
            text = "The inclusion plot takes each size's subset from forward selection."
            yield Note("unproven", text)


@analysis
def stability(
    run: Run,
    *,
    selector: str = "cp",
    blocks: Blocks = "auto",
    n_resamples: int = RESAMPLES,
    seed: int = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Stability:
    """Repeat a selector on subsamples of 80% of the rows, groups or blocks.

    It takes the selector's options, as `select` does, and the arguments of `compare_selectors`.

    >>> import regsel_widgets as rw
    >>> rw.stability(rw.load_sample("cement"), "y").inclusion.idxmax()
    'x1'
    """
    found = Stability.of(run, subsamples, n_jobs)
    try:
        return _with_penalty_path(found, min(n_resamples, MOST_DRAWS), seed, run.watch, n_jobs)
    except Failure:  # It was stopped before the first subsample.
        return found


def _with_penalty_path(
    found: Stability, count: int, seed: int, watch: Watch, n_jobs: int | None
) -> Stability:
    """Minimise n log RSS + penalty × p in each subsample, with a new column of noise in each."""
    design, units = found.frame.design, found.units
    rng, rows = np.random.default_rng([seed, 1]), subsamples(units, seed)
    size, forced = SUBSAMPLE * design.n, design.subset(found.model.procedure.include)
    bic = float(np.log(size))
    penalties = np.linspace(0, 5 * np.ceil(max(bic / 2, 1)), _PENALTIES)
    exact = len(design.names) < MOST_EXACT and size > design.reduction.rank + 2

    def sampler(start: int, stop: int) -> tuple[Draws, Floats]:
        # Rows of one unit share half of the noise's variance, as a real column's rows would.
        noise = rng.standard_normal(design.n) + rng.standard_normal(units.count)[units.of_row]
        return rows(start, stop), noise

    def result(choices: list[Bools]) -> Stability:
        return replace(found, path=PenaltyPath(penalties, np.mean(choices, axis=0), bic, exact))

    work = partial(_choices, design, np.append(forced, False), penalties, exact)
    watch = watch.stage(counting(count, "for the inclusion plot"), result)
    return result(in_batches(work, list, sampler, count, 1, watch, n_jobs))


def _choices(
    design: Design,
    forced: Bools,
    penalties: Floats,
    exact: bool,
    draw: tuple[Draws, Floats],
    watch: Watch,
) -> Bools:
    part = draw[0].design(design.with_column(draw[1]), 0)
    space = Space(part, forced, len(forced))
    if not len(space.fit(forced[None])):
        return np.tile(forced, (len(penalties), 1))
    if exact and not part.reduction.saturated:
        fits = rank_by_deviance(space, 1, watch).fits
    else:
        # Near a perfect fit, the log of the RSS falls faster than any penalty rises.
        most = part.n // 2 if part.reduction.saturated else space.most_terms
        fits = space.fit(forward_path(part, forced, most))
    deviance = np.maximum(fits.deviance, 1e-20 * part.reduction.tss)
    misfit = -2 * part.family.log_likelihood(deviance, part.n, 0)
    return np.asarray(fits.subsets[(misfit + penalties[:, None] * fits.p).argmin(axis=1)])
