"""The best subsets of every size by any criterion, and the one that a rule chooses."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats
from regsel_widgets.core.criteria import CRITERIA, Criterion, choose, is_near_p
from regsel_widgets.core.design import Design
from regsel_widgets.core.estimators.robust import GAMMA
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.scorers import Scorer
from regsel_widgets.core.search.exact import Ranking, rank_by_deviance
from regsel_widgets.core.search.scoring import Scoring
from regsel_widgets.core.subsets import Space, SubsetFits
from regsel_widgets.core.watch import RUNNING, Watch

TIME_LIMIT = 60.0  # seconds


@dataclass(frozen=True)
class SearchOptions:
    """They mean what the keywords of `best_subsets` do."""

    criterion: str = "cp"
    rule: str | None = None
    tolerance: float = 1.0
    n_best: int | None = 2
    max_size: int | None = None
    sigma2: float | None = None
    time_limit: float | None = TIME_LIMIT
    C: str | float = "quartile"
    gamma: float = GAMMA

    @property
    def rule_in_force(self) -> str:
        return self.rule or CRITERIA[self.criterion].rules[0]

    def scorer(self, design: Design) -> Scorer:
        criterion = CRITERIA[self.criterion]
        assert criterion.scorer
        own = {name: getattr(self, name) for name in criterion.options}
        return criterion.scorer(design, self.sigma2, **own)


@dataclass(frozen=True, eq=False)
class Search:
    """The subsets ranked `by_deviance`, and the `ranking` by the criterion, which may be that."""

    space: Space
    options: SearchOptions
    dispersion: float
    by_deviance: Ranking
    ranking: Ranking

    @property
    def criterion(self) -> Criterion:
        return CRITERIA[self.options.criterion]

    @property
    def fits(self) -> SubsetFits:
        return self.ranking.fits

    @property
    def complete(self) -> bool:
        return bool(self.ranking.proven.all())

    @cached_property
    def values(self) -> Floats:
        return self.values_of(self.fits)

    def values_of(self, fits: SubsetFits, name: str | None = None) -> Floats:
        """The search's criterion for some fits, or another one that has a formula."""
        criterion = CRITERIA[name or self.options.criterion]
        if criterion.scorer:
            return criterion.loss(fits.score)
        return criterion.values(self.space.design, fits.deviance, fits.p, self.dispersion)

    @cached_property
    def choice(self) -> int:
        """The row of `fits` that the rule picks."""
        loss, options = self.criterion.loss(self.values), self.options
        return int(choose(loss, self.fits.p, options.rule_in_force, options.tolerance))

    @property
    def subset(self) -> Bools:
        return self.fits.subsets[self.choice]

    @property
    def choice_is_near_p(self) -> bool:
        near = is_near_p(self.values, self.fits.p, self.options.tolerance)[self.choice]
        return self.options.rule_in_force == "near_p" and bool(near)

    @cached_property
    def bic_subset(self) -> Bools:
        fits = self.by_deviance.fits
        return fits.subsets[choose(self.values_of(fits, "bic"), fits.p, "optimum", 0)]

    def gaps(self) -> dict[int, float]:
        """By p, the largest share by which an unseen subset's deviance could be below the best."""
        best, ranking = self.fits[self.fits.ranks() == 0], self.ranking
        floors = 0 if ranking.floors is None else ranking.floors[best.p - 1]
        share = 1 - np.minimum(floors, best.deviance) / np.maximum(best.deviance, 1e-300)
        return dict(zip(best.p.tolist(), ~ranking.proven[best.p - 1] * share, strict=True))

    def score(self, subset: Bools) -> SubsetFits:
        """Fit and score one subset, which need not be among `fits`."""
        fits = self.space.fit_one(subset)
        if self.criterion.scorer:
            scores = self.criterion.loss(self.options.scorer(self.space.design)(fits))
            if np.isnan(scores[0]):
                raise Failure("subset_not_converged", terms=self.space.design.names_in(subset))
            fits = replace(fits, score=scores)
        return fits


