"""The data reduced once, by QR, to a small matrix from which any subset can be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints

# A unit column that lies this close to the span of others depends on them exactly.
DEPENDENT = 1e-10

_SINGLE = 2**28  # the most that single precision rounds by, in units of double's epsilon
# Single precision is allowed no more rounding than this, or a column far from 0, such as a
# northing, would seem to depend on whatever it resembles.
_COARSEST = 1e-5
_BLOCK = 2**17  # values in a block of rows, which should fit the cache


@dataclass(frozen=True, eq=False)
class Reduction:
    """`r` has the inner products of the weighted, centred, unit-length columns, with y last.

    So an RSS worked out from `r` is a share of `tss`. `basis` marks the columns that do not
    depend on earlier ones, and `dependencies` lists the columns of each exact dependency.
    `exact_fit` lists those of which y is an exact function, if it is one. `n_distinct` is `n`, less
    the repeated rows of a table so wide that it would fit any response.
    """

    r: Floats
    means: Floats
    scales: Floats
    n: int
    n_distinct: int
    basis: Bools
    dependencies: tuple[tuple[int, ...], ...]
    exact_fit: tuple[int, ...] | None
    rss: float
    log_weights: float

    @property
    def tss(self) -> float:
        return float(self.scales[-1] ** 2)

    @property
    def rank(self) -> int:
        """The number of parameters of the full model, counting the intercept."""
        return int(self.basis.sum()) + 1

    @property
    def saturated(self) -> bool:
        return self.rank >= self.n_distinct

    @property
    def sigma2(self) -> float:
        """The full model's estimate of the noise variance; NaN if that model is saturated."""
        return np.nan if self.saturated else self.rss / (self.n - self.rank)

    @property
    def has_noise(self) -> bool:
        """Whether the full model leaves residuals from which to estimate the noise."""
        return not self.saturated and self.exact_fit is None

    def independent(self, columns: Ints) -> Bools:
        """Which of the columns do not depend exactly on those before them."""
        if self.basis[columns].all():
            return np.ones(len(columns), bool)
        rest, independent = self.r[:, columns], np.zeros(len(columns), bool)
        for position, column in enumerate(rest.T):
            if (length := np.linalg.norm(column)) > DEPENDENT:
                independent[position], unit = True, column / length
                rest -= np.outer(unit, unit @ rest)
        return independent

    def unscale(self, columns: Ints, scaled: Floats) -> tuple[Floats, float]:
        """The slopes and the intercept in the data's units, from coefficients of `r`'s columns."""
        slopes = scaled * self.scales[-1] / self.scales[columns]
        return slopes, float(self.means[-1] - np.dot(self.means[columns], slopes))


def triangle(matrix: Floats) -> Floats:
    """The R of a QR decomposition."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def orthonormal_basis(columns: Floats) -> Floats:
    if columns.shape[1] == 1:  # The usual case, and far quicker than an SVD.
        length = np.linalg.norm(columns)
        return columns / length if length > DEPENDENT else columns[:, :0]
    axes, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return axes[:, lengths > DEPENDENT]


def first_least(values: Floats, rounding: float = 1e-11) -> int:
    """The position of the least value; among those equal but for rounding, the first."""
    least = values.min()
    return int(np.argmax(values <= least + (rounding * abs(least) if np.isfinite(least) else 0)))


def reduce(
    columns: Sequence[Floats] | Floats, y: Floats, weights: Floats | None, single: Bools
) -> Reduction:
    """`single` marks the columns, with y last, that were stored in single precision."""
    n, vectors = len(y), [*columns, y]
    # Any centre near the data will do: the column of ones takes out what remains of the mean.
    centres = np.array([vector[n // 2] for vector in vectors])
    width = len(vectors) + 1
    step = max(_BLOCK // width, 4 * width)
    r = np.empty((0, width))
    for start in range(0, n, step):
        rows = slice(start, start + step)
        stacked = np.empty((width, len(r) + len(y[rows])))
        stacked[:, : len(r)], block = r.T, stacked[:, len(r) :]
        block[0], block[1:] = 1, [vector[rows] for vector in vectors]
        block[1:] -= centres[:, None]
        if weights is not None:
            block *= np.sqrt(weights[rows])
        r = triangle(stacked.T)
    means, length, r = centres + r[0, 1:] / r[0, 0], abs(r[0, 0]), r[1:, 1:]
    scales = np.linalg.norm(r, axis=0)
    # How far rounding in the stored values can move each unit column.
    rounding = np.finfo(float).eps * np.hypot(means * length, scales)
    constant = scales <= 4 * rounding
    scales[constant], r[:, constant] = 1, 0
    r /= scales
    noise = np.where(constant, 0, rounding / scales)
    noise = np.maximum(noise, single * np.minimum(noise * _SINGLE, _COARSEST))
    relations, share = _find_dependencies(r, noise)
    exact_fit = relations.pop(width - 2, None)
    rank = width - 1 - len(relations)
    wide = exact_fit is not None and n / 2 < rank < n
    return Reduction(
        r=r,
        means=means,
        scales=scales,
        n=n,
        n_distinct=rank if wide and rank == np.unique(vectors, axis=1).shape[1] else n,
        basis=~np.isin(np.arange(width - 2), list(relations)),
        dependencies=tuple((*others, column) for column, others in relations.items()),
        exact_fit=exact_fit,
        rss=share * scales[-1] ** 2,
        log_weights=0.0 if weights is None else float(np.log(weights).sum()),
    )


def _find_dependencies(r: Floats, noise: Floats) -> tuple[dict[int, tuple[int, ...]], float]:
    """Find the columns that are combinations of earlier ones, and make them exactly so, in place.

    Returns the earlier columns for each, and the share of the last column left unexplained.
    """
    height, width = r.shape
    if height == width and np.abs(np.diag(r)).min() > max(1e-6, 1e3 * noise.max()):
        return {}, float(r[-1, -1] ** 2)
    q, inverse = np.zeros((width, height)), np.zeros((width, width))
    basis: list[int] = []
    relations = {}
    for column in range(width):
        rank = len(basis)
        along = q[:rank] @ r[:, column]
        rest = r[:, column] - along @ q[:rank]
        rest -= (q[:rank] @ rest) @ q[:rank]
        weights, distance = inverse[:rank, :rank] @ along, float(np.linalg.norm(rest))
        tolerance = max(DEPENDENT, 4 * (noise[column] + np.abs(weights) @ noise[basis]))
        if distance > tolerance:
            q[rank] = rest / distance
            inverse[: rank + 1, rank] = np.append(-weights, 1) / distance
            basis.append(column)
            continue
        # A member matters if the relation would fail without it.
        alone = np.abs(weights) / np.linalg.norm(inverse[:rank, :rank], axis=1)
        members = alone > tolerance
        relations[column] = tuple(np.array(basis, int)[members].tolist())
        others = r[:, relations[column]]
        if rank < height:
            r[:, column] = others @ np.linalg.lstsq(others, r[:, column], rcond=0)[0]
        distance = 0.0
    return relations, distance**2
