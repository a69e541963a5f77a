"""Ranks subsets by a criterion with its own scorer: all of them, under a bound, or by swaps."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regsel_widgets.core.arrays import Bools
from regsel_widgets.core.criteria import Criterion, choose
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.scorers import Scorer
from regsel_widgets.core.search.exact import FEW, Ranking, Report, rank_by_deviance
from regsel_widgets.core.search.tree import Incumbents, Tree
from regsel_widgets.core.subsets import Space, SubsetFits
from regsel_widgets.core.watch import RUNNING, Stop, Watch

# In estimated seconds:
MOST_LISTING = 10.0
MOST_SWAPPING = 6.0
MOST_SCREENING = 0.5  # for the least squares fits of one subset's neighbours
QUICK = 0.25

MOST_NEIGHBOURS = 1000  # of one subset; the rest fit worse by least squares
_CHUNK = 0.03  # seconds of scoring between two looks at the clock


def listing_seconds(space: Space, scorer: type[Scorer]) -> float:
    """The estimated time for scoring every subset."""
    widths, sizes = space.design.widths, np.arange(space.most_added + 1)
    free = widths[~space.forced]
    p = 1 + widths[space.forced].sum() + sizes * free.sum() / max(len(free), 1)
    counts = [float(min(math.comb(len(free), size), 10**200)) for size in sizes.tolist()]
    return float(counts @ scorer.cost(space.design, p))


def lists_all(space: Space, scorer: type[Scorer], n_best: int | None) -> bool:
    if n_best is None or scorer.bounded:
        return n_best is None or space.count <= FEW
    # Where a shortlist and its swaps would reach nearly every subset, nothing is saved.
    return space.count <= 16 or listing_seconds(space, scorer) <= MOST_LISTING


class Scoring:
    """The best scores so far. Scoring goes in chunks, between which it can be stopped."""

    def __init__(
        self,
        space: Space,
        criterion: Criterion,
        scorer: Scorer,
        n_best: int | None,
        watch: Watch,
        report: Report,
    ) -> None:
        self.space, self.criterion, self.scorer, self.n_best = space, criterion, scorer, n_best
        self.watch, self.report = watch, report
        self._parts: list[SubsetFits] = []
        self._scored = self._failed = 0
        costs = scorer.cost(space.design, np.arange(space.largest_p) + 1)
        self._step, self._spent, self._total = math.ceil(_CHUNK / costs[-1]), 0.0, costs.sum()

    def run(self, start: Ranking) -> Ranking:
        """`start` ranks by deviance. Its subsets go first, so that an early end has good ones."""
        space, scorer, watch = self.space, self.scorer, self.watch
        if lists_all(space, type(scorer), self.n_best):
            self._total += (seconds := listing_seconds(space, type(scorer)))
            if self.n_best is None:
                return self._ranking(self._score(start.fits))
            begun = seconds <= QUICK or self._score(start.fits.leaders(space.design.n))
            return self._ranking(begun and all(map(self._score, space.listed())))

        if scorer.bounded:
            self._total = math.inf
            tree, going = Tree(space, watch.threads), self._score(start.fits)
            while going and tree.pending:
                ceiling = scorer.ceiling(self._fits.nth_best(self.n_best or 1, space.largest_p))
                going = self._score(space.fit(tree.advance(Incumbents.fixed(space, ceiling))))
            return self._ranking(going)

        self._total += MOST_SWAPPING
        guide, limit = replace(space, design=scorer.shortlist_design()), watch.time_limit
        if guide.design is not space.design and not watch.stopped:
            start = rank_by_deviance(guide, 1, watch.within(limit and 0.75 * limit))
        shortlist = space.fit(start.fits.leaders(space.design.n).subsets)
        swaps = map(space.fit, self._swaps(guide, shortlist))
        if not (self._score(shortlist) and all(map(self._score, swaps))):
            return self._ranking(False)
        return self._ranking(False, start.stop or Stop("shortlist"))

    def _swaps(self, guide: Space, shortlist: SubsetFits) -> Iterator[Bools]:
        """The unseen neighbours of each size's leader, the sizes nearest the choice first."""
        seen, visited = {subset.tobytes() for subset in shortlist.subsets}, set[bytes]()
        design, budget = guide.design, MOST_SWAPPING
        while budget > 0:
            leaders = self._fits[self._fits.ranks() == 0]
            focus = leaders.p[choose(leaders.score, leaders.p, self.criterion.rules[0], 1.0)]
            order = np.argsort(np.abs(leaders.p - focus + 0.25))
            subset = next((s for s in leaders.subsets[order] if s.tobytes() not in visited), None)
            if subset is None:
                return
            visited.add(subset.tobytes())
            flips = np.eye(len(subset), dtype=bool)
            pairs = (flips[subset, None] | flips[None, ~subset]).reshape(-1, len(subset))
            around = subset ^ np.concatenate([flips, pairs])
            each = 2e-6 + 5e-10 * len(design.columns) * len(design.columns_of(subset)) ** 2
            around = around[guide.allows(around)][: math.ceil(MOST_SCREENING / each)]
            budget -= len(around) * each
            fresh = guide.fit(around[np.array([s.tobytes() not in seen for s in around], bool)])
            # Least squares' Cp says which are most worth a fit, if not all can have one.
            cp = fresh.deviance + 2 * fresh.p * design.reduction.sigma2
            fresh = fresh[np.argsort(cp, kind="stable")[:MOST_NEIGHBOURS]]
            spent = np.cumsum(self.scorer.cost(design, fresh.p))
            fresh, budget = fresh[spent <= budget], budget - spent.max(initial=0)
            seen.update(subset.tobytes() for subset in fresh.subsets)
            yield fresh.subsets

    @property
    def _fits(self) -> SubsetFits:
        if not self._parts:
            raise Failure("no_subset_converged")
        self._parts = [SubsetFits.join(self._parts).ranked(self.n_best)]
        return self._parts[0]

    def _score(self, fits: SubsetFits) -> bool:
        """Add these fits, and say whether there was time for all of them."""
        while len(fits):
            began, batch, fits = self.watch.elapsed, fits[: self._step], fits[self._step :]
            batch = replace(batch, score=self.criterion.loss(self.scorer(batch)))
            if len(converged := batch[~np.isnan(batch.score)]):
                self._parts.append(converged)
            self._scored += len(converged)
            self._failed += len(batch) - len(converged)
            self._spent += float(self.scorer.cost(self.space.design, batch.p).sum())
            rate = len(batch) / max(self.watch.elapsed - began, 1e-6)
            self._step = int(np.clip(rate * _CHUNK, 1, 8 * self._step))
            if len(fits) and self.watch.stopped:
                return False
            if self._parts:
                self.report(self._spent / self._total, lambda: self._ranking(False))
        return not self.watch.stopped

    def _ranking(self, complete: bool, stop: Stop | None = None) -> Ranking:
        proven = np.full(self.space.largest_p, complete and not self._failed)
        stop = None if complete else stop or self.watch.stopped or RUNNING
        counts = self._scored, self._failed
        return Ranking(self._fits, proven, stop, None, *counts, self.scorer.scale_replaced)
