"""The subsets that a search may return, and their least squares fits."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.kernels.refit import Columns, refit
from regsel_widgets.core.linalg import DEPENDENT

_MANY_TERMS = 80
_CHUNK = 2**14  # subsets listed at a time


@dataclass(frozen=True, eq=False)
class SubsetFits:
    """Subsets, one in each row, with the independent columns of each and its deviance.

    `score` ranks them: it is the deviance again, or the loss by a criterion with its own scorer.
    """

    subsets: Bools
    columns: Bools
    p: Ints
    deviance: Floats
    score: Floats

    def __len__(self) -> int:
        return len(self.p)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))

    @classmethod
    def join(cls, parts: "list[SubsetFits]") -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def batches(self, most: Callable[[int], int]) -> Iterator[tuple[Ints, Ints]]:
        """Rows of equal p, at most `most(p)` at a time, with the columns of each."""
        for p in np.unique(self.p).tolist():
            rows, step = np.flatnonzero(self.p == p), max(most(p), 1)
            for start in range(0, len(rows), step):
                batch = rows[start : start + step]
                yield batch, np.nonzero(self.columns[batch])[1].reshape(len(batch), p - 1)

    def nth_best(self, n_best: int, largest_p: int) -> Floats:
        """For each p from 1, the `n_best`-th score of these ranked fits; infinite if none."""
        scores = np.full(largest_p, np.inf)
        rows = self.ranks() == n_best - 1
        scores[self.p[rows] - 1] = self.score[rows]
        return scores

    def leaders(self, n: int) -> Self:
        """The best of each p among these ranked fits of `n` rows, in BIC's order."""
        best = self[self.ranks() == 0]
        return best[np.argsort(best.deviance * n ** (best.p / n), kind="stable")]

    def ranks(self) -> Ints:
        """Each ranked fit's rank within its p, from 0."""
        return np.arange(len(self)) - np.searchsorted(self.p, self.p)

    def ranked(self, n_best: int | None = None) -> Self:
        """The best of each p in order, without repeats. Ties go to fewer, then earlier, terms."""
        order = np.lexsort((self.score, self.p))
        score, p = self.score[order], self.p[order]
        tied = (p[1:] == p[:-1]) & np.isclose(score[1:], score[:-1], rtol=1e-11, atol=0)
        if tied.any():
            subsets = self.subsets[order]
            absent = np.packbits(~subsets, axis=1).T[::-1]
            order = order[np.lexsort((*absent, subsets.sum(axis=1), np.cumsum([0, *~tied])))]
            subsets = self.subsets[order]
            order = order[np.append(True, (subsets[1:] != subsets[:-1]).any(axis=1))]
        ranked = self[order]
        return ranked if n_best is None else ranked[ranked.ranks() < n_best]


