"""Drives the branch and bound kernel: short chunks of work, shared among threads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats
from regsel_widgets.core.kernels.bounds import Node
from regsel_widgets.core.kernels.branch import Path, search
from regsel_widgets.core.kernels.opening import Scratch
from regsel_widgets.core.kernels.records import FREE, KEPT, TIE, Records, Rules, Tasks
from regsel_widgets.core.subsets import Space, SubsetFits

CHUNK = 100_000_000  # multiplications between two looks at the clock: some 30 ms
_LOG = 4096  # contenders that a chunk may log
_MOST_VALUES = 2**23  # in the H matrices of one worker
_KEYS = np.random.default_rng(0).integers(-(2**52), 2**52, 1000)  # Their sum cannot overflow.


@dataclass(frozen=True)
class Incumbents:
    """What a subset of each size must beat. `best` lets the kernel lower it as it goes."""

    limit: Floats
    best: Floats
    keys: np.ndarray

    @classmethod
    def fixed(cls, space: Space, rss: Floats) -> "Incumbents":
        """Admit every subset whose RSS is under its size's entry."""
        empty = np.empty((len(rss), 0))
        return cls(rss / space.design.reduction.tss, empty, empty.astype(np.int64))

    @classmethod
    def of(cls, space: Space, fits: SubsetFits, n_best: int, ceiling: Floats) -> "Incumbents":
        """Admit what is under the ceiling, and would join the `n_best` of its size in `fits`."""
        best = np.full((space.largest_p, n_best), np.inf)
        keys = np.zeros(best.shape, np.int64)
        at = fits.p - 1, fits.ranks()
        best[at] = fits.deviance / space.design.reduction.tss
        keys[at] = fits.subsets @ _KEYS[: fits.subsets.shape[1]]
        limit = np.where(best[:, -1] > 0, best[:, -1] * (1 - TIE), -np.inf)
        return cls(np.minimum(limit, ceiling / space.design.reduction.tss), best, keys)


class _Worker:
    """One thread's tasks and workspace."""

    def __init__(self, space: Space, rules: Rules) -> None:
        self.columns, self.rules = space.columns, rules
        terms, (k, height) = len(space.forced), space.columns.vectors.shape
        levels = 1 if rules.forward_only else max(2, min(terms + 1, _MOST_VALUES // k**2))
        stack = 4 * terms + 8
        states, log = np.empty((stack, terms), np.int8), _LOG + 2 * k
        self.tasks = Tasks(states, _ints(stack, 2), np.empty(stack), _ints(1))
        self.log = np.empty((log, terms), bool), _ints(log), np.empty(log)
        q, rest = np.empty((2, k + 1, height))
        state, inside = np.empty(terms, np.int8), np.empty(terms, bool)
        self.scratch = Scratch(state, inside, q, rest, np.empty((k, k)), _ints(k))
        h, beta = np.zeros((levels, k, k)), np.zeros((levels, k))
        self.node = Node(h, beta, _ints(levels, k), *np.zeros((9, k)))
        size, count, extent, cause = _ints(4, levels)
        rss, work = np.empty(levels), (_ints(k, 5), np.empty((k, k)))
        self.path = Path(rss, size, count, extent, cause, *work)

    def run(self, incumbents: Incumbents) -> tuple[int, Records]:
        limit, best, keys = map(np.copy, vars(incumbents).values())
        records = Records(limit, best, keys, *self.log, _ints(1))
        work = self.scratch, self.node, self.path
        return search(self.columns, self.rules, self.tasks, records, *work, CHUNK), records


class Tree:
    """A search in progress. `pending` holds its unfinished parts: state, sizes and floor."""

    def __init__(self, space: Space, threads: int = 1, whole: bool = True) -> None:
        self.space, self.threads, self.nodes = space, threads, 0
        self.pending: list[tuple[np.ndarray, np.ndarray, float]] = []
        if whole:
            self._queue(space.forced, 0, space.largest_p - 1)
        needs = space.design.needs
        self._rules = Rules(
            needs=needs,
            plain=(space.columns.width == 1) & (needs.sum(axis=0) + needs.sum(axis=1) == 2),
            term_of=space.design.term_of,
            keys=_KEYS,
            most_terms=int(space.most_terms),
            # For a few terms out of many, adding them in turn beats bounds from the full model.
            forward_only=bool(space.most_added <= 3 and space.most_added < len(needs) / 4),
        )
        self._workers: list[_Worker] = []

    def _queue(self, kept: Bools, low: int, high: int) -> None:
        state = np.where(kept, KEPT, FREE).astype(np.int8)
        self.pending.append((state, np.array([low, min(high, self.space.largest_p - 1)]), 0.0))

    def queue_neighbours(self, subset: Bools, size: int) -> None:
        """Add the subsets that are one added, dropped or swapped term away."""
        self._queue(subset, size, size + 1)
        for term in np.flatnonzero(subset & ~self.space.forced):
            self._queue(subset & ~self.space.design.needs[:, term], size - 1, size)

    def advance(self, incumbents: Incumbents) -> Bools:
        """Search for one chunk, and give the subsets found that beat the incumbents."""
        busy = min(self.threads, len(self.pending))
        while len(self._workers) < busy:
            self._workers.append(_Worker(self.space, self._rules))
        first, *rest = workers = self._workers[:busy]
        self._deal(workers)
        with ThreadPoolExecutor(busy) as pool:
            others = [pool.submit(worker.run, incumbents) for worker in rest]
            results = [first.run(incumbents), *(other.result() for other in others)]
        self._collect(workers)
        self.nodes += sum(nodes for nodes, _ in results)
        return np.concatenate([_contenders(records) for _, records in results])

    def floors(self) -> Floats:
        """For each size, the least RSS that a subset not yet seen could have."""
        reduction = self.space.design.reduction
        floors = np.full(self.space.largest_p, np.inf)
        for _, (low, high), floor in self.pending:
            part = floors[low : high + 1]
            np.minimum(part, max(floor * reduction.tss, reduction.rss), out=part)
        return floors

    def _deal(self, workers: list[_Worker]) -> None:
        """Give the newest tasks to the workers in turn."""
        share = len(workers[0].tasks.floor) // 2
        dealt = self.pending[-share * len(workers) :]
        del self.pending[-len(dealt) :]
        for turn, worker in enumerate(workers):
            hand = dealt[::-1][turn :: len(workers)][::-1]
            state, sizes, floor, length = worker.tasks
            length[0] = count = len(hand)
            state[:count], sizes[:count], floor[:count] = zip(*hand, strict=True)

    def _collect(self, workers: list[_Worker]) -> None:
        for worker in reversed(workers):
            state, sizes, floor = (a[: worker.tasks.length[0]].copy() for a in worker.tasks[:3])
            self.pending += zip(state, sizes, floor, strict=True)


def _contenders(records: Records) -> Bools:
    logged = slice(records.length[0])
    alive = records.rss[logged] <= records.limit[records.sizes[logged]] * (1 + 1e3 * TIE)
    return records.subsets[logged][alive]


def _ints(*shape: int) -> np.ndarray:
    return np.zeros(shape, np.int64)
