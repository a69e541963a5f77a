"""Which rows an analysis uses, and notes on those that it does not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.core import Bools, Name
from regsel_widgets.core.resampling import FEWEST_ROWS
from regsel_widgets.design.columns import check_names, kind_of, levels_of, numbers
from regsel_widgets.design.spec import TableSpec
from regsel_widgets.design.terms import LARGEST, refuse_rows
from regsel_widgets.errors import InputError, Note, counted, listing

# The default predictors leave this share of the rows complete, or else plenty of rows.
COMPLETE_SHARE, PLENTY_OF_ROWS, ROWS_PER_PARAMETER = 0.8, 1000, 20


def wanted_rows(data: pd.DataFrame, spec: TableSpec) -> tuple[Bools, list[Note]]:
    """The rows that pass `where`, are not in `drop_rows`, and do not weigh nothing."""
    keep, notes = np.ones(len(data), bool), []

    def leave_out(rows: Bools, why: str, *columns: Name) -> None:
        if lost := int((keep & rows).sum()):
            notes.append(Note("rows_left_out", f"Left out {counted(lost, 'row')} {why}.", columns))
        keep[rows] = False

    for name, rule in spec.where.items():
        leave_out(~passes(data[name], rule), f"by the filter on {name}", name)
    if outside := [row for row in spec.drop_rows if not 0 <= row < len(data)]:
        raise InputError(
            f"drop_rows holds {listing(outside)}, but positions run from 0 to {len(data) - 1}."
        )
    if spec.drop_rows:
        labels = listing(data.index[list(spec.drop_rows)])
        leave_out(np.isin(np.arange(len(data)), spec.drop_rows), f"on request ({labels})")
    if spec.weights is not None:
        weights = numbers(data[spec.weights])
        bad = keep & ((weights < 0) | (weights > LARGEST))
        refuse_rows(bad, data[spec.weights], f"The weight {spec.weights!r} is negative or infinite")
        leave_out(weights == 0, "of weight 0", spec.weights)
    require_rows(int(keep.sum()), notes)
    return keep, notes


def passes(column: pd.Series, rule: Any) -> Bools:
    if isinstance(rule, list) or column.dtype.kind not in "iufM":
        check_names(rule, levels_of(column), f"{column.name} level")
        return column.isin(list(rule)).to_numpy(bool)
    try:
        low, high = rule
        low, high = column.min() if low is None else low, column.max() if high is None else high
        inside = column.between(low, high)
    except (TypeError, ValueError):
        raise InputError(
            f"The filter on {column.name!r} must be a range, (low, high), or a list of values."
        ) from None
    return inside.to_numpy(bool, na_value=False)


def complete_rows(table: dict[Name, pd.Series], keep: Bools) -> tuple[Bools, list[Note]]:
    """The rows of `keep` with no missing value, naming the columns that cost the most."""
    gaps = {name: np.asarray(pd.isna(column.array)) for name, column in table.items()}
    gaps = {name: gap & keep for name, gap in gaps.items() if gap.any()}
    lost = np.zeros(len(keep), np.int32)
    for gap in gaps.values():
        lost += gap
    if not lost.any():
        return keep, []
    worst = sorted((name for name in gaps if gaps[name].any()), key=lambda n: -gaps[n].sum())
    counts = listing((f"{gaps[name].sum():,} in {name}" for name in worst), most=4)
    text = f"Left out {counted(int((lost > 0).sum()), 'row')} with missing values ({counts})."
    notes = [Note("missing_values", text, worst)]
    for name in worst:
        alone = int((gaps[name] & (lost == 1)).sum())
        if alone >= max(2, 0.1 * keep.sum()):
            text = f"{name} alone costs {alone:,} of the {keep.sum():,} rows."
            notes.append(Note("costly_column", text, [name]))
    keep = keep & (lost == 0)
    require_rows(int(keep.sum()), notes)
    return keep, notes


def sparse_columns(table: dict[Name, pd.Series], keep: Bools) -> list[Name]:
    """The columns to leave out, the emptiest first, so that enough rows of `keep` are complete."""
    gaps = {name: np.asarray(pd.isna(column.array))[keep] for name, column in table.items()}
    order = sorted((name for name in gaps if gaps[name].any()), key=lambda n: -gaps[n].sum())
    if not order:
        return []
    lost = np.sum([gaps[name] for name in order], axis=0)
    widths = {n: c[keep].nunique() - 1 if kind_of(c) == "factor" else 1 for n, c in table.items()}
    for count, name in enumerate(order):
        complete = np.count_nonzero(lost == 0)
        plenty = max(PLENTY_OF_ROWS, ROWS_PER_PARAMETER * (1 + sum(widths.values())))
        if complete >= min(COMPLETE_SHARE * keep.sum(), plenty) or len(widths) == 1:
            return order[:count]
        lost -= gaps[name]
        del widths[name]
    return order


def lost_groups(
    table: dict[Name, pd.Series], name: Name, before: Bools, after: Bools
) -> list[Note]:
    """A note on each group that missing values have cost all of its rows."""
    groups, notes = table[name], []
    for group in groups[before & ~groups.isin(groups[after])].dropna().unique()[:20]:
        rows = before & (groups == group).to_numpy(bool, na_value=False)
        empty = listing(other for other, column in table.items() if column[rows].isna().all())
        why = f"it has no {empty}" if empty else "each lacks a value"
        notes.append(Note("group_left_out", f"Left out every row of {group}: {why}.", [name]))
    return notes


def require_rows(count: int, notes: Sequence[str]) -> None:
    if count < FEWEST_ROWS:
        remedy = "Bring back rows, or leave out the columns that cost them." if notes else ""
        lead = f"A regression needs at least {FEWEST_ROWS} rows, but this one has {count}."
        raise InputError(" ".join([lead, *notes, remedy]).strip())
