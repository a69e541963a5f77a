"""How a response becomes classes, numbered from 1."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.core import Floats, FrozenDict
from regsel_widgets.errors import InputError

MOST_CLASSES = 50


@dataclass(frozen=True)
class Classes:
    """`labels` gives each class number's label. `bounds`, if they made the classes, rise."""

    labels: Mapping[int, Any]
    bounds: tuple[float, ...] = ()

    @classmethod
    def of(cls, learnt: Sequence[Any], others: Iterable[Any] = ()) -> "Classes":
        """Positive whole numbers stay as they are. Other labels are numbered in order.

        Labels that only `others` has never change the numbers of those `learnt`.
        """
        own = all(map(_own_number, learnt)) and len(set(map(_own_number, learnt))) == len(learnt)
        labels: dict[int, Any] = {}
        for label in dict.fromkeys([*learnt, *others]):
            number = _own_number(label) if own else 0
            number = number if number and number not in labels else max(labels, default=0) + 1
            labels[number] = int(label) if isinstance(label, float) and label % 1 == 0 else label
        return cls(FrozenDict(labels))

    @classmethod
    def between(cls, bounds: Any) -> "Classes":
        """Class 1 is the highest."""
        try:
            rising = np.unique(np.asarray(bounds, float)).tolist()
        except (TypeError, ValueError):
            rising = []
        if not 0 < len(rising) < MOST_CLASSES or not np.isfinite(rising).all():
            raise InputError(
                f'bounds must be "auto", or 1 to {MOST_CLASSES - 1} numbers such as [50, 200], '
                f"not {bounds!r}."
            )
        texts = [f"{bound:,.10g}" for bound in rising]
        names = [
            f"{'below' if len(texts) > 1 else 'up to'} {texts[0]}",
            *(f"{low} to {high}" for low, high in pairwise(texts)),
            f"above {texts[-1]}",
        ]
        return cls(FrozenDict(dict(enumerate(reversed(names), 1))), tuple(rising))

    def numbers(self, values: Any) -> Floats:
        """The class of each label, or of each value to be cut; NaN where it is missing.

        A value on a bound joins the higher class, unless that is class 1.
        """
        if self.bounds:
            values = np.asarray(values, float)
            passed = np.searchsorted(self.bounds[:-1], values, "right") + (values > self.bounds[-1])
            return np.where(np.isnan(values), np.nan, len(self.labels) - passed)
        at = pd.Index(list(self.labels.values()), object).get_indexer(pd.Index(values, object))
        return np.append(list(self.labels), np.nan)[at]

    def named(self, numbers: Floats) -> pd.Categorical:
        """The label of each class number."""
        codes = pd.Index(list(self.labels), float).get_indexer(numbers)
        return pd.Categorical.from_codes(codes, list(self.labels.values()))


def _own_number(label: Any) -> int:
    """The positive whole number that a label is; 0 if it is none."""
    text = str(label).strip().removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def even_bounds(values: Floats) -> tuple[float, ...]:
    """Round bounds that cut the values into three classes of about equal size, or else two."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)[:-1] / len(values)
    bounds = set()
    for share in (1 / 3, 2 / 3):
        first, last = (np.abs(below - share - slack).argmin() for slack in (-0.02, 0.02))
        bounds.add(round_between(distinct[first], distinct[last + 1]))
    return tuple(sorted(bounds))


def round_between(low: float, high: float) -> float:
    """The number with the fewest digits that lies between two others."""
    middle = (low + high) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((value for value in rounded if low < value < high), float(middle))
