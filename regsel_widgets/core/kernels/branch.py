"""The branch and bound. It works on a stack of tasks for a while, and leaves the rest as tasks.

So the caller can stop it, report on it and share it among threads between any two calls.
"""

from typing import NamedTuple

from regsel_widgets.core.arrays import Floats, Ints
from regsel_widgets.core.kernels.bounds import Node, eliminate, narrow, swap
from regsel_widgets.core.kernels.jit import inner, kernel
from regsel_widgets.core.kernels.opening import (
    NO_TERM,
    Scratch,
    fit_kept,
    invert,
    mark_sizes,
    open_interaction,
    step_forward,
)
from regsel_widgets.core.kernels.records import (
    DROPPED,
    FREE,
    KEPT,
    Records,
    Rules,
    Tasks,
    push,
    record,
)
from regsel_widgets.core.kernels.refit import Columns


class Path(NamedTuple):
    """The walk down from a task's root.

    Each level has the RSS, size and number of terms with all its free columns in, the number of
    columns that it began with, and the term whose dropping made it. Each *fork* is a branch whose
    "drop" side is still to do: its level, m, term, range of sizes, and u by column.
    """

    rss: Floats
    size: Ints
    terms: Ints
    extent: Ints
    cause: Ints
    forks: Ints
    fork_u: Floats


@kernel
def search(
    columns: Columns,
    rules: Rules,
    tasks: Tasks,
    records: Records,
    scratch: Scratch,
    node: Node,
    path: Path,
    budget: int,
) -> int:
    """Work until the tasks, the `budget` (in multiplications) or the log run out. Count nodes."""
    state, nodes = scratch.state, 0
    while tasks.length[0] and budget > 0 and not _log_is_full(records, len(columns.vectors)):
        tasks.length[0] -= 1
        row = tasks.length[0]
        low, high, floor = tasks.sizes[row, 0], tasks.sizes[row, 1], tasks.floor[row]
        while low <= high and floor >= records.limit[low]:
            low += 1
        while low <= high and floor >= records.limit[high]:
            high -= 1
        if low > high:
            continue
        for term in range(len(state)):
            state[term] = tasks.state[row, term]
        size, terms, m = fit_kept(columns, rules, scratch, node)
        budget -= 2000 + 2 * (size + 2) * columns.vectors.size
        nodes += 1
        room = rules.most_terms - terms
        if size > high or room < 0 or (size >= 0 and size + m < low):
            continue
        # Where the kept terms are redundant, or one column is left to add, an interaction may still
        # bring in or excuse a term that adds nothing.
        split = open_interaction(columns, rules, scratch)
        if split != NO_TERM and (size < 0 or size + 1 == high):
            for keep in (True, False):
                push(tasks, rules, state, split, keep, low, high, floor)
            continue
        if size < 0:
            continue
        split, wide = step_forward(columns, rules, records, scratch, node, size, m, high)
        free = narrow_free = 0
        for term in range(len(state)):
            free += state[term] == FREE
            narrow_free += state[term] == FREE and columns.width[term] == 1
        if room <= 1 or size + 1 >= high:
            split = wide if room and size < high else NO_TERM
        elif wide != NO_TERM and room < free < 2 * narrow_free:
            # The bounds count columns, and a limit counts terms. Settle the few factors first.
            split = wide
        elif m and not rules.forward_only:
            position, rss, error = invert(scratch, node, m)
            budget -= 2 * m * columns.vectors.size
            split = rules.term_of[node.column[0, position]]
            if position < 0:
                mark_sizes(columns, scratch, node, size, m, room)
                path.rss[0], path.size[0], path.extent[0] = rss, size + m, m
                path.terms[0] = terms + free
                budget, walked = _walk(
                    columns, rules, tasks, records, scratch, node, path, low, high, error, budget
                )
                nodes += walked
                continue
        if split != NO_TERM:
            # Of two equal columns the later is split on, so "drop" first favours the earlier.
            for keep in (not rules.forward_only, rules.forward_only):
                push(tasks, rules, state, split, keep, low, high, floor)
    return nodes


