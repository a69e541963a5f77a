"""The kinds of value that the core passes around."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Name = Hashable


class FrozenDict(Mapping[Any, Any]):
    """A mapping that cannot be changed: lists and dicts are copied on the way in and out."""

    def __init__(self, items: Mapping[Any, Any] | None = None) -> None:
        self._items: dict[Any, Any] = _plain_copy(items or {})

    def __getitem__(self, key: Any) -> Any:
        return _plain_copy(self._items[key])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items))

    def __repr__(self) -> str:
        return repr(self._items)


def _plain_copy(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_plain_copy(key): _plain_copy(item) for key, item in value.items()}
    if isinstance(value, list | set | range):
        return [_plain_copy(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
