"""Fits many subsets by Gram-Schmidt QR, reusing what each shares with the one before."""

import math
from typing import NamedTuple

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.kernels.jit import Kernel, inner
from regsel_widgets.core.linalg import DEPENDENT


class Columns(NamedTuple):
    """The reduced columns, one in each row of `vectors` with y last, and their terms.

    Terms enter in `order`, widest first, so that one which another contains is seen to add nothing.
    Only an `excused` term may add nothing. A `dependent` one is in some exact dependency.
    """

    vectors: Floats
    first: Ints
    width: Ints
    order: Ints
    excused: Bools
    dependent: Bools


@inner
def dot(a: Floats, i: int, b: Floats, j: int) -> float:
    total = 0.0
    for at in range(a.shape[1]):
        total += a[i, at] * b[j, at]
    return total


@inner
def project_out(a: Floats, i: int, units: Floats, j: int) -> float:
    """Remove from row `i` of `a` its part along a unit row, and return that part's length."""
    along = dot(a, i, units, j)
    for at in range(a.shape[1]):
        a[i, at] -= along * units[j, at]
    return along


@inner
def scale_into(a: Floats, i: int, b: Floats, j: int, factor: float) -> None:
    for at in range(a.shape[1]):
        a[i, at] = factor * b[j, at]


def _refit(
    columns: Columns, subsets: Bools, q: Floats, rest: Floats, ranks: Ints, rss: Floats, used: Bools
) -> None:
    """Fill in each subset's `rss` and the columns that it `used`; NaN if a term adds nothing.

    `q`, `rest` (y's residual after each column) and `ranks` (after each term) are workspace.
    """
    vectors, first, width, order, excused, _ = columns
    terms = len(order)
    scale_into(rest, 0, vectors, len(vectors) - 1, 1.0)
    ranks[0] = done = 0
    for row in range(len(subsets)):
        step = 0
        while step < done and subsets[row, order[step]] == subsets[row - 1, order[step]]:
            for column in range(first[order[step]], first[order[step]] + width[order[step]]):
                used[row, column] = used[row - 1, column]
            step += 1
        rank = ranks[step]
        while step < terms:
            term = order[step]
            if subsets[row, term]:
                for column in range(first[term], first[term] + width[term]):
                    scale_into(q, rank, vectors, column, 1.0)
                    for earlier in range(rank):
                        project_out(q, rank, q, earlier)
                    length = math.sqrt(dot(q, rank, q, rank))
                    if length > DEPENDENT and rank < vectors.shape[1]:
                        scale_into(q, rank, q, rank, 1 / length)
                        scale_into(rest, rank + 1, rest, rank, 1.0)
                        project_out(rest, rank + 1, q, rank)
                        used[row, column] = True
                        rank += 1
                if rank == ranks[step] and not excused[term]:
                    break
            step += 1
            ranks[step] = rank
        done = step
        rss[row] = dot(rest, rank, rest, rank) if step == terms else math.nan


refit = Kernel(_refit, work=lambda columns, subsets, *_: len(subsets) * columns.vectors.size)