@inner
def _walk(
    columns: Columns,
    rules: Rules,
    tasks: Tasks,
    records: Records,
    scratch: Scratch,
    node: Node,
    path: Path,
    low: int,
    high: int,
    error: float,
    budget: int,
) -> tuple[int, int]:
    """Search below the root, depth first: keep the most useful term, and later drop it."""
    term_of, limit, forks, t, u = rules.term_of, records.limit, path.forks, node.t, node.u
    grouped = len(term_of) > len(rules.plain)
    level = pending = nodes = 0
    m, fresh = path.extent[0], True
    while True:
        nodes += 1
        budget -= 400 + 6 * m * m
        rss, size, column = path.rss[level], path.size[level], node.column[level]
        for i in range(m):
            t[i] = node.beta[level, i] ** 2 / node.h[level, i, i]
        if fresh:
            # A new level settles its own size and the one below. The bounds deal with the rest.
            if low <= size <= high and rss < limit[size]:
                _report(rules, records, scratch, path, level, NO_TERM, rss, error)
            if low <= size - 1 <= high:
                for i in range(m):
                    if rss + t[i] < limit[size - 1] and columns.width[term_of[column[i]]] == 1:
                        term = term_of[column[i]]
                        _report(rules, records, scratch, path, level, term, rss + t[i], error)
            high = min(high, size - max(2, path.terms[level] - rules.most_terms))
        low = max(low, size - m)
        if low <= high:
            low, high = narrow(
                node, level, m, limit, rss, size, low, high, term_of, columns.width, grouped
            )
        fresh = low > high
        if not fresh:
            top = 0
            for i in range(m):
                path.fork_u[pending, column[i]] = u[i]
                top = i if node.q[i] > node.q[top] else top
            term = term_of[column[top]]
            forks[pending, 0], forks[pending, 1], forks[pending, 2] = level, m, term
            forks[pending, 3], forks[pending, 4] = low, high
            pending += 1
            for i in range(top, top - 1, -1) if rules.plain[term] else range(m - 1, -1, -1):
                if rules.needs[term, term_of[column[i]]]:
                    m -= 1
                    swap(node, level, path.extent[level], i, m)
            continue

        if not pending:
            return budget, nodes
        too_deep = forks[pending - 1, 0] + 1 == len(node.h)
        if budget <= 0 or too_deep or _log_is_full(records, len(columns.vectors)):
            _hand_back(rules, tasks, scratch, node, path, pending)
            return budget, nodes
        pending -= 1
        source, m, term = forks[pending, 0], forks[pending, 1], forks[pending, 2]
        low, high, level = forks[pending, 3], forks[pending, 4], source + 1
        path.rss[level], path.size[level] = path.rss[source], path.size[source]
        path.terms[level], path.cause[level] = path.terms[source], term
        for i in range(m - 1, -1, -1):
            leaving = node.column[source, i]
            if rules.needs[term_of[leaving], term]:
                path.terms[level] -= leaving == columns.first[term_of[leaving]]
                if i < m - 1:
                    swap(node, source, m if source == level else path.extent[source], i, m - 1)
                m -= 1
                path.rss[level] += eliminate(node, source, level, m)
                path.size[level] -= 1
                source = level
                if rules.plain[term]:
                    break
        path.extent[level] = m
        for i in range(m):
            u[i] = path.fork_u[pending, node.column[level, i]]


@inner
def _log_is_full(records: Records, columns: int) -> bool:
    return bool(records.length[0] + 2 * columns + 2 >= len(records.rss))


@inner
def _mark_inside(rules: Rules, scratch: Scratch, path: Path, level: int) -> None:
    for term in range(len(scratch.state)):
        inside = scratch.state[term] != DROPPED
        for above in range(1, level + 1):
            inside &= not rules.needs[term, path.cause[above]]
        scratch.inside[term] = inside


@inner
def _report(
    rules: Rules,
    records: Records,
    scratch: Scratch,
    path: Path,
    level: int,
    without: int,
    rss: float,
    error: float,
) -> None:
    """Record the level's subset, or that subset `without` one term."""
    _mark_inside(rules, scratch, path, level)
    size = path.size[level]
    if without != NO_TERM:
        scratch.inside[without] = False
        size -= 1
    record(records, rules, scratch.inside, size, rss, rss + error * (rss - path.rss[0]))


@inner
def _hand_back(
    rules: Rules, tasks: Tasks, scratch: Scratch, node: Node, path: Path, pending: int
) -> None:
    """Turn the waiting forks into tasks. They lie on one path, so each only narrows the last."""
    state = scratch.state
    for fork in path.forks[:pending]:
        level, m, term = fork[0], fork[1], fork[2]
        _mark_inside(rules, scratch, path, level)
        for other in range(len(state)):
            state[other] = KEPT if scratch.inside[other] else DROPPED
        floor = path.rss[level]
        for i in range(m):
            owner = rules.term_of[node.column[level, i]]
            state[owner] = FREE
            if owner == term:
                floor = path.rss[level] + node.beta[level, i] ** 2 / node.h[level, i, i]
        push(tasks, rules, state, term, False, fork[3], fork[4], floor)