def search(
    design: Design,
    forced: Bools,
    options: SearchOptions,
    watch: Watch,
    earlier: Search | None = None,
    winner_only: bool = False,
) -> Search:
    """Reuses what an `earlier` search settles. `winner_only` goes only as far as `subset` needs."""
    criterion, limit = CRITERIA[options.criterion], options.time_limit
    watch = watch.within(limit)
    _check_noise(design, options)
    if earlier and not _same_space(earlier, design, forced, options):
        earlier = None
    space = earlier.space if earlier else Space.of(design, forced, options.max_size)

    def result(by_deviance: Ranking, ranking: Ranking | None = None) -> Search:
        dispersion = _dispersion(design, options, by_deviance.fits)
        return Search(space, options, dispersion, by_deviance, ranking or by_deviance)

    def report_search(fraction: float, so_far: Any) -> None:
        watch.report(fraction, lambda: result(so_far()))

    def report_scoring(fraction: float, so_far: Any) -> None:
        watch.report(fraction, lambda: result(by_deviance, so_far()))

    if earlier:
        by_deviance = earlier.by_deviance
    elif criterion.scorer:  # Half of the time is kept for the scoring.
        by_deviance = rank_by_deviance(space, options.n_best, watch.within(limit and limit / 2))
    else:
        dispersion = options.sigma2 or design.reduction.sigma2
        bounded = winner_only and not math.isnan(dispersion)
        ceilings = partial(_deviance_to_win, space, options, dispersion) if bounded else None
        by_deviance = rank_by_deviance(space, options.n_best, watch, report_search, ceilings)
    found = result(by_deviance)
    if not criterion.scorer:
        return found
    same_scores = _same(earlier, options, "criterion", "sigma2", *criterion.options)
    if earlier and same_scores and earlier.ranking.stop != RUNNING:
        return replace(found, ranking=earlier.ranking)
    scorer = options.scorer(design)
    scoring = Scoring(space, criterion, scorer, options.n_best, watch, report_scoring)
    return replace(found, ranking=scoring.run(by_deviance))


def _same(earlier: Search | None, options: SearchOptions, *names: str) -> bool:
    return all(earlier and getattr(earlier.options, n) == getattr(options, n) for n in names)


def _same_space(earlier: Search, design: Design, forced: Bools, options: SearchOptions) -> bool:
    return (
        earlier.space.design is design
        and np.array_equal(earlier.space.forced, forced)
        and _same(earlier, options, "n_best", "max_size", "time_limit")
        and earlier.by_deviance.stop != RUNNING
    )


def _check_noise(design: Design, options: SearchOptions) -> None:
    """Refuse a design that leaves no noise against which to measure the subsets."""
    reduction, criterion = design.reduction, CRITERIA[options.criterion]
    if reduction.saturated and criterion.scorer and criterion.scorer.needs_full_model:
        raise Failure("no_full_model", criterion=criterion.label)
    if options.sigma2 is not None:
        return
    if reduction.saturated and (
        options.max_size is None or options.max_size > reduction.n_distinct - 2
    ):
        raise Failure("no_noise", criterion=criterion.label)
    if not reduction.saturated and reduction.exact_fit is not None:
        terms = design.names_at(reduction.exact_fit)
        raise Failure("exact_fit" if terms else "constant_response", terms=terms)


def _dispersion(design: Design, options: SearchOptions, fits: SubsetFits) -> float:
    """σ̂²: the user's, or the full model's, or else that of the subset with the least EBIC."""
    if options.sigma2 is not None or not design.reduction.saturated:
        return options.sigma2 or design.reduction.sigma2
    if fits.deviance.min() == 0:
        raise Failure("exact_fit", terms=design.names_in(fits.subsets[fits.deviance.argmin()]))
    # Larger subsets come so close to any response that no penalty holds them back.
    small = fits[fits.p <= max(1 + design.n / math.log(design.n), fits.p.min())]
    ways = [math.log(math.comb(len(subset), subset.sum())) for subset in small.subsets]
    ebic = CRITERIA["bic"].values(design, small.deviance, small.p, np.nan) + 2 * np.array(ways)
    return float((small.deviance / (design.n - small.p))[ebic.argmin()])


def _deviance_to_win(
    space: Space, options: SearchOptions, dispersion: float, fits: SubsetFits
) -> Floats:
    """For each p from 1, the deviance that a subset needs to displace the choice among `fits`."""
    design, criterion, p = space.design, CRITERIA[options.criterion], np.arange(space.largest_p) + 1
    losses = criterion.loss(criterion.values(design, fits.deviance, fits.p, dispersion))
    leader = choose(losses, fits.p, options.rule_in_force, options.tolerance)
    target = np.full(len(p), losses[leader])
    if options.rule_in_force == "near_p":
        near = p + options.tolerance + 1e-9
        if losses[leader] <= near[fits.p[leader] - 1]:
            target = np.select([p < fits.p[leader], p == fits.p[leader]], [near, target], -np.inf)
        else:
            target = np.maximum(target, near)
    # The loss rises with the deviance, so bisection inverts it. `high` is the safe side.
    low, high = (np.full(len(p), share * design.reduction.tss) for share in (1e-24, 2.0))
    for _ in range(44):
        middle = np.sqrt(low) * np.sqrt(high)
        wins = criterion.loss(criterion.values(design, middle, p, dispersion)) <= target
        low, high = np.where(wins, middle, low), np.where(wins, high, middle)
    return high
