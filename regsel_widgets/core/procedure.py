"""The one way from a Design to a fitted model, for a call, a fold and a resample alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

from regsel_widgets.core.arrays import Bools, FrozenDict, Name
from regsel_widgets.core.criteria import CRITERIA, Criterion
from regsel_widgets.core.design import Design
from regsel_widgets.core.estimators import ESTIMATORS
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.least_squares import Fit
from regsel_widgets.core.search.best import Search, SearchOptions, search
from regsel_widgets.core.search.pruning import prune
from regsel_widgets.core.search.stepwise import stepwise
from regsel_widgets.core.subsets import Space
from regsel_widgets.core.watch import Watch


class Selection(Protocol):
    """What a selector gives: a subset, and whether the search for it was complete."""

    @property
    def subset(self) -> Bools: ...
    @property
    def complete(self) -> bool: ...


class Chosen(NamedTuple):
    """The simplest Selection."""

    subset: Bools
    complete: bool = True


@dataclass(frozen=True)
class Selector:
    """`choose(design, forced, watch, **options)` gives the Selection that the `estimator` fits.

    Without `choose`, the estimator is given every term.
    """

    label: str
    choose: Callable[..., Selection] | None = None
    options: tuple[str, ...] = ()
    estimator: str = "ols"


_STEPS = ("alpha_enter", "alpha_remove", "criterion")
SELECTORS = {
    "forward": Selector("Forward selection", partial(stepwise, "forward"), _STEPS),
    "backward": Selector("Backward elimination", partial(stepwise, "backward"), _STEPS),
    "both": Selector("Stepwise selection", partial(stepwise, "both"), _STEPS),
    "vif": Selector("VIF pruning", prune, ("threshold",)),
    "pcr": Selector("Principal components", None, ESTIMATORS["pcr"].options, "pcr"),
    "lasso": Selector("Lasso", None, ESTIMATORS["lasso"].options, "lasso"),
    "full": Selector("Full model"),
}
_SEARCH = tuple(option.name for option in fields(SearchOptions)[1:])


def all_selectors() -> dict[str, Selector]:
    """Every criterion is a selector too."""
    by_criterion = {n: Selector(c.label, None, _SEARCH, c.estimator) for n, c in CRITERIA.items()}
    return by_criterion | SELECTORS


@dataclass(frozen=True)
class Procedure:
    """A selector with its options and seed or, with no selector, the `terms` to fit (None is all).

    Every selector keeps the terms in `include`.
    """

    selector: str | None = None
    estimator: str = "ols"
    options: FrozenDict = field(default_factory=FrozenDict)
    include: tuple[Name, ...] = ()
    terms: tuple[Name, ...] | None = None
    seed: int = 0

    @property
    def criterion(self) -> Criterion | None:
        return CRITERIA.get(self.selector or "")

    @property
    def chooses(self) -> bool:
        """Whether the subset that goes to the estimator depends on the data."""
        return bool(self.selector and (self.criterion or SELECTORS[self.selector].choose))

    @property
    def search_options(self) -> SearchOptions:
        return SearchOptions(str(self.selector), **self.options)

    def run(
        self,
        design: Design,
        watch: Watch | None = None,
        every_size: bool = False,
        earlier: Search | None = None,
    ) -> "Outcome":
        """A criterion finds only its winner, unless asked for the best subsets of `every_size`."""
        watch, forced = watch or Watch(), design.subset(self.include)
        selection: Selection = Chosen(design.subset(self.terms))
        if self.criterion:
            options = self.search_options if every_size else replace(self.search_options, n_best=1)
            selection = search(design, forced, options, watch, earlier, not every_size)
        elif self.selector and (choose := SELECTORS[self.selector].choose):
            selection = choose(design, Space.of(design, forced).forced, watch, **self.options)
        return Outcome(self, design, selection)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A procedure's selection on one design. It is fitted when the fit is first asked for."""

    procedure: Procedure
    design: Design
    selection: Selection

    @cached_property
    def fit(self) -> Fit:
        procedure, estimator = self.procedure, ESTIMATORS[self.procedure.estimator]
        given: dict[str, Any] = {**procedure.options, "seed": procedure.seed}
        options = {name: given[name] for name in estimator.options if name in given}
        if estimator.selects:
            options["forced"] = self.design.subset(procedure.include)
        return estimator.fit(self.design, self.selection.subset, **options)


def run_all(
    procedures: Sequence[Procedure], design: Design, watch: Watch
) -> Iterator[Outcome | Failure]:
    """Each procedure's fitted outcome, or why it has none. Several criteria share one search."""
    share, earlier = sum(bool(each.criterion) for each in procedures) > 1, None
    for procedure in procedures:
        quick = procedure
        if share and procedure.criterion:
            quick = replace(procedure, options=FrozenDict({**procedure.options, "n_best": 1}))
        try:
            selection = quick.run(design, Watch(cancel=watch.cancel), share, earlier).selection
            earlier = selection if share and isinstance(selection, Search) else earlier
            (outcome := Outcome(procedure, design, selection)).fit  # noqa: B018
        except Failure as failure:
            yield failure
        else:
            yield outcome
