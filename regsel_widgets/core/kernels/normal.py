"""The weighted p × p system that each step of a robust fit solves. Columns are stored as rows."""

import math
from typing import NamedTuple

from regsel_widgets.core.arrays import Bools, Floats
from regsel_widgets.core.kernels.jit import inner


class Work(NamedTuple):
    """Workspace: `x` is p × n, `lower` p × p, `bounds` 7 × 3n, `rows` 5 × n and `small` 2 × p.

    After a fit, `rows[0]` holds the fitted values and `small[0]` the coefficients.
    """

    x: Floats
    lower: Floats
    bounds: Floats
    rows: Floats
    small: Floats


@inner
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for at in range(len(a)):
        total += a[at] * b[at]
    return total


@inner
def add(target: Floats, factor: float, source: Floats) -> None:
    for at in range(len(target)):
        target[at] += factor * source[at]


@inner
def assign(target: Floats, factor: float, source: Floats) -> None:
    for at in range(len(target)):
        target[at] = factor * source[at]


@inner
def combine(target: Floats, x: Floats, p: int, factors: Floats) -> None:
    assign(target, factors[0], x[0])
    for j in range(1, p):
        add(target, factors[j], x[j])


@inner
def distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for at in range(len(a)):
        total += (a[at] - b[at]) ** 2
    return total


@inner
def gather(x: Floats, columns: Floats, mask: Bools) -> int:
    """Copy the intercept's column, which is the first, and the masked others. Returns how many."""
    p = 0
    for column in range(len(columns)):
        if column == 0 or mask[column - 1]:
            assign(x[p], 1.0, columns[column])
            p += 1
    return p


@inner
def factor(x: Floats, p: int, weights: Floats, penalty: float, lower: Floats) -> None:
    """Cholesky's factor of X'WX, plus `penalty` on every slope. Its diagonal is inverted.

    A direction that rounding has lost gets 0 there, and so is left out of this step.
    """
    for j in range(p):
        for k in range(j + 1):
            total = penalty if k == j > 0 else 0.0
            for i in range(len(weights)):
                total += weights[i] * x[j, i] * x[k, i]
            whole = total
            for m in range(k):
                total -= lower[j, m] * lower[k, m]
            if k < j:
                lower[j, k] = total * lower[k, k]
            else:
                lower[j, j] = 1 / math.sqrt(total) if total > 1e-15 * whole else 0.0


@inner
def solve(lower: Floats, p: int, values: Floats) -> None:
    """Turn the right-hand side into the solution."""
    for j in range(p):
        for k in range(j):
            values[j] -= lower[j, k] * values[k]
        values[j] *= lower[j, j]
    for j in range(p - 1, -1, -1):
        values[j] *= lower[j, j]
        for k in range(j):
            values[k] -= lower[j, k] * values[j]
