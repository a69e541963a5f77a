"""Tables as CSV, and predicted curves as LAS."""

import io
import re

import numpy as np
import pandas as pd

from regsel_widgets.errors import InputError
from regsel_widgets.formatting import subset_name


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens as UTF-8, and in which no text becomes a formula."""
    safe = table.copy(deep=False)
    for position, (_, column) in enumerate(table.items()):
        if column.dtype.kind not in "iufbM":
            safe.isetitem(position, column.astype(object).map(_inert, na_action="ignore"))
    safe = safe.rename(index=_inert, columns=_inert)
    safe.index.names = list(map(_inert, safe.index.names))
    counted = table.index.equals(pd.RangeIndex(len(table))) and table.index.name is None
    # Quoting all text keeps it in one cell, also where a spreadsheet splits on semicolons.
    return safe.to_csv(index=not counted, quoting=2).encode("utf-8-sig")


def _inert(cell: object) -> object:
    text = subset_name(cell) if isinstance(cell, tuple) else cell
    return f"'{text}" if isinstance(text, str) and re.match(r"\s*[=+\-@]|[\t\r]", text) else text


def is_log(data: pd.DataFrame) -> bool:
    """Whether the table is one LAS file, whose first column is then its depth or time."""
    detected = data.attrs.get("detected", {})
    return detected.get("format") == "las" and "source" not in data.columns[1:]


def to_las(log: pd.DataFrame, predictions: pd.DataFrame, response: object, unit: str = "") -> bytes:
    """LAS 2.0 with the log's depth, the predicted curve, its interval and the flag for range."""
    import lasio

    if not is_log(log):
        raise InputError("These rows were not read from one LAS file. Save them as CSV.")
    depth, name = log.columns[0], _mnemonic(response)
    las = lasio.LASFile()
    las.well["NULL"].value = -999.25
    las.well["WELL"].value = log.attrs["detected"].get("well", "")
    depth_unit = _unit(log.attrs["units"].get(depth, ""))
    las.append_curve(_mnemonic(depth), log[depth].to_numpy(), depth_unit)
    curves = {"prediction": "PRED", "lower": "LOWER", "upper": "UPPER"}
    for column in predictions.columns.intersection(list(curves)):
        values = predictions[column].to_numpy()
        las.append_curve(f"{name}_{curves[column]}", values, _unit(unit), column)
    outside = np.where(predictions["prediction"].isna(), np.nan, predictions["outside"] != "")
    las.append_curve(f"{name}_OUT", outside, descr="1 outside the range of the training data")
    steps = np.diff(log[depth])
    even = len(steps) and np.allclose(steps, steps[0], rtol=0, atol=1e-6)
    text = io.StringIO()
    las.write(text, version=2.0, fmt="%.10g", STEP=round(steps[0], 6) if even else 0)
    return text.getvalue().encode()


def _mnemonic(name: object) -> str:
    return re.sub(r"\W+", "_", str(name))


def _unit(unit: str) -> str:
    return re.sub(r"[\s:]+", "_", unit)
