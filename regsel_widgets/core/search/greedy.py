"""What one term adds to a least squares subset, and a subset that changes one term at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.linalg import DEPENDENT, orthonormal_basis, triangle


@dataclass(frozen=True, eq=False)
class Contributions:
    """For each of `terms`: the parameters and the share of the TSS that would leave with it.

    `vif` is the generalised VIF, and infinite in an exact dependency. `rank` is each term's own
    number of parameters.
    """

    terms: Ints
    df: Ints
    share: Floats
    vif: Floats
    rank: Ints

    @property
    def vif_per_df(self) -> Floats:
        """GVIF^(1/df), which is on the scale of a VIF whatever the number of levels."""
        return np.asarray(self.vif ** (1 / np.maximum(self.rank, 1)))


def contributions(design: Design, subset: Bools) -> Contributions:
    terms, columns = np.flatnonzero(subset), design.columns_of(subset)
    fitted = design.reduction.independent(columns)
    columns = np.concatenate([columns[fitted], columns[~fitted]])
    size, owner = int(fitted.sum()), design.term_of[columns]
    r = triangle(design.reduction.r[:, [*columns, -1]])[:size]
    # Row j of the inverse is orthogonal to every fitted column but j.
    duals, x, y = np.linalg.inv(r[:, :size]), r[:, :-1], r[:, -1]
    squares = np.einsum("ij,ij->i", duals, duals)

    df, rank = np.ones((2, len(terms)), np.int64)
    share, vif = np.zeros((2, len(terms)))
    at = np.searchsorted(terms, owner[:size])
    share[at], vif[at] = (duals @ y) ** 2 / squares, squares
    plain = np.zeros(len(terms), bool)
    plain[at] = np.linalg.norm(duals @ x[:, size:], axis=1) <= DEPENDENT * np.sqrt(squares)
    for place in np.flatnonzero(~plain | (design.widths[terms] > 1)):
        own = owner == terms[place]
        alone = np.linalg.qr(duals[own[:size]].T)[0]
        kept_by_others = orthonormal_basis(alone.T @ x[:, size:][:, ~own[size:]])
        alone = orthonormal_basis(alone - alone @ kept_by_others @ kept_by_others.T)
        whole = orthonormal_basis(x[:, own])
        df[place], rank[place] = alone.shape[1], whole.shape[1]
        share[place] = np.sum((y @ alone) ** 2)
        with np.errstate(over="ignore", divide="ignore"):
            free = 0 < df[place] == rank[place]
            vif[place] = np.linalg.det(alone.T @ whole) ** -2 if free else np.inf
    return Contributions(terms, df, share, np.maximum(vif, 1), rank)


def removable(design: Design, subset: Bools, forced: Bools) -> Ints:
    """The positions, among the subset's terms, of those that are neither forced nor needed.

    Those least correlated with the response come first, then the later columns. A tie goes to the
    first, so that the order of the columns decides only between true copies.
    """
    r = design.reduction.r
    strength = np.bincount(design.term_of, (r[:, -1] @ r[:, :-1]) ** 2)[subset].round(10)
    order = np.lexsort((-np.arange(len(strength)), strength))
    return order[((design.needs[subset].sum(axis=0) == 1) & ~forced)[subset][order]]


@dataclass(frozen=True, eq=False)
class Moves:
    """The terms that could enter, or leave, a model whose loss is `before`. Ties go to the first.

    The loss is the deviance, or Wilks' λ. Each move has the `loss` and the parameters `p` after
    it, and the two degrees of freedom of its F test.
    """

    entering: bool
    before: float
    terms: Ints
    loss: Floats
    p: Ints
    df: Ints
    residual_df: Ints

    def where(self, kept: Bools) -> Self:
        arrays = list(vars(self).values())[2:]
        return type(self)(self.entering, self.before, *(array[kept] for array in arrays))

    @property
    def ratio(self) -> Floats:
        """The loss with each term over the loss without it; 1 for a term that adds nothing."""
        small, large = (self.loss, self.before) if self.entering else (self.before, self.loss)
        return np.divide(small, large, out=np.ones(len(self.df)), where=small < large)

    @property
    def f(self) -> Floats:
        with np.errstate(divide="ignore"):
            return (1 / self.ratio - 1) * self.residual_df / np.maximum(self.df, 1)

    @property
    def log_p(self) -> Floats:
        """The log of each F test's p-value, which keeps its order where the p-value underflows."""
        from scipy.special import betainc, betaln

        a, b, x = self.residual_df / 2, np.maximum(self.df, 1) / 2, self.ratio
        with np.errstate(divide="ignore"):
            log_p = np.log(betainc(a, b, x))
            if (tiny := log_p < -600).any():
                # This far out, the first term of the continued fraction is enough.
                a, b, x = a[tiny], b[tiny], x[tiny]
                lead = a * np.log(x) + b * np.log1p(-x) - np.log(a) - betaln(a, b)
                log_p[tiny] = lead - np.log1p(-(a + b) * x / (a + 1))
        return np.asarray(log_p)


