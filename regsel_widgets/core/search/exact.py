"""Finds the best subsets of each size by deviance: by listing them, or by branch and bound."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.search.greedy import forward_path
from regsel_widgets.core.search.tree import Incumbents, Tree
from regsel_widgets.core.subsets import Space, SubsetFits
from regsel_widgets.core.watch import RUNNING, Stop, Watch

MOST_LISTED = 2**20
FEW = 2**10  # So few subsets are listed, not searched: that is as quick, and compiles far less.
_MANY = 2**26  # subsets: a search for one winner among more begins with forward selection
_SWAP_FROM = 4  # chunks


@dataclass(frozen=True, eq=False)
class Ranking:
    """Ranked fits. `proven` says for each p, from 1, that no better subset was missed."""

    fits: SubsetFits
    proven: Bools
    stop: Stop | None = None
    floors: Floats | None = None  # for each p, the least deviance that an unseen subset could have
    scored: int = 0  # subsets, by a criterion with its own scorer
    failed: int = 0  # of its fits did not converge
    scale_replaced: bool = False


# Hears the share of the work that is done, and gets the means to make the ranking so far.
Report = Callable[[float, Callable[[], Ranking]], None]


def rank_by_deviance(
    space: Space,
    n_best: int | None,
    watch: Watch,
    report: Report | None = None,
    ceilings: Callable[[SubsetFits], Floats] | None = None,
) -> Ranking:
    """`ceilings` gives, from the fits so far, the deviance above which a size is of no interest."""
    length = space.count if n_best is None else min(space.count, n_best * space.largest_p)
    if length > MOST_LISTED:
        raise Failure("too_many_subsets", length=length, most=MOST_LISTED)
    if n_best is None or space.count <= max(FEW, n_best):
        fits = SubsetFits.join(list(space.listed())).ranked(n_best)
        return Ranking(fits, np.ones(space.largest_p, bool))

    tree, swaps = Tree(space, watch.threads), Tree(space, watch.threads, whole=False)
    fits, ceiling = space.fit(space.forced[None]), np.full(space.largest_p, np.inf)
    visited = set[bytes]()

    def admit(found: Bools) -> None:
        nonlocal fits, ceiling
        if len(found):
            fits = SubsetFits.join([fits, space.fit(found)]).ranked(n_best)
            ceiling = ceilings(fits) if ceilings and tree.pending else ceiling

    def so_far(stop: Stop | None = RUNNING) -> Ranking:
        floors = tree.floors()
        proven = floors >= np.minimum(fits.nth_best(n_best, space.largest_p), ceiling)
        return Ranking(fits, proven, None if proven.all() else stop, floors)

    # A long search reaches the small sizes late, so it takes good subsets from greedy moves.
    seed_at = 0 if ceilings and space.count > _MANY else 1
    for chunk in itertools.count():
        if chunk == seed_at:
            admit(forward_path(space.design, space.forced, space.most_terms))
        if chunk >= _SWAP_FROM and _queue_swaps(swaps, fits, visited):
            admit(swaps.advance(Incumbents.of(space, fits, n_best, ceiling)))
        admit(tree.advance(Incumbents.of(space, fits, n_best, ceiling)))
        if not tree.pending or (watch.stopped and chunk >= seed_at):
            break
        report(0, so_far) if report else watch.report()
    return so_far(watch.stopped)


def _queue_swaps(swaps: Tree, fits: SubsetFits, visited: set[bytes]) -> bool:
    """Queue the neighbours of some leaders not yet visited, the likeliest choices first."""
    if not swaps.pending:
        leaders = fits.leaders(swaps.space.design.n)
        fresh = (row for row, s in enumerate(leaders.subsets) if s.tobytes() not in visited)
        for row in reversed(list(itertools.islice(fresh, 3))):
            visited.add(leaders.subsets[row].tobytes())
            swaps.queue_neighbours(leaders.subsets[row], leaders.p[row] - 1)
    return bool(swaps.pending)
