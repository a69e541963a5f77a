"""Forward selection, backward elimination, and both at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.design import Design
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.linalg import first_least
from regsel_widgets.core.search.greedy import GreedyModel, Moves
from regsel_widgets.core.watch import Stop, Watch

ALPHA_ENTER = 0.05

# Gives each move's cost, and a threshold. The cheapest move is made if its cost is under that.
StepRule = Callable[[Moves], tuple[Floats, float]]


@dataclass(frozen=True, eq=False)
class Round:
    """The moves that were compared, the position of any that was `taken`, and the subset after."""

    moves: Moves
    costs: Floats
    taken: int | None
    subset: Bools


@dataclass(frozen=True, eq=False)
class Steps:
    """A stepwise search. `stop` says why it was cut short, if it was."""

    start: Bools
    rounds: tuple[Round, ...]
    stop: Stop | None

    @property
    def subset(self) -> Bools:
        return self.rounds[-1].subset if self.rounds else self.start

    @property
    def complete(self) -> bool:
        return self.stop is None


def default_alpha_remove(direction: str, alpha_enter: float = ALPHA_ENTER) -> float:
    return max(0.10, alpha_enter) if direction == "both" else 0.05


def stepwise(direction: str, design: Design, forced: Bools, watch: Watch, **options: Any) -> Steps:
    if direction == "backward" and design.reduction.saturated:
        raise Failure("too_few_rows_for_backward")
    rule = rule_of(direction, design, **options)
    start, rounds, stop = forced | (direction == "backward"), [], None
    for latest in walk(GreedyModel(design, start, forced), rule, direction):
        rounds.append(latest)
        if stop := watch.stopped:
            break
        watch.report(float(np.mean(latest.subset != start)))
    return Steps(start, tuple(rounds), stop)


def rule_of(
    direction: str,
    design: Design,
    alpha_enter: float = ALPHA_ENTER,
    alpha_remove: float | None = None,
    criterion: str | None = None,
) -> StepRule:
    if criterion == "cp" and not design.reduction.has_noise:
        raise Failure("no_noise_for_steps")
    remove = alpha_remove or default_alpha_remove(direction, alpha_enter)
    return by_criterion(design, criterion) if criterion else by_test(alpha_enter, remove)


def by_test(alpha_enter: float, alpha_remove: float) -> StepRule:
    """Enter at p-values up to `alpha_enter`, where 1 lets all in. Remove above `alpha_remove`."""
    enter, remove = np.nextafter(np.log(alpha_enter), 1), -np.log(alpha_remove)
    return lambda moves: (moves.log_p, enter) if moves.entering else (-moves.log_p, remove)


def by_criterion(design: Design, name: str) -> StepRule:
    def rule(moves: Moves) -> tuple[Floats, float]:
        p_now = moves.p[0] + (-moves.df[0] if moves.entering else moves.df[0])
        deviance, p = np.append(moves.loss, moves.before), np.append(moves.p, p_now)
        losses = criterion.loss(criterion.values(design, deviance, p, design.reduction.sigma2))
        return losses[:-1], losses[-1]

    criterion = CRITERIA[name]
    return rule


def walk(model: GreedyModel, rule: StepRule, direction: str) -> Iterator[Round]:
    """Change `model` step by step, until the rule allows no move.

    Both ways, a removal is tried before each entry. No subset is visited twice, so the walk ends.
    """
    visited = {model.subset.tobytes()}
    while True:
        for entering in {"forward": [True], "backward": [False], "both": [False, True]}[direction]:
            moves = model.entries() if entering else model.removals()
            if not len(moves.terms):
                continue
            costs, threshold = rule(moves)
            taken, subset = _best_move(moves, costs, threshold), model.subset.copy()
            if taken is not None:
                subset[moves.terms[taken]] = entering
            if taken is None or subset.tobytes() in visited:
                yield Round(moves, costs, None, model.subset.copy())
                continue
            visited.add(subset.tobytes())
            (model.add if entering else model.remove)(int(moves.terms[taken]))
            yield Round(moves, costs, taken, subset)
            break
        else:
            return


def _best_move(moves: Moves, costs: Floats, threshold: float) -> int | None:
    if not moves.entering and (redundant := (moves.df == 0) | (moves.loss == 0)).any():
        return int(np.argmax(redundant))  # No test is defined for a term that adds nothing.
    best = first_least(costs)
    return best if costs[best] < threshold else None