@dataclass(frozen=True, eq=False)
class Space:
    """The subsets that hold the `forced` terms, respect hierarchy, and have at most `most_terms`.

    A subset in which a term adds nothing to the others is not among them, unless an interaction
    needs that term.
    """

    design: Design
    forced: Bools
    most_terms: int

    @classmethod
    def of(cls, design: Design, forced: Bools | None = None, max_size: int | None = None) -> Self:
        forced, terms = design.subset(()) if forced is None else forced, len(design.names)
        if max_size is not None and max_size < forced.sum():
            raise Failure("too_many_forced", max_size=max_size, forced=int(forced.sum()))
        space = cls(design, forced, terms if max_size is None else min(max_size, terms))
        if forced.any():
            space.fit_one(forced)
        return space

    @cached_property
    def columns(self) -> Columns:
        width, relations = self.design.widths, self.design.reduction.dependencies
        dependent = self.design.term_of[[column for each in relations for column in each]]
        return Columns(
            vectors=np.ascontiguousarray(self.design.reduction.r.T),
            first=np.cumsum(width) - width,
            width=width,
            order=np.lexsort((-width, ~self.forced)),
            excused=self.forced,
            dependent=np.isin(np.arange(len(width)), dependent),
        )

    @property
    def largest_p(self) -> int:
        """No subset has more parameters: each must leave a degree of freedom."""
        widest = np.sort(self.columns.width[~self.forced])[::-1][: self.most_added].sum()
        by_terms = 1 + self.columns.width[self.forced].sum() + widest
        reduction = self.design.reduction
        return int(min(by_terms, reduction.rank, reduction.n_distinct - 1))

    @property
    def most_added(self) -> int:
        """How many terms may join the forced ones."""
        return self.most_terms - int(self.forced.sum())

    @cached_property
    def count(self) -> int:
        """The number of subsets, before hierarchy and dependencies rule some out."""
        free, most = int((~self.forced).sum()), min(self.most_added, self.design.n - 2)
        return sum(math.comb(free, size) for size in range(most + 1))

    def fit(self, subsets: Bools) -> SubsetFits:
        """Fit subsets by QR, leaving out those with a term that adds nothing or too few rows."""
        columns, none = self.columns, np.zeros_like(self.forced)
        parents = (self.design.needs & ~np.eye(len(none), dtype=bool)) & columns.dependent
        if not parents.any() or not len(subsets):
            return self._fit(*self._ordered_for_reuse(subsets), none)
        patterns, which = np.unique(subsets @ parents, axis=0, return_inverse=True)
        parts = []
        for at, needed in enumerate(patterns):
            excused = needed | self.forced if needed.any() else none
            order = columns.order[np.argsort(~excused[columns.order], kind="stable")]
            parts.append(self._fit(columns._replace(order=order), subsets[which == at], excused))
        return SubsetFits.join(parts)

    def _fit(self, columns: Columns, subsets: Bools, excused: Bools) -> SubsetFits:
        reduction, (count, height) = self.design.reduction, columns.vectors.shape
        share, used = np.empty(len(subsets)), np.zeros((len(subsets), count - 1), bool)
        q, rest = np.empty((2, count + 1, height))
        ranks = np.empty(len(self.forced) + 1, np.int64)
        columns = columns._replace(excused=excused)
        refit(columns, np.require(subsets, bool, ["C", "W"]), q, rest, ranks, share, used)
        p = used.sum(axis=1) + 1
        share[share < DEPENDENT**2] = 0
        share[~subsets.any(axis=1)] = 1
        rss = share * reduction.tss
        return SubsetFits(subsets, used, p, rss, rss)[~np.isnan(rss) & (p < reduction.n_distinct)]

    def _ordered_for_reuse(self, subsets: Bools) -> tuple[Columns, Bools]:
        """For many terms, an order of terms and subsets in which each fit reuses most of the last.

        The order of terms matters only for seeing that a factor makes another term needless.
        """
        columns, reduction = self.columns, self.design.reduction
        if len(self.forced) < _MANY_TERMS or (columns.width.max() > 1 and reduction.dependencies):
            return columns, subsets
        order = np.argsort(-subsets.sum(axis=0), kind="stable")
        rows = np.lexsort(np.packbits(subsets[:, order], axis=1).T[::-1])
        return columns._replace(order=order), subsets[rows]

    def fit_one(self, subset: Bools) -> SubsetFits:
        if not len(fits := self.fit(subset[None])):
            raise Failure("redundant_terms", terms=self.design.names_in(subset))
        return fits

    def allows(self, subsets: Bools) -> Bools:
        allowed = subsets[:, self.forced].all(axis=1) & (subsets.sum(axis=1) <= self.most_terms)
        for term in np.flatnonzero(self.design.needs.sum(axis=1) > 1):
            allowed &= ~subsets[:, term] | subsets[:, self.design.needs[term]].all(axis=1)
        return allowed

    def listed(self) -> Iterator[SubsetFits]:
        """Every subset, fitted, some thousands at a time."""
        order = self.columns.order
        for chosen in _choices(int((~self.forced).sum()), min(self.most_added, self.design.n - 2)):
            subsets = np.tile(self.forced, (len(chosen), 1))
            subsets[:, order[~self.forced[order]]] = chosen
            yield self.fit(subsets[self.allows(subsets)])


def _choices(items: int, most: int) -> Iterator[Bools]:
    """Masks of up to `most` of `items`, ordered so that neighbours begin alike."""
    if most >= items:
        bits = 1 << np.arange(items)[::-1]
        for start in range(0, 2**items, _CHUNK):
            yield (np.arange(start, min(start + _CHUNK, 2**items))[:, None] & bits) > 0
        return
    for size in range(most + 1):
        combinations = itertools.combinations(range(items), size)
        while chunk := list(itertools.islice(combinations, _CHUNK)):
            masks = np.zeros((len(chunk), items), bool)
            np.put_along_axis(masks, np.array(chunk, np.int64), True, axis=1)
            yield masks
