"""Ridge, generalised ridge and principal component regression.

Each keeps a share of least squares' coefficient on every principal axis of the predictors.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.estimators.tuning import held_out_errors
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.least_squares import Fit
from regsel_widgets.core.linalg import DEPENDENT, Reduction, first_least

_TINY = 1e-200  # keeps 0 / 0 at 0


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """The SVD of centred, unit-length columns, for one subset or a stack of equally wide ones.

    `along` is the unit-length response's part along each axis, and `rest` the share of it that
    least squares leaves. An axis that an exact dependency empties has 0 in `lengths` and `along`.
    """

    directions: Floats
    lengths: Floats
    loadings: Floats
    along: Floats
    rest: Floats
    n: int

    @classmethod
    def of(cls, reduction: Reduction, columns: Ints) -> Self:
        # Orthogonal columns have no principal axes of their own; this nudge makes them the axes.
        nudge = 1 - 1e-11 * np.arange(columns.shape[-1])
        y, x = reduction.r[:, -1], reduction.r.T[columns].swapaxes(-1, -2) * nudge
        directions, lengths, loadings = np.linalg.svd(x, full_matrices=False)
        real = lengths > DEPENDENT / 100
        along = real * (y @ directions)
        rest = np.sum((y - (directions @ along[..., None])[..., 0]) ** 2, axis=-1)
        return cls(directions, real * lengths, loadings * nudge, along, rest, reduction.n_distinct)

    @property
    def rank(self) -> Ints:
        return np.count_nonzero(self.lengths, axis=-1)

    @property
    def saturated(self) -> bool:
        return bool(self.rank + 1 >= self.n)

    @property
    def noise(self) -> Floats:
        """Least squares' s² on these columns."""
        return self.rest / (self.n - 1 - self.rank)

    @property
    def alpha(self) -> Floats:
        """Least squares' coefficient on each axis."""
        return self.along / np.where(self.lengths, self.lengths, 1)

    def fitted(self, kept: Floats) -> Floats:
        """The fit in the reduced space, if each axis keeps this share of its coefficient."""
        return (self.directions @ (kept * self.along)[..., None])[..., 0]

    def coefficients(self, kept: Floats) -> Floats:
        """One subset's standardised coefficients, for each row of shares."""
        return (kept * self.alpha) @ self.loadings

    def unexplained(self, kept: Floats) -> Floats:
        """The RSS as a share of the TSS, for each row of shares."""
        return self.rest + np.sum(((1 - kept) * self.along) ** 2, axis=-1)

    def hkb(self) -> Floats:
        """Hoerl, Kennard and Baldwin's ridge constant."""
        return self.rank * self.noise / (np.sum(self.alpha**2, axis=-1) + _TINY)

    def ridge_shares(self, r: ArrayLike | None = None) -> Floats:
        constant = np.asarray(self.hkb() if r is None else r)[..., None]
        return self.lengths**2 / (self.lengths**2 + constant + _TINY)

    def generalized_shares(self) -> Floats:
        """Ridge with r = s² / α² on each axis."""
        return self.along**2 / (self.along**2 + self.noise[..., None] + _TINY)

    def gcv_scores(self, r: Floats) -> Floats:
        """n RSS / (n − df)², as a share of the TSS. The intercept counts in df."""
        kept = self.ridge_shares(r)
        return self.n * self.unexplained(kept) / (self.n - 1 - kept.sum(axis=-1)) ** 2

    def gcv(self) -> float:
        """The ridge constant with the least GCV score, from ever finer grids."""
        if not self.rank:
            return 0.0
        low, high = 1e-6 * self.lengths[self.rank - 1] ** 2, 1e4 * self.lengths[0] ** 2
        for _ in range(4):
            grid = np.geomspace(low, high, 200)
            best = int(self.gcv_scores(grid).argmin())
            low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
        return float(grid[best])


@dataclass(frozen=True, eq=False, repr=False)
class Shrunk(Fit):
    """`kept` is each axis's share. `constant` is the ridge constant or the number of components."""

    axes: PrincipalAxes
    kept: Floats
    constant: float | Floats


def _shrunk(
    design: Design, subset: Bools, axes: PrincipalAxes, kept: Floats, constant: float | Floats
) -> Shrunk:
    slopes, intercept = design.reduction.unscale(design.columns_of(subset), axes.coefficients(kept))
    return Shrunk(design, subset, slopes, intercept, axes, kept, constant)


def ridge(design: Design, subset: Bools, r: str | float = "hkb") -> Shrunk:
    """β = (Z′Z + rI)⁻¹Z′y. Where the HKB constant is undefined, GCV takes its place."""
    axes = PrincipalAxes.of(design.reduction, design.columns_of(subset))
    if isinstance(r, str):
        r = axes.gcv() if r == "gcv" or axes.saturated else float(axes.hkb())
    return _shrunk(design, subset, axes, axes.ridge_shares(r), float(r))


def generalized_ridge(design: Design, subset: Bools) -> Shrunk:
    axes = PrincipalAxes.of(design.reduction, columns := design.columns_of(subset))
    if axes.saturated:
        raise Failure("too_few_rows_for_generalized_ridge", parameters=len(columns) + 1)
    constants = axes.noise / (axes.alpha[: axes.rank] ** 2 + _TINY)
    return _shrunk(design, subset, axes, axes.generalized_shares(), constants)


def component_errors(design: Design, subset: Bools, most: int, seed: int) -> Floats:
    """The held-out RMSE with each number of components, from 0 to `most`."""

    def path(part: Reduction) -> Floats:
        axes = PrincipalAxes.of(part, np.arange(len(part.basis)))
        return axes.coefficients(np.tri(most + 1, len(axes.lengths), -1))

    return held_out_errors(design, subset, path, seed)


def principal_components(
    design: Design, subset: Bools, components: int | None = None, seed: int = 0
) -> Shrunk:
    axes = PrincipalAxes.of(design.reduction, columns := design.columns_of(subset))
    if components is None:
        most = min(int(axes.rank), axes.n - 2)
        components = first_least(component_errors(design, subset, most, seed), 1e-9)
    if components > len(columns):
        raise Failure("too_many_components", components=components, most=len(columns))
    components = min(int(components), int(axes.rank))  # Any others have no variance.
    kept = (np.arange(len(axes.lengths)) < components).astype(float)
    return _shrunk(design, subset, axes, kept, components)