class GreedyModel:
    """A subset, and what is left of every reduced column once the subset is projected out."""

    def __init__(self, design: Design, subset: Bools, forced: Bools | None = None) -> None:
        self.design, self.subset = design, subset.copy()
        self.forced = np.zeros_like(subset) if forced is None else forced
        self._first = np.cumsum(design.widths) - design.widths
        self._project()

    def add(self, term: int) -> None:
        axes = self._new_axes(term)
        self._rest -= axes @ (axes.T @ self._rest)
        self.subset[term] = True
        self.p += axes.shape[1]

    def remove(self, term: int) -> None:
        self.subset[term] = False
        self._project()

    def entries(self) -> Moves:
        """The terms that may enter and leave a degree of freedom; none once the fit is exact."""
        terms, df, rss = self.candidates()
        p, before = self.p + df, float(self._rounded(self.rss))
        moves = Moves(True, before, terms, self._rounded(rss), p, df, self.design.n - p)
        return moves.where((p < self.design.reduction.n_distinct) & (before > 0))

    def removals(self) -> Moves:
        design, found = self.design, contributions(self.design, self.subset)
        at = removable(design, self.subset, self.forced)
        rss, df = self._rounded(self.rss + found.share[at] * design.reduction.tss), found.df[at]
        before, residual_df = float(self._rounded(self.rss)), np.full(len(at), design.n - self.p)
        return Moves(False, before, found.terms[at], rss, self.p - df, df, residual_df)

    def candidates(self) -> tuple[Ints, Ints, Floats]:
        """The terms that may enter, the parameters that each adds, and the RSS with it."""
        design, rest, y = self.design, self._rest[:, :-1], self._rest[:, -1]
        terms = np.flatnonzero(~self.subset & ((design.needs & ~self.subset).sum(axis=1) == 1))
        first = self._first[terms]
        squares = np.einsum("ij,ij->j", rest, rest)[first]
        df = (squares > DEPENDENT**2).astype(np.int64)
        gain = df * (y @ rest)[first] ** 2 / np.maximum(squares, DEPENDENT**2)
        for at in np.flatnonzero(design.widths[terms] > 1):
            along = y @ self._new_axes(terms[at])
            df[at], gain[at] = len(along), along @ along
        rss = np.maximum(y @ y - gain, 0) * design.reduction.tss
        return terms[df > 0], df[df > 0], rss[df > 0]

    @property
    def rss(self) -> float:
        return float(self._rest[:, -1] @ self._rest[:, -1]) * self.design.reduction.tss

    def _new_axes(self, term: int) -> Floats:
        return orthonormal_basis(self._rest[:, :-1][:, self.design.term_of == term])

    def _project(self) -> None:
        reduction, columns = self.design.reduction, self.design.columns_of(self.subset)
        axes = np.linalg.qr(reduction.r[:, columns[reduction.independent(columns)]])[0]
        self._rest, self.p = reduction.r - axes @ (axes.T @ reduction.r), axes.shape[1] + 1

    def _rounded(self, rss: Floats | float) -> Floats:
        """An RSS that is only rounding is 0."""
        return np.asarray(rss * (rss >= DEPENDENT**2 * self.design.reduction.tss))


def forward_path(design: Design, start: Bools, most_terms: int) -> Bools:
    """The subsets met by always adding the term that explains the most for each parameter."""
    model, path = GreedyModel(design, start), [start]
    while model.subset.sum() < most_terms and model.p < design.reduction.n_distinct - 1:
        terms, df, rss = model.candidates()
        if not len(terms):
            break
        model.add(terms[np.argmax((model.rss - rss) / df)])
        path.append(model.subset.copy())
    return np.array(path)
