"""How a table is to be used: its response, predictors and rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from regsel_widgets.core import FrozenDict, Name
from regsel_widgets.errors import InputError

Names = Iterable[Name] | Name | None


@dataclass(frozen=True)
class TableSpec:
    """It takes what the analyses' arguments of the same names take, and keeps a frozen copy."""

    response: Name = None
    predictors: Any = None
    transforms: Any = field(default_factory=FrozenDict)
    factors: Any = ()
    drop_rows: Any = ()
    where: Any = field(default_factory=FrozenDict)
    weights: Name = None
    groups: Name = None

    def __post_init__(self) -> None:
        frozen = {role: _name(getattr(self, role)) for role in ("response", "weights", "groups")}
        frozen |= {
            "predictors": None if self.predictors is None else names(self.predictors),
            "transforms": _by_column(self.transforms),
            "factors": names(self.factors),
            "drop_rows": _positions(self.drop_rows),
            "where": row_rules(self.where),
        }
        vars(self).update(frozen)

    def keywords(self) -> dict[str, Any]:
        """Those of `TABLE_KEYWORDS` that are set, as an analysis takes them."""
        given = {name: getattr(self, name) or None for name in TABLE_KEYWORDS}
        return without_none(**given | {"weights": self.weights, "groups": self.groups})


TABLE_KEYWORDS = tuple(each.name for each in fields(TableSpec)[2:])


def without_none(**keywords: Any) -> dict[str, Any]:
    """The keywords that are set, with lists in place of tuples and dicts in place of mappings."""
    given = FrozenDict(keywords).items()
    return {k: list(v) if isinstance(v, tuple) else v for k, v in given if v is not None}


def names(given: Names) -> tuple[Name, ...]:
    """One name or several, as a tuple without repeats."""
    if given is None:
        return ()
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(dict.fromkeys(map(_name, several)))


def row_rules(given: Any) -> FrozenDict:
    """By column, a range as a tuple, or some levels as a list."""
    rules = _by_column(given).items()
    return FrozenDict({k: v if isinstance(v, tuple) else list(names(v)) for k, v in rules})


def _name(given: Any) -> Name:
    if not isinstance(given, Name):
        raise InputError(
            f"Expected the name of a column, but got a {type(given).__name__}. "
            "Put the values in a column of the table, and give that column's name."
        )
    return given.item() if isinstance(given, np.generic) else given


def _by_column(given: Any) -> FrozenDict:
    try:
        return FrozenDict(given if isinstance(given, Mapping) else dict(given or {}))
    except (TypeError, ValueError):
        raise InputError(f"Expected a dict by column name, but got {given!r}.") from None


def _positions(given: Any) -> tuple[int, ...]:
    positions = np.array(list(given) if isinstance(given, Iterable) else names(given))
    if positions.size and positions.dtype.kind not in "iu":
        raise InputError("drop_rows takes the positions of rows: whole numbers, counted from 0.")
    return tuple(np.unique(positions).tolist())
