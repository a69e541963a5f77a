"""What each column of a table holds, and whether it makes a sensible predictor."""

import difflib
import re
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from regsel_widgets.core import Floats, Name
from regsel_widgets.errors import InputError, counted, listing

Kind = Literal["number", "factor", "date", "mixed", "other"]

MOST_LEVELS = 200

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{2,4})([ T].*)?"
)
_QUANTITY = r"[-+−$€£]*\s?[\d.,]*\d\s?[%€]?"
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?id|unnamed: \d+|row[ _.]?names?|)|.*[a-z]I[Dd]")
_COUNTER = re.compile(
    r"(?i)(sample|row|obs|observation|case|record|well|run|subject|index|idx|serial|#)?"
    r"[ _.-]*(no|nr|num|number|#)?\.?"
)


def check_names(wanted: Iterable[Name], known: Iterable[Name], noun: str = "column") -> None:
    """Refuse the first of `wanted` that is not `known`, suggesting what may have been meant."""
    known = list(known)
    for name in wanted:
        if name not in known:
            spelt = {str(other).lower(): other for other in known}
            close = difflib.get_close_matches(str(name).lower(), spelt, n=1)
            hint = f"Did you mean {spelt[close[0]]!r}? " if close else ""
            choices = listing(map(repr, known), most=20) or "none"
            raise InputError(f"There is no {noun} {name!r}. {hint}The choices are {choices}.")


def kind_of(column: pd.Series) -> Kind:
    """ "mixed" is a column of numbers in which some cells are text."""
    if isinstance(column.dtype, pd.CategoricalDtype) or types.is_bool_dtype(column.dtype):
        return "factor"
    if column.dtype.kind in "iuf":
        return "number"
    held = types.infer_dtype(column, skipna=True)
    if held in {"integer", "floating", "mixed-integer-float", "decimal", "empty"}:
        return "number"
    if held.startswith(("date", "time", "period")):
        return "date"
    if held == "bytes":
        return "factor"
    if held == "complex" or not all(map(types.is_hashable, column.iloc[:1000])):
        return "other"
    return _kind_of_text(column)


def _kind_of_text(column: pd.Series) -> Kind:
    counts = column.value_counts(sort=False)
    text = counts.index.astype(str).str.strip()
    if len(text) and all(_DATE.fullmatch(cell) for cell in text[:100]):
        return "date"
    parsed = np.asarray(pd.to_numeric(text, errors="coerce"), float)
    numeric = ~np.isnan(parsed)
    if text.str.fullmatch(r"0\d+").any():
        return "factor"
    if numeric.all():
        codes = (parsed == np.round(parsed)).all() and len(text) <= min(20, counts.sum() / 2)
        return "factor" if codes else "number"
    numeric |= text.str.fullmatch(_QUANTITY)
    mostly = counts[numeric].sum() > counts.sum() / 2 or numeric.mean() > 2 / 3
    return "mixed" if mostly else "factor"


def describe(column: pd.Series) -> str:
    kind = kind_of(column)
    if kind == "factor":
        return counted(column.nunique(), "level")
    return "numbers and text" if kind == "mixed" else kind


def numbers(column: pd.Series, remedy: str = "") -> Floats:
    """The column as floats, with NaN where it is missing."""
    if column.dtype.kind in "iufb":
        return column.to_numpy(float, na_value=np.nan)
    kind = kind_of(column)
    if kind in ("date", "other"):
        held = "dates or times" if kind == "date" else "neither numbers nor labels"
        raise InputError(f"{column.name!r} holds {held}. Convert it to numbers, or leave it out.")
    parsed = pd.to_numeric(column.astype(object), errors="coerce")
    text = column[parsed.isna() & column.notna()]
    if len(text):
        # Beside a word such as "n.d.", the reader leaves cells like "0,25" as they were typed.
        words = text[~text.astype(str).str.strip().str.fullmatch(_QUANTITY)]
        text = words if len(words) else text
        cells = listing((f"{cell!r} in row {row}" for row, cell in text.items()), most=4)
        raise InputError(
            f"{column.name!r} should hold numbers, but has text: {cells}.",
            f"Correct those cells, or read them as missing with {{na_values}}{remedy}.",
            "bad_cells",
            [column.name],
        )
    return parsed.to_numpy(float, na_value=np.nan)


def levels_of(column: pd.Series) -> tuple[Any, ...]:
    """The values that occur, in category order, or else sorted."""
    return tuple(pd.Categorical(column).remove_unused_categories().categories.tolist())


def why_unusable(column: pd.Series, as_factor: bool = False) -> str:
    """Why the column is no default predictor; empty if it is one."""
    kind = kind_of(column)
    if kind == "other":
        return "neither numbers nor labels"
    if kind == "number" and not as_factor:
        values = numbers(column)
        low, high = (end.reduce(values, initial=np.nan) for end in (np.fmin, np.fmax))
        if not low < high:
            return "empty" if np.isnan(low) else "constant"
        return "a row counter" if _is_counter(str(column.name), values) else ""
    distinct, present = column.nunique(), column.count()
    if distinct < 2:
        return "constant" if distinct else "empty"
    if as_factor or kind == "mixed":
        return ""
    if kind == "date":
        return "dates"
    if distinct > 0.8 * present or distinct > max(0.5 * present, 20):
        return "text with a new value in nearly every row"
    return f"text with more than {MOST_LEVELS} levels" if distinct > MOST_LEVELS else ""


def _is_counter(name: str, values: Floats) -> bool:
    identifier = _IDENTIFIER.fullmatch(name.strip())
    if not identifier and not _COUNTER.fullmatch(name.strip()):
        return False
    values = values[np.isfinite(values)]
    if len(values) < 3 or (values != np.round(values)).any():
        return False
    distinct = len(np.unique(values)) == len(values)
    dense = np.ptp(values) < 2 * len(values)
    return bool((distinct and (identifier or dense)) or np.mean(np.diff(values) == 1) >= 0.8)
