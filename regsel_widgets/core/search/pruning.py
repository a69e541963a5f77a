"""Drops the most collinear terms, then lets Cp choose among the survivors."""

from dataclasses import dataclass

from regsel_widgets.core.arrays import Bools
from regsel_widgets.core.design import Design
from regsel_widgets.core.linalg import first_least
from regsel_widgets.core.search.best import Search, SearchOptions, search
from regsel_widgets.core.search.greedy import Contributions, contributions, removable
from regsel_widgets.core.watch import Watch

THRESHOLD = 10.0


@dataclass(frozen=True, eq=False)
class Pruned:
    """`stages` has the VIFs before each drop and at the end. `search` is among the `survivors`.

    `held` are those whose VIF is still too high, but that are forced in or needed by another.
    """

    stages: tuple[Contributions, ...]
    survivors: Bools
    held: Bools
    search: Search

    @property
    def subset(self) -> Bools:
        subset = self.survivors.copy()
        subset[self.survivors] = self.search.subset
        return subset

    @property
    def complete(self) -> bool:
        return self.search.complete


def prune(design: Design, forced: Bools, watch: Watch, threshold: float = THRESHOLD) -> Pruned:
    kept, stages, limit = design.subset(), [], threshold * (1 + 1e-9)
    while True:
        stages.append(stage := contributions(design, kept))
        places = removable(design, kept, forced)
        vif = stage.vif_per_df[places]
        # Cp needs a residual degree of freedom, so a saturated model is pruned further.
        if not len(vif) or (
            vif.max() <= limit and stage.rank.sum() + 1 < design.reduction.n_distinct
        ):
            break
        watch.check()
        watch.report(1 - kept.mean())
        kept[stage.terms[places[first_least(-vif)]]] = False
    held = kept.copy()
    held[kept] = stage.vif_per_df > limit
    survivors = design if kept.all() else design.only(kept)
    found = search(survivors, forced[kept], SearchOptions(), watch)
    return Pruned(tuple(stages), kept, held, found)
