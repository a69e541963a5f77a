"""How the predictors depend on each other: correlations, VIFs and Belsley's diagnostics."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.failures import within_memory
from regsel_widgets.analyses.model import distinct_labels
from regsel_widgets.analyses.notes import dependent_terms
from regsel_widgets.analyses.result import Call, TableResult, by_name
from regsel_widgets.checks import check_keywords
from regsel_widgets.core import Design, Floats, FrozenDict, Name
from regsel_widgets.core.search.greedy import Contributions, contributions
from regsel_widgets.core.search.pruning import THRESHOLD
from regsel_widgets.design.build import build_frame, is_formula
from regsel_widgets.design.columns import check_names
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import TABLE_KEYWORDS, Names, TableSpec, names, without_none
from regsel_widgets.design.table import plain_table
from regsel_widgets.errors import InputError, Note

HIGH_INDEX, HIGH_PROPORTION = 30.0, 0.5


class Collinearity(TableResult):
    """`table` has each term's VIF. `dependencies` names the terms of each, the exact ones first."""

    page_class = "regsel_widgets.pages.collinearity:CollinearityPage"

    @classmethod
    def of(cls, frame: ModelFrame) -> "Collinearity":
        spec = frame.spec
        options = FrozenDict(without_none(predictors=spec.predictors, response=spec.response))
        return cls(Call("collinearity", spec, options, arguments=()), frame)

    @cached_property
    def _contributions(self) -> Contributions:
        return contributions(self.frame.design, self.frame.design.subset())

    @property
    def own_notes(self) -> Iterator[Note]:
        if factors := self.frame.design.names_in(self._contributions.rank > 1):
            text = "A factor's VIF is the generalised one, and it is judged by GVIF^(1/df)."
            yield Note("generalised_vif", text, factors)

    @cached_property
    def table(self) -> pd.DataFrame:
        found = self._contributions
        columns = {"vif": found.vif, "df": found.rank, "vif_per_df": found.vif_per_df}
        return pd.DataFrame(columns, by_name(self.frame.design.names))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"VIF": self.table, "correlation": self.correlation, "proportions": self.proportions}

    @property
    def vif(self) -> pd.Series:
        """The VIF of each term, or Fox and Monette's generalised VIF of a factor."""
        return self.table["vif"]

    @cached_property
    def correlation(self) -> pd.DataFrame:
        """By column, so by level for a factor. A constant column has NaN."""
        r = self.frame.design.reduction.r[:, :-1]
        values, varies = np.clip(r.T @ r, -1, 1), r.any(axis=0)
        np.fill_diagonal(values, 1)
        labels = by_name(distinct_labels(self.frame.labels))
        return pd.DataFrame(np.where(np.outer(varies, varies), values, np.nan), labels, labels)

    @cached_property
    def proportions(self) -> pd.DataFrame:
        """The share of each coefficient's variance that goes with each condition index."""
        indices, shares = _belsley(self.frame.design)
        labels = by_name(distinct_labels(["Intercept", *self.frame.labels]))
        return pd.DataFrame(shares, pd.Index(indices, name="condition index"), labels)

    @property
    def condition_indices(self) -> Floats:
        return np.array(self.proportions.index)

    @property
    def exact(self) -> tuple[tuple[Name, ...], ...]:
        return dependent_terms(self.frame.design)

    @cached_property
    def near(self) -> dict[tuple[Name, ...], float]:
        """The terms of each near-dependency between two or more, and its index, worst first."""
        indices, names_at = self.condition_indices, self.frame.design.names_at
        shares = self.proportions.to_numpy()[:, 1:]
        high = np.isfinite(indices) & (indices > HIGH_INDEX)
        found: dict[tuple[Name, ...], float] = {}
        for index, own in zip(indices[high][::-1], shares[high][::-1], strict=True):
            if len(members := names_at(np.flatnonzero(own > HIGH_PROPORTION))) > 1:
                found.setdefault(members, float(index))
        # Dependencies of like strength share the variance, so Belsley then sums over the indices.
        members = names_at(np.flatnonzero(shares[high].sum(axis=0) > HIGH_PROPORTION))
        return found or ({members: float(indices[high].max())} if len(members) > 1 else {})

    @property
    def dependencies(self) -> tuple[tuple[Name, ...], ...]:
        return (*self.exact, *self.near)

    @property
    def inflated(self) -> tuple[Name, ...]:
        """The terms whose VIF is above 10."""
        return self.frame.design.names_in(self._contributions.vif_per_df > THRESHOLD)


@within_memory()
def collinearity(
    data: pd.DataFrame, predictors: Names = None, *, response: Name = None, **table: Any
) -> Collinearity:
    """Measure how the predictors depend on each other.

    Args:
        data: The table.
        predictors: Columns, or a formula such as "perm ~ por * facies". By default, every usable
            column but the response.
        response: A column to leave out, with the rows that lack it, as a regression would. By
            default a sample's own, if no predictors are named.
        **table: `transforms`, `factors`, `drop_rows`, `where`, `weights` and `groups`.

    >>> import regsel_widgets as rw
    >>> rw.collinearity(rw.load_sample("cement")).dependencies
    (('x1', 'x2', 'x3', 'x4'),)
    """
    check_keywords("collinearity", table, ["response", *TABLE_KEYWORDS])
    data = plain_table(data)
    if isinstance(predictors, str) and is_formula(data, predictors):
        if response is not None:
            raise InputError("A formula names its own response. Give a formula or a response.")
        response, predictors = predictors, None
    if response is not None:
        return Collinearity.of(build_frame(data, TableSpec(response, predictors, **table)))
    if predictors is None and (usual := data.attrs.get("response")) in data.columns:
        frame = build_frame(data, TableSpec(usual, **table))
        note = Note("columns_left_out", f"Left out {usual}: the response.", [usual])
        return Collinearity.of(replace(frame, notes=(note, *frame.notes)))
    check_names(names(predictors), data.columns)
    # A Design needs a response, and nothing here depends on its values.
    *_, unused = distinct_labels([*data.columns, "row"])
    padded = data.copy(deep=False)
    padded[unused] = np.arange(len(data))
    frame = build_frame(padded, TableSpec(unused, predictors, **table))
    spec = replace(frame.spec, response=None)
    return Collinearity.of(replace(frame, spec=spec, data=frame.data.iloc[:, :-1]))


def _belsley(design: Design) -> tuple[Floats, Floats]:
    """Condition indices and variance proportions: unit columns, not centred, with the intercept."""
    reduction = design.reduction
    root = np.sqrt(design.total_weight)
    centred = np.pad((reduction.r * reduction.scales)[:, :-1], ((0, 0), (1, 0)))
    x = np.vstack([root * np.append(1, reduction.means[:-1]), centred])
    lengths = np.linalg.norm(x, axis=0)
    _, values, axes = np.linalg.svd(x / np.where(lengths, lengths, 1))
    rank, squares = reduction.rank, axes**2
    indices = np.full(len(axes), np.inf)
    indices[:rank] = values[0] / values[:rank]
    # A coefficient in an exact dependency has infinite variance, and all of it from there.
    undetermined = squares[rank:].sum(axis=0) > 1e-16
    variances = np.vstack(
        [squares[:rank] * indices[:rank, None] ** 2 * ~undetermined, squares[rank:] * undetermined]
    )
    return indices, variances / variances.sum(axis=0)
