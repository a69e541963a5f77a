"""The caller's DataFrame, made into one that the rest of the package can rely on."""

import hashlib
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.errors import InputError, listing

# What `read_table` and `load_sample` put in `attrs`. Other libraries use some of the same keys.
_ATTRS: dict[str, Any] = {
    **dict.fromkeys(["name", "description", "citation"], str),
    **dict.fromkeys(["units", "options", "detected"], Mapping),
    **dict.fromkeys(["response", "groups"], Hashable),
    "source": str | list,
    "notes": list | tuple,
}


def check_table(data: object) -> None:
    if not isinstance(data, pd.DataFrame):
        raise InputError(
            f"The data must be a pandas DataFrame, not a {type(data).__name__}. "
            "rw.read_table(path) reads one from a file."
        )
    names = data.columns.to_flat_index()
    if names.hasnans:
        place = int(names.isna().argmax())
        raise InputError(f"The column at position {place} has no name. Give it one, or drop it.")
    if names.has_duplicates:
        repeated = listing(map(repr, names[names.duplicated()].unique()))
        raise InputError(f"More than one column is named {repeated}. Give each its own name.")


def plain_table(data: pd.DataFrame) -> pd.DataFrame:
    """A shallow copy with one level of names, NumPy's usual floats, and only our own `attrs`.

    Under copy-on-write, the caller's later edits cannot reach it.
    """
    check_table(data)
    table = data.set_axis(data.columns.to_flat_index(), axis=1)
    table.attrs = {k: v for k, v in data.attrs.items() if isinstance(v, _ATTRS.get(k, ()))}
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind == "f" and dtype not in (np.float64, np.float32):
            # Arrow's floats can hold a NaN that does not count as missing.
            usual = np.float32 if getattr(dtype, "itemsize", 8) <= 4 else np.float64
            table.isetitem(place, table.iloc[:, place].to_numpy(usual, na_value=np.nan))
        elif isinstance(dtype, np.dtype) and not dtype.isnative:
            table.isetitem(place, table.iloc[:, place].astype(dtype.newbyteorder()))
    return table


def fingerprint(table: pd.DataFrame, attrs: Mapping[str, Any]) -> str:
    """A digest of all in a plain table that can change a result.

    Generated scripts hold it, so it must stay the same in every release and on every machine.
    """
    digest = hashlib.sha256(f"{len(table)} {attrs.get('groups')}".encode())
    for name, column in table.items():
        if column.dtype.kind in "iuf":
            values = column.to_numpy(float, na_value=np.nan)
            about = [name, "single" if column.dtype == np.float32 else "number"]
            cells = np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8")
        elif isinstance(column.dtype, pd.CategoricalDtype):
            about = [name, "category", *column.cat.categories]
            cells = column.cat.codes.to_numpy("<i8")
        else:
            codes, labels = pd.factorize(column.astype(object).map(str, na_action="ignore"))
            about, cells = [name, "text", *labels], codes.astype("<i8")
        digest.update(ascii(list(map(str, about))).encode() + cells.tobytes())
    return digest.hexdigest()[:16]
