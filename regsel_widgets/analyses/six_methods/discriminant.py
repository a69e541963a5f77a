"""Wilks' λ as the loss of stepwise selection: the share of scatter that lies within classes."""

import numpy as np

from regsel_widgets.core import Bools, Design, Floats, Ints
from regsel_widgets.core.linalg import triangle
from regsel_widgets.core.search.greedy import GreedyModel, Moves

# The least spread within classes, as a share of a column's whole spread. Without it a column that
# separates the classes perfectly would leave no covariance to invert.
_LEAST_SPREAD = 1e-5


class WilksModel(GreedyModel):
    """A subset of the terms, judged by how well it separates the classes in `design.y`.

    Columns are centred and scaled as in the design's reduction. `means` are those of the classes,
    and `within` is a square root of the scatter about them.
    """

    def __init__(self, design: Design) -> None:
        super().__init__(design, design.subset(()))
        x = (design.x - design.reduction.means[:-1]) / design.reduction.scales[:-1]
        weights = design.row_weights
        codes = np.unique(design.y, return_inverse=True)[1]
        self.sizes = np.bincount(codes, weights)
        sums = [weights[codes == code] @ x[codes == code] for code in range(len(self.sizes))]
        self.means = np.array(sums) / self.sizes[:, None]
        deviations = np.sqrt(weights)[:, None] * (x - self.means[codes])
        self.within = triangle(np.vstack([deviations, _LEAST_SPREAD * np.eye(x.shape[1])]))
        self._total = np.vstack([self.within, np.sqrt(self.sizes)[:, None] * self.means])

    def entries(self) -> Moves:
        terms, width, _ = self.candidates()
        ratio, within_df = self._partial(self.subset, terms), self._within_df
        loss, df, left = self._as_f(ratio, width, within_df)
        return Moves(True, 1.0, terms, loss, self.p + width, df, left).where(width <= within_df)

    def removals(self) -> Moves:
        leaving, places = super().removals(), np.arange(len(self.subset))
        ratio = np.ravel([self._partial(self.subset & (places != t), [t]) for t in leaving.terms])
        loss, df, left = self._as_f(ratio, leaving.df, self._within_df + leaving.df)
        return Moves(False, 1.0, leaving.terms, 1 / loss, leaving.p, df, left)

    @property
    def _within_df(self) -> int:
        """The degrees of freedom left within the classes."""
        return self.design.n - len(self.sizes) - (self.p - 1)

    def _partial(self, given: Bools, terms: Ints | list[int]) -> Floats:
        """For each term, λ with it over λ without it."""
        columns, logs = self.design.columns_of(given), []
        for scatter in (self.within, self._total):
            axes = np.linalg.qr(scatter[:, columns])[0]
            rest = scatter - axes @ (axes.T @ scatter)
            blocks = (triangle(rest[:, self.design.term_of == term]) for term in terms)
            logs.append([np.log(np.abs(np.diag(block))).sum() for block in blocks])
        return np.asarray(np.exp(2 * np.minimum(np.subtract(logs[0], logs[1]), 0)))

    def _as_f(self, ratio: Floats, width: Ints, within_df: Ints | int) -> tuple[Floats, Ints, Ints]:
        """Rao's F for λ, which is exact for up to two columns or three classes."""
        between = len(self.sizes) - 1
        df, squares = width * between, width**2 + between**2
        power = np.sqrt(np.where(squares > 5, (df**2 - 4) / np.maximum(squares - 5, 1), 1).clip(1))
        left = power * (within_df + (between - width - 1) / 2) - (df - 2) / 2
        return ratio ** (1 / power), df, np.rint(left).astype(np.int64)
