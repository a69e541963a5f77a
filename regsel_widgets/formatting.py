"""How numbers and tables are written, the same in a notebook, a widget and a terminal."""

import math
from collections.abc import Iterable
from html import escape

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def number(value: float, digits: int = 4) -> str:
    """Write `value` to `digits` significant digits, without an exponent where that reads better."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(digits - 1 - magnitude, 0)}f}"


def clip_text(text: str, most: int = 14) -> str:
    """Text that fits. Its end is kept, since that often tells two names apart."""
    return text if len(text) <= most else f"{text[: most - 5]}…{text[-4:]}"


def subset_name(terms: Iterable[object]) -> str:
    return ", ".join(map(str, terms)) or "intercept only"


def digits_for(values: ArrayLike) -> int:
    """From 4 to 7 significant digits: more where the values crowd together, as AIC and R² do."""
    finite = np.sort([value for value in np.ravel(values) if math.isfinite(value)])
    spread = finite[3 * len(finite) // 4] - finite[len(finite) // 4] if len(finite) > 2 else 0
    crowding = abs(finite[len(finite) // 2]) / spread if spread else 1
    return min(max(2 + math.ceil(math.log10(crowding or 1)), 4), 7)


def cell_text(value: object, digits: int = 4) -> str:
    if isinstance(value, float | np.floating):
        return number(float(value), digits)
    return subset_name(value) if isinstance(value, tuple) else str(value)


def _texts(column: pd.Series) -> list[str]:
    digits = digits_for(column.to_numpy(float)) if column.dtype.kind == "f" else 4
    return [cell_text(value, digits) for value in column.to_list()]


def _has_labels(table: pd.DataFrame) -> bool:
    return not isinstance(table.index, pd.RangeIndex)


def table_text(table: pd.DataFrame, most: int = 60) -> str:
    """The first `most` rows as aligned text."""
    if table.empty:
        return "(no rows)"
    shown, index = table.head(most).apply(_texts), _has_labels(table)
    if "terms" in shown:  # They go last and to the left, where their length upsets no other column.
        numbers = shown.drop(columns="terms").to_string(index=index).splitlines()
        names = [*["terms", ""][: len(numbers) - len(shown)], *shown["terms"]]
        lines = zip(numbers, names, strict=True)
        text = "\n".join(f"{left}  {name}".rstrip() for left, name in lines)
    else:
        text = shown.to_string(index=index)
    return text + _rest(table, most, "\n{}")


def table_html(table: pd.DataFrame, most: int = 60) -> str:
    """The first `most` rows as HTML. Every name and value is escaped, and none is read as math."""
    shown = table.head(most)
    columns = [
        (name, _texts(values), pd.api.types.is_numeric_dtype(values))
        for name, values in shown.items()
    ]
    if _has_labels(table):
        columns.insert(0, (shown.index.name or "", shown.index.to_list(), False))

    def cell(tag: str, value: object, numeric: bool) -> str:
        side = "right" if numeric else "left"
        return f'<{tag} style="text-align:{side}">{escape(cell_text(value))}</{tag}>'

    head = "".join(cell("th", str(name), numeric) for name, _, numeric in columns)
    body = "".join(
        f"<tr>{''.join(cell('td', values[row], numeric) for _, values, numeric in columns)}</tr>"
        for row in range(len(shown))
    )
    return (
        f'<table class="rw-table {NO_MATH}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table>{_rest(table, most, '<p>{}</p>')}"
    )


def _rest(table: pd.DataFrame, most: int, template: str) -> str:
    return template.format(f"… and {len(table) - most:,} more") if len(table) > most else ""


NO_MATH = "tex2jax_ignore mathjax_ignore"
