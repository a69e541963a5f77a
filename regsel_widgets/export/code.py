"""The Python that repeats a result."""

import functools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.model import Predictor
from regsel_widgets.analyses.result import Call, presented
from regsel_widgets.core import FrozenDict
from regsel_widgets.data.samples import load_sample
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.table import fingerprint, plain_table
from regsel_widgets.errors import InputError

_WIDTH = 88
_IMPORTS = {"datetime.": "import datetime", "pd.": "import pandas as pd"}


def code(result: Any, standalone: bool = False) -> str:
    """A script that repeats a result, as `model` for a model and otherwise as `result`.

    It starts from the file or sample if reading that again gives the same table, and otherwise
    from a DataFrame called `data`. A `standalone` script also reads an uploaded file by its name,
    stops unless it has the table that was analysed, and prints the result.

    >>> import regsel_widgets as rw
    >>> print(rw.code(rw.select(rw.load_sample("cement"), "y", selector="bic")), end="")
    import regsel_widgets as rw
    <BLANKLINE>
    data = rw.load_sample("cement")
    model = rw.select(data, "y", selector="bic")
    """
    shown, model = presented(result)
    shown = shown if model is shown.chosen else model or shown
    target, frame = "model" if isinstance(shown, Predictor) else "result", shown.frame
    lines = [*(_reading(frame, standalone) if frame else ()), _call(target, shown.spec)]
    body = "\n".join([*lines, *[f"print({target})"] * standalone])
    imports = [line for prefix, line in _IMPORTS.items() if prefix in body]
    return "\n".join([*imports, "import regsel_widgets as rw", "", body, ""])


def check_data(data: pd.DataFrame | None, expected: str) -> None:
    """Raise unless `data` is the table whose fingerprint a generated script holds."""
    if data is None:
        raise InputError(
            "This script needs the table that was analysed, as a DataFrame called data. No file "
            "holds that table: it was made or edited in Python, or its file has changed since."
        )
    table = plain_table(data)
    if fingerprint(table, table.attrs) != expected:
        raise InputError(
            "These are not the data that were analysed: the file has changed since, or the table "
            "was edited after it was read. Restore the file or repeat the edits. To analyse these "
            "data anyway, delete the line that calls rw.check_data."
        )


def _reading(frame: ModelFrame, standalone: bool) -> list[str]:
    """The lines that give `data`."""
    attrs, line, data = frame.attrs, same_table_again(frame), "data"
    lines = [line or "# data is the DataFrame that was analysed."]
    if not standalone:
        return lines
    if "detected" in attrs and "source" not in attrs:
        upload = _written("data", "read_table", [literal(attrs["name"])], attrs["options"])
        lines = ["# Put the file that was uploaded beside this script.", upload]
    elif not line:
        data = 'globals().get("data")'
    return [*lines, f"rw.check_data({data}, {literal(frame.fingerprint)})"]


def same_table_again(frame: ModelFrame) -> str:
    """A line that reads the same table; empty if the table or its file has changed since."""
    name, source = frame.attrs.get("name"), frame.attrs.get("source")
    options = FrozenDict(frame.attrs.get("options"))
    try:
        if "citation" in frame.attrs:
            sample = plain_table(load_sample(str(name)))
            if fingerprint(sample, sample.attrs) == frame.fingerprint:
                return f"data = rw.load_sample({literal(name)})"
        if source:
            paths = [source] if isinstance(source, str) else source
            files = (Path(path).expanduser().stat() for path in paths)
            versions = tuple((file.st_ino, file.st_mtime_ns, file.st_size) for file in files)
            arguments = FrozenDict({"source": source, **options})
            if _fingerprint_of(arguments, versions) == frame.fingerprint:
                return _written("data", "read_table", [literal(source)], options)
    except (InputError, OSError):
        pass  # The file has gone since.
    return ""


@functools.lru_cache(maxsize=8)
def _fingerprint_of(arguments: FrozenDict, versions: object) -> str:
    """The Workbench asks at each click, so a file is read again only when its version changes."""
    from regsel_widgets.data.read import read_table

    table = plain_table(read_table(**arguments))
    return fingerprint(table, table.attrs)


def _call(target: str, call: Call) -> str:
    table, arguments = call.table, call.arguments
    if table is None:
        return _written(target, call.function, [*map(literal, arguments or ())], call.options)
    if arguments is None:
        arguments = (table.response, *([] if table.predictors is None else [[*table.predictors]]))
    written, keywords = ["data", *map(literal, arguments)], {**call.options, **table.keywords()}
    return _written(target, call.function, written, keywords) + call.suffix


def _written(target: str, function: str, arguments: list[str], keywords: Mapping[str, Any]) -> str:
    arguments = [*arguments, *(f"{key}={_argument(key, value)}" for key, value in keywords.items())]
    call = f"{target} = rw.{function}({', '.join(arguments)})"
    if len(call) <= _WIDTH:
        return call
    return "".join([f"{target} = rw.{function}(\n", *(f"    {a},\n" for a in arguments), ")"])


def _argument(key: str, value: Any) -> str:
    if key != "holdout" or not isinstance(value, tuple):
        return literal(value)
    positions = np.flatnonzero(value)  # A mask is written by its runs of rows.
    runs = np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1)
    parts = (f"*range({r[0]}, {r[-1] + 1})" if len(r) > 3 else ", ".join(map(str, r)) for r in runs)
    return f"pd.RangeIndex(len(data)).isin([{', '.join(parts)}])"


def literal(value: Any) -> str:
    """An expression for a name, a number or a level. Text is always quoted, whatever it holds."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, list | np.ndarray | pd.Index):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, str):
        quoted = str.__repr__(value)
        return quoted if '"' in value or "'" in value else f'"{quoted[1:-1]}"'
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return f"pd.{value!r}" if type(value).__module__.startswith("pandas") else repr(value)
