"""Which rows are held out together, and how they are dealt into folds."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from regsel_widgets.core.arrays import Bools, Floats, Ints
from regsel_widgets.core.design import Design
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.least_squares import least_squares

FALSE_ALARMS = 0.01
USUAL_BLOCKS = 10

Blocks = Literal["auto"] | bool | int


class SerialDependence(NamedTuple):
    """`correlation` is that of the ranks of neighbouring residuals."""

    correlation: float
    p_value: float
    sorted_table: bool

    @property
    def found(self) -> bool:
        return self.p_value < FALSE_ALARMS and not self.sorted_table


def serial_dependence(design: Design, labels: Ints | None = None) -> SerialDependence:
    """Bartels' rank test, one-sided, on the full model's residuals within any groups.

    Rows that are sorted by the response, or by the class `labels`, do not count as dependent.
    """
    n, groups = design.n, np.zeros(design.n, int) if design.groups is None else design.groups
    if n < 5:
        return SerialDependence(0.0, 1.0, False)
    errors = least_squares(design, design.subset() & design.reduction.has_noise).pearson_residuals
    errors -= (np.bincount(groups, errors) / np.maximum(np.bincount(groups), 1))[groups]
    _, place, ties = np.unique(errors, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - ties / 2 - n / 2)[place]
    if not ranks.any():
        return SerialDependence(0.0, 1.0, False)
    correlation = float(1 - np.sum(np.diff(ranks) ** 2) / (2 * ranks @ ranks))
    variance = (n - 2) * (5 * n**2 - 2 * n - 9) / (5 * n * (n + 1) * (n - 1) ** 2)
    p_value = math.erfc(correlation / math.sqrt(2 * variance)) / 2
    is_sorted = _is_sorted(design, groups) or (labels is not None and _in_runs(labels))
    return SerialDependence(correlation, p_value, is_sorted)


def _in_runs(values: Floats | Ints) -> bool:
    """Whether the values are a few classes, each in one run of rows."""
    runs = np.count_nonzero(values[1:] != values[:-1]) + 1
    return bool(runs <= len(values) // 2 and runs == len(np.unique(values)))


def _is_sorted(design: Design, groups: Ints) -> bool:
    """Whether the response only rises or only falls: overall, or within each group or level."""
    levels = []
    for term in np.flatnonzero(design.is_factor):
        own = np.flatnonzero(design.term_of == term).tolist()
        levels.append(sum(at * design.columns[column] for at, column in enumerate(own, 1)))
    parts = [part for part in map(np.asarray, [groups, *levels]) if _in_runs(part)]
    steps = np.diff(design.y)
    within = [steps, *(steps[np.diff(part) == 0] for part in parts)]
    return _in_runs(design.y) or any(s.min() >= 0 or s.max() <= 0 for s in within)


@dataclass(frozen=True, eq=False)
class Units:
    """What is held out whole. `of_row` numbers each row's unit, from 0.

    Blocks have the units that they are `made_of`, and any `serial` dependence that led to them.
    """

    kind: Literal["row", "group", "block"]
    of_row: Ints
    made_of: "Units | None" = None
    serial: SerialDependence | None = None

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    def as_groups(self, design: Design) -> Design:
        """The design with these units as its groups, so that tuning on any part respects them."""
        return replace(design, groups=self.of_row)


def held_out_units(design: Design, blocks: Blocks = "auto", labels: Ints | None = None) -> Units:
    """Groups if the design has any; else runs of rows if asked for or needed; else single rows.

    Blocks that are asked for beside groups are runs of whole groups.
    """
    units, serial = Units("row", np.arange(design.n)), None
    if design.groups is not None and np.ptp(design.groups):
        units = Units("group", np.unique(design.groups, return_inverse=True)[1])
    if blocks == "auto":
        serial = serial_dependence(design, labels) if units.kind == "row" else None
        blocks = bool(serial and serial.found)
    if not blocks:
        return units
    if isinstance(blocks, bool | np.bool_):
        blocks = min(USUAL_BLOCKS, max(design.n // 2, 2), units.count)
    if blocks > units.count:
        raise Failure("too_many_blocks", blocks=blocks, most=units.count)
    return Units("block", units.of_row * blocks // units.count, units, serial)


@dataclass(frozen=True, eq=False)
class Folds:
    """`count` splits of repeated cross-validation. `rounds` has each row's fold in each round."""

    units: Units
    rounds: Ints
    n_folds: int
    count: int

    @classmethod
    def of(
        cls, units: Units, n_splits: int, n_folds: int, seed: int, labels: Ints | None = None
    ) -> Self:
        """Stratified by any class `labels`. With no more units than folds there is one round."""
        rng, count = np.random.default_rng(seed), units.count
        classes = np.zeros(count, int)
        if labels is not None:  # A unit counts for its commonest class.
            kinds, codes = np.unique(labels, return_inverse=True)
            tally = np.zeros((count, len(kinds)), int)
            np.add.at(tally, (units.of_row, codes), 1)
            classes = tally.argmax(axis=1)
        rounds = np.empty((1 if count <= n_folds else math.ceil(n_splits / n_folds), count), int)
        for folds in rounds:
            folds[np.lexsort((rng.random(count), classes))] = np.arange(count) % n_folds
        n_folds = min(n_folds, count)
        return cls(units, rounds[:, units.of_row], n_folds, min(n_splits, n_folds * len(rounds)))

    def held_out(self, start: int, stop: int) -> Bools:
        """The test rows of some splits."""
        rounds, folds = np.divmod(np.arange(start, stop), self.n_folds)
        return np.asarray(self.rounds[rounds] == folds[:, None])

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]:
        """The training rows and the test rows of each split."""
        for split in range(self.count):
            test = self.held_out(split, split + 1)[0]
            yield np.flatnonzero(~test), np.flatnonzero(test)

    def predict(self, design: Design, predict: Callable[[int, Design, Floats], Floats]) -> Floats:
        """For one round: each row's `predict(split, training design, test x)` when held out."""
        predicted = np.empty(design.n)
        for split, (train, test) in enumerate(self):
            predicted[test] = predict(split, design.take(train), design.x[test])
        return predicted


def tuning_folds(design: Design, n_folds: int, seed: int, labels: Ints | None = None) -> Folds:
    """One round of folds, which keeps groups, and the blocks of a log, whole."""
    return Folds.of(held_out_units(design, "auto", labels), n_folds, n_folds, seed, labels)
