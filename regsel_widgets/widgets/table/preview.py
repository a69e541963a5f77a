"""The first rows of the table, with each column's type and missing count."""

from html import escape

import ipywidgets as w
import pandas as pd

from regsel_widgets.design.columns import describe
from regsel_widgets.state.columns import Columns
from regsel_widgets.widgets.parts import Text
from regsel_widgets.widgets.view import View

_ROWS, _COLUMNS = 6, 100
_DETECTED = {key: key for key in ("format", "sheet", "encoding")}
_DETECTED |= {"sep": "separator", "decimal": "decimal mark"}


class PreviewSection(View):
    def __init__(self, table: Columns) -> None:
        super().__init__()
        self.table, self._shown = table, None
        self.about, self.notes = Text(), Text(style="quiet")
        self.cells = w.HTML(_dom_classes=["rw-scroll"])
        self.arrange(self.about, self.cells, self.notes)

    def refresh(self) -> None:
        data = self.table.data
        if data is self._shown:
            return
        self._shown, attrs = data, data.attrs
        self.about.show(attrs.get("description", ""))
        self.cells.value = _html(data.iloc[:, :_COLUMNS], attrs.get("units", {}))
        detected = attrs.get("detected", {})
        read = ", ".join(
            f"{_DETECTED[key]} {detected[key]!r}" for key in _DETECTED if key in detected
        )
        self.notes.show(
            f"Showing the first {_COLUMNS} columns." * (data.shape[1] > _COLUMNS),
            read and f"Detected: {read}. Change these under File.",
            *attrs.get("notes", ()),
            f"Source: {attrs['citation']}." if "citation" in attrs else "",
        )


def _html(data: pd.DataFrame, units: dict[object, str]) -> str:
    def line(label: object, cells: object, tag: str = "td", style: str = "") -> str:
        inner = "".join(f"<{tag}>{escape(_text(cell))}</{tag}>" for cell in [label, *cells])  # type: ignore[misc]
        return f'<tr class="{style}">{inner}</tr>'

    about = {
        "type": [describe(column) for _, column in data.items()],
        "unit": [units.get(name, "") for name in data.columns],
        "missing": [f"{count:,}" for count in data.isna().sum()],
    }
    head = line("", data.columns, "th")
    head += "".join(line(name, own, style="rw-quiet") for name, own in about.items() if any(own))
    body = "".join(line(label, cells) for label, *cells in data.head(_ROWS).itertuples(name=None))
    return f'<table class="rw-table rw-preview"><thead>{head}</thead><tbody>{body}</tbody></table>'


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return "–" if pd.isna(cell) else f"{cell:.8g}"
    return str(cell)[:60]
