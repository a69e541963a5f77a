"""Opens a task: fits its kept terms afresh by QR, and sets up the root node of its free ones.

A task whose free columns are dependent, or nearly so, gets no node. It is split in two on one of
those columns, so that the bounds only ever see a well-conditioned H.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.kernels.bounds import Node
from regsel_widgets.core.kernels.jit import inner
from regsel_widgets.core.kernels.records import FREE, KEPT, Records, Rules, record
from regsel_widgets.core.kernels.refit import Columns, dot, project_out, scale_into
from regsel_widgets.core.linalg import DEPENDENT

EPSILON = 2.0**-52
LARGEST_VIF = 1e7
NO_TERM = -1


class Scratch(NamedTuple):
    """`rest` holds the free columns and then y, each less its fit on the kept terms."""

    state: NDArray[np.int8]
    inside: Bools
    q: Floats
    rest: Floats
    r: Floats
    fewest: Ints


@inner
def needed_by(columns: Columns, rules: Rules, scratch: Scratch, term: int, state: int) -> int:
    """An interaction in this state that needs a dependent term, if there is one."""
    if columns.dependent[term] and not rules.plain[term]:
        for other in range(len(scratch.state)):
            if other != term and rules.needs[other, term] and scratch.state[other] == state:
                return other
    return NO_TERM


@inner
def open_interaction(columns: Columns, rules: Rules, scratch: Scratch) -> int:
    """A free interaction that needs a dependent term, and would excuse it for adding nothing."""
    for term in range(len(scratch.state)):
        other = needed_by(columns, rules, scratch, term, FREE)
        if other != NO_TERM:
            return other
    return NO_TERM


@inner
def fit_kept(columns: Columns, rules: Rules, scratch: Scratch, node: Node) -> tuple[int, int, int]:
    """The kept terms' size and number, and the number of free columns; size -1 if redundant.

    The terms that may add nothing, since they are forced or needed, go in first.
    """
    vectors, first, width, order, forced, _ = columns
    q, rest, size, terms, m = scratch.q, scratch.rest, 0, 0, 0
    for step in range(2 * len(order)):
        term = order[step % len(order)]
        excused = forced[term] or needed_by(columns, rules, scratch, term, KEPT) != NO_TERM
        if excused != (step < len(order)):
            continue
        scratch.inside[term] = scratch.state[term] == KEPT
        before = size
        for column in range(first[term], first[term] + width[term]):
            if scratch.state[term] == FREE:
                scale_into(rest, m, vectors, column, 1.0)
                node.column[0, m] = column
                m += 1
            elif scratch.state[term] == KEPT:
                scale_into(q, size, vectors, column, 1.0)
                for earlier in range(size):
                    project_out(q, size, q, earlier)
                length = math.sqrt(dot(q, size, q, size))
                if length > DEPENDENT and size < vectors.shape[1]:
                    scale_into(q, size, q, size, 1 / length)
                    size += 1
        if scratch.inside[term]:
            terms += 1
            if size == before and not excused:
                return -1, 0, 0
    scale_into(rest, m, vectors, len(vectors) - 1, 1.0)
    for i in range(m + 1):
        for kept in range(size):
            project_out(rest, i, q, kept)
    return size, terms, m


@inner
def step_forward(
    columns: Columns,
    rules: Rules,
    records: Records,
    scratch: Scratch,
    node: Node,
    size: int,
    m: int,
    high: int,
) -> tuple[int, int]:
    """Settle the kept terms alone and with any one column. Give the best such term, and a wider."""
    rest, inside, limit = scratch.rest, scratch.inside, records.limit
    rss = dot(rest, m, rest, m)
    error = 8 * EPSILON * rss
    if size <= high and rss - error < limit[size]:
        record(records, rules, inside, size, rss - error, rss + error)
    best, wide, most = NO_TERM, NO_TERM, -1.0
    for i in range(m):
        term, square = rules.term_of[node.column[0, i]], dot(rest, i, rest, i)
        node.e[i] = square
        gain = dot(rest, i, rest, m) ** 2 / square if square > DEPENDENT**2 else -0.5
        if gain > most:
            best, most = term, gain
        if columns.width[term] > 1:
            wide = term
        elif gain >= 0 and size < high and rss - gain - error < limit[size + 1]:
            inside[term] = True
            record(records, rules, inside, size + 1, rss - gain - error, rss - gain + error)
            inside[term] = False
    return best, wide


@inner
def invert(scratch: Scratch, node: Node, m: int) -> tuple[int, float, float]:
    """Fill in the root's H and β. Give its RSS and the relative error of what drops add to it.

    The first value is the position of a column to split on instead, or -1.
    """
    rest, r, h = scratch.rest, scratch.r, node.h[0]
    for i in range(m):
        length = math.sqrt(dot(rest, i, rest, i))
        if length <= DEPENDENT or length**2 * LARGEST_VIF < node.e[i]:
            return i, 0.0, 0.0
        scale_into(rest, i, rest, i, 1 / length)
        r[i, i] = length
        for j in range(i + 1, m + 1):
            r[j, i] = project_out(rest, j, rest, i)
    # Row i of R's inverse goes in the upper triangle; R lies transposed in the lower.
    for i in range(m):
        node.v[i] = 1 / r[i, i]
    for i in range(m):
        r[i, i] = node.v[i]
        for j in range(i + 1, m):
            total = 0.0
            for at in range(i, j):
                total += r[i, at] * r[j, at]
            r[i, j] = -total * node.v[j]
    worst, vif = 0, 0.0
    for i in range(m):
        for j in range(i, m + 1):
            total = 0.0
            for at in range(i if j == m else j, m):
                total += r[i, at] * r[j, at]
            if j == m:
                node.beta[0, i] = total
            else:
                h[i, j] = h[j, i] = total
        if h[i, i] * node.e[i] > vif:
            worst, vif = i, h[i, i] * node.e[i]
    # Shrinking β makes every RSS below the root, and every bound, err on the low side.
    error = 4 * EPSILON * m * vif
    for i in range(m):
        node.beta[0, i] *= 1 - error / 2
        node.u[i] = 0.0
    return (worst if vif > LARGEST_VIF else -1), dot(rest, m, rest, m), 2 * error


@inner
def mark_sizes(
    columns: Columns, scratch: Scratch, node: Node, size: int, m: int, room: int
) -> None:
    """Close the sizes that cannot be made up from at most `room` of the free terms."""
    fewest = scratch.fewest
    for added in range(m + 1):
        fewest[added] = room + 1 if added else 0
    for term in range(len(columns.width)):
        if scratch.state[term] == FREE:
            for added in range(m, columns.width[term] - 1, -1):
                fewest[added] = min(fewest[added], fewest[added - columns.width[term]] + 1)
    for added in range(m + 1):
        node.closed[size + added] = 0.0 if fewest[added] <= room else np.inf
