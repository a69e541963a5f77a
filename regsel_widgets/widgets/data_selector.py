"""Chooses the table, the response, the predictors and the rows."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

import ipywidgets as w
import pandas as pd
import traitlets as t
from IPython import get_ipython

from regsel_widgets.checks import check_keywords
from regsel_widgets.core import Name
from regsel_widgets.data.samples import SAMPLES, load_sample
from regsel_widgets.design.build import Table
from regsel_widgets.design.spec import Names
from regsel_widgets.errors import InputError, listing
from regsel_widgets.pages.table import table_sentence
from regsel_widgets.state.columns import Columns
from regsel_widgets.state.jobs import LOCK
from regsel_widgets.state.settings import Settings
from regsel_widgets.state.store import TABLE_SETTINGS, Store
from regsel_widgets.widgets.controls import Form, TraitLink, menu, named, offer, toggle
from regsel_widgets.widgets.parts import Text, button, row, show_if
from regsel_widgets.widgets.table.predictors import TRANSFORM_OPTIONS

# Each section's icon, module and class. One is built when it is first opened.
_SECTIONS = {
    "File": ("folder-open", "files:FileSection"),
    "Preview": ("table", "preview:PreviewSection"),
    "Predictors": ("list", "predictors:PredictorSection"),
    "Rows": ("filter", "rows:RowSection"),
}
_CURRENT = ("current", "")


class Choice(NamedTuple):
    """The table as it is set up, and the terms that are forced in."""

    table: Table
    include: tuple[Name, ...]


class DataSelector(Form):
    """`data` is a DataFrame, a sample's name or a path; the other arguments are `best_subsets`'.

    The traits are `data`, `response`, `predictors`, `include`, `transforms`, `factors`, `where`,
    `drop_rows`, `weights` and `groups`. `choice` changes once whenever any of them do.
    """

    data, response, predictors, include, transforms = (t.Any() for _ in range(5))
    factors, where, drop_rows, weights, groups = (t.Any() for _ in range(5))
    choice = t.Instance(Choice, allow_none=True)

    def __init__(
        self, data: Any = None, response: Name = None, predictors: Names = None, **settings: Any
    ) -> None:
        check_keywords("DataSelector", settings, TABLE_SETTINGS)
        if not isinstance(store := data, Store):
            store = Store(data, Settings.of(response, predictors, **settings))
        super().__init__()
        self.store, self.columns = store, Columns(store)
        self._link = TraitLink(self, ["data", *TABLE_SETTINGS], self._setting, self.edit)
        self.source, self.response_menu = menu("Data", width=175), menu("Response", width=125)
        self.transform = menu(options=TRANSFORM_OPTIONS, width=75)
        self.transform.tooltip = "Transform the response"
        self.toggles = {name: toggle(name, icon) for name, (icon, _) in _SECTIONS.items()}
        self.sections: dict[str, Any] = {}
        self._drawer = w.VBox(_dom_classes=["rw-drawer", "rw-hidden"])
        self.summary, self.left_out = Text(style="quiet"), Text()
        self.restore = button("Bring them back", icon="undo")
        self._left_out_row = row(self.left_out, self.restore)
        response = w.HBox([self.response_menu, self.transform])
        bar = row(self.source, response, w.HBox(list(self.toggles.values())))
        self.summary.layout.flex = "1 1 0"
        self.footer = w.HBox([self.summary], layout={"align_items": "center"})
        self.arrange(bar, self.message, self._drawer, self.footer, self._left_out_row)

        self.on_edit(self.source, self._choose_source)
        self.on_edit(self.response_menu, lambda name: self.columns.assign("response", name))
        self.on_edit(self.transform, lambda how: self.columns.treat(self.response, how))
        self.on(self.restore, lambda: self.edit(drop_rows=()))
        for name, opener in self.toggles.items():
            self.on_edit(opener, lambda on, name=name: self.open_section(name if on else None))  # type: ignore[misc]
        self._variable = ""  # The notebook's name for the table.
        store.observe(self._mirror, "revision")
        self._mirror()
        if shell := get_ipython():
            shell.events.register("post_run_cell", self._list_sources)
            self.on_close(shell.events.unregister, "post_run_cell", self._list_sources)

    def edit(self, **changes: Any) -> None:
        """Change several traits as one step."""
        self.store.edit_table(**changes)

    def load(self, *arguments: Any, **settings: Any) -> None:
        """Start afresh, with the arguments of a new DataSelector. A failure changes nothing."""
        self.store.load(*arguments, **settings)

    def _setting(self, name: str) -> Any:
        if name in ("data", "include"):
            return self.store.source if name == "data" else self.store.settings.include
        value = getattr(self.store.table.spec, name)
        return dict(value) if isinstance(value, Mapping) else value

    def open_section(self, name: str | None) -> Any:
        """Show "File", "Preview", "Predictors" or "Rows", and give that section. None shuts it."""
        if name and name not in self.sections:
            kind = resolve_name(f"{__package__}.table.{_SECTIONS[name][1]}")
            self.sections[name] = kind(self.columns)
            self._drawer.children = list(self.sections.values())
        with self.mirroring():
            for other, opener in self.toggles.items():
                opener.value = other == name
        for other, section in self.sections.items():
            show_if(other == name, section)
        show_if(name, self._drawer)
        self._refresh_section()
        return self.sections.get(name or "")

    def _refresh_section(self) -> None:
        for name, opener in self.toggles.items():
            if opener.value:
                self.sections[name].refresh()

    def _choose_source(self, source: tuple[str, str]) -> None:
        kind, name = source
        try:
            if kind == "sample":
                self.load(name)
            elif kind == "frame":
                if (frame := _notebook_frames().get(name)) is None:
                    raise InputError(f"The notebook no longer has a DataFrame called {name}.")
                if name == self._variable and frame.columns.equals(self.columns.data.columns):
                    self.data = frame  # A newer state of the same table keeps the settings.
                else:
                    self.load(frame)
        finally:
            self._list_sources()

    def _list_sources(self, _: object = None) -> None:
        """A variable that was edited or reassigned is offered beside the table as it was."""
        frames, name = _notebook_frames(), self.columns.data.attrs.get("name")
        options = [(f"{label} (notebook)", ("frame", label)) for label in frames]
        options += [(f"{label} ({s.kind})", ("sample", label)) for label, s in SAMPLES.items()]
        held = [label for label, frame in frames.items() if frame is self.store.source]
        if held and self._variable not in held:
            self._variable = held[0]
        if held and not self.store.source_was_edited():
            current = ("frame", self._variable)
        elif not self._variable and name in SAMPLES and self.columns.data.equals(load_sample(name)):
            current = ("sample", name)
        else:
            current, was = _CURRENT, self._variable and f"{self._variable} (as it was)"
            options.insert(0, (was or str(name or "your table"), current))
        with LOCK, self.mirroring():
            offer(self.source, options, current)

    def _mirror(self, _: object = None) -> None:
        choice = Choice(self.store.table, self.store.settings.include)
        if choice == self.choice:
            return
        self._link.refresh()
        data, spec = choice.table.data, choice.table.spec
        columns, dropped = data.columns, spec.drop_rows
        if self.choice is None or self.choice.table.data is not data:
            self._variable = ""
            self._list_sources()
        with self.mirroring():
            extra = [] if self.response in columns else [self.response]
            offer(self.response_menu, named([*extra, *columns]), self.response)
            offer(self.transform, TRANSFORM_OPTIONS, self.columns.treatment(self.response))
        self.transform.disabled = bool(extra)
        used = frame.design.n if (frame := self.columns.frame) else len(data)
        self.summary.show(table_sentence(data, spec, self.columns.chosen(), choice.include, used))
        labels = [data.index[at] for at in dropped[:50] if 0 <= at < len(data)]
        rows = f"row{'s' * (len(dropped) > 1)} {listing([*labels, *dropped[50:]])}"
        self.left_out.show(f"Left out by hand: {rows}.")
        show_if(dropped, self._left_out_row)
        self._refresh_section()
        self.choice = choice

    def __repr__(self) -> str:
        return f"DataSelector(response={self.response!r})"


def _notebook_frames() -> dict[str, pd.DataFrame]:
    variables = dict(shell.user_ns) if (shell := get_ipython()) else {}
    return {k: v for k, v in variables.items() if isinstance(v, pd.DataFrame) and k[:1] != "_"}
