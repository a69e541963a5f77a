"""Opens a file by path or by upload, and lets the user change how it is read."""

from functools import partial
from pathlib import Path
from typing import Any

from regsel_widgets.data.read import SUFFIXES, read_table
from regsel_widgets.errors import InputError
from regsel_widgets.state.columns import Columns
from regsel_widgets.widgets.controls import Form, field, menu, named, offer
from regsel_widgets.widgets.parts import button, row, show_if
from regsel_widgets.widgets.transfer import FilePicker

_SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    " ": "spaces",
    "  ": "wide gaps",
    "|": "bar",
}


class FileSection(Form):
    def __init__(self, table: Columns) -> None:
        super().__init__()
        self.store = table.store
        self._source: Any = table.store.source.attrs.get("source")
        self._options: dict[str, Any] = dict(table.store.source.attrs.get("options", {}))
        self._read = table.store.source if self._source else None
        self.again = button(
            "Read again", "Read the file, and detect everything afresh", icon="refresh"
        )
        self.controls = {
            "sheet": menu("Sheet"),
            "sep": menu("Separator", width=105),
            "decimal": menu("Decimal mark", width=70),
            "header": field("Names on line", "none", 55),
            "encoding": field("Encoding", width=90),
            "na_values": field("Also missing", "n.d.; <0.01", 130),
        }
        self.picker = FilePicker(self, self.read, self.again)
        self.on(self.again, lambda: self.read(self._source))
        for name, control in self.controls.items():
            self.on_edit(control, partial(self._override, name))
        self._details = row(*self.controls.values())
        self.arrange(self.picker, self.message, self._details)

    def read(self, source: Any, **options: Any) -> None:
        """Read a file. If it is the current one and keeps its columns, the settings stay."""
        same = source is self._source and self._read is self.store.source
        self._source, self._options = source, options
        try:
            data = self._read = read_table(source, **options)
        except InputError:
            self._mirror({})
            raise
        if same and data.columns.equals(self.store.source.columns):
            rows = self.store.table.spec.drop_rows if len(data) == len(self.store.source) else ()
            self.store.edit_table(data, drop_rows=rows)
        else:
            self.store.load(data)

    def _override(self, name: str, value: Any) -> None:
        if name == "header":
            if value.strip() and not (value.strip().isdecimal() and int(value) > 0):
                raise InputError(f"Give a line's number, from 1, or nothing; not {value!r}.")
            value = int(value) - 1 if value.strip() else None
        elif name == "na_values":
            value = [cell.strip() for cell in value.split(";") if cell.strip()]
        elif name == "encoding":
            value = value.strip() or None
        kept = {} if name == "sheet" else self._options
        self.read(self._source, **kept | {name: value})

    def refresh(self) -> None:
        if self._read is not self.store.source:
            self._source = None
            with self.mirroring():
                self.picker.path.value = ""
        nearby = (path.name for path in Path().iterdir() if path.suffix.lower() in SUFFIXES)
        self.picker.path.options = sorted(nearby)[:500]
        self._mirror(self.store.source.attrs.get("detected", {}))

    def _mirror(self, detected: dict[str, Any]) -> None:
        """Show what was detected. After a failure nothing was, and every option is on offer."""
        known, controls = detected | self._options, self.controls
        separators = {known.get("sep", ""): known.get("sep", "")} | _SEPARATORS
        header = known.get("header")
        with self.mirroring():
            if detected:
                offer(controls["sheet"], named(known.get("sheets", ())), known.get("sheet"))
            marks = [(name, sep) for sep, name in separators.items() if sep]
            offer(controls["sep"], marks, known.get("sep"))
            offer(controls["decimal"], [("point", "."), ("comma", ",")], known.get("decimal"))
            controls["header"].value = "" if header is None else str(header + 1)
            controls["encoding"].value = known.get("encoding") or ""
            controls["na_values"].value = "; ".join(known.get("na_values") or ())
        for name, control in controls.items():
            after_failure = not detected and (name != "sheet" or "sheet" in self._options)
            show_if(name in known or name == "na_values" or after_failure, control)
        show_if(self._source is not None, self._details, self.again)
