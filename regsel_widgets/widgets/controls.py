"""Controls that show the state and report only the user's own edits."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets as w
import pandas as pd

from regsel_widgets.errors import InputError
from regsel_widgets.state.jobs import LOCK, Job
from regsel_widgets.widgets.parts import Text, button, show_if
from regsel_widgets.widgets.view import View


def menu(label: str = "", options: Iterable[tuple[str, Any]] = (), width: int = 150) -> w.Dropdown:
    return w.Dropdown(description=label, options=list(options), **sized(label, width))


def field(label: str, placeholder: str = "", width: int = 70) -> w.Text:
    """A text box that reports on Enter or on leaving it."""
    size = sized(label, width)
    return w.Text(description=label, placeholder=placeholder, continuous_update=False, **size)


def typed_number(label: object, text: str) -> float | None:
    """None for an empty box, and an int for a small whole number. A comma may be the point."""
    if not (text := text.strip().replace("−", "-")):
        return None
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        readings = " or ".join(text.replace(",", mark) for mark in ("", "."))
        raise InputError(f"{label}: {text!r} can be read in two ways. Write {readings}.")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{label} must be a number, such as 12.5, not {text!r}.")
    return int(value) if value.is_integer() and abs(value) < 1e9 else value


def as_label(name: object) -> str:
    """A column's name as a control's label, which the page would typeset between dollar signs."""
    return str(name).replace("$", r"\$")


def checkbox(label: str) -> w.Checkbox:
    return w.Checkbox(description=label, indent=False, layout={"width": "auto"})


def sized(label: str, width: int) -> dict[str, Any]:
    """Room for the whole label, and `width` pixels for the control."""
    return {
        "layout": {"width": f"{width + 8 * len(label)}px"},
        "style": {"description_width": "initial"},
    }


def toggle(label: str, icon: str = "") -> w.ToggleButton:
    return w.ToggleButton(description=label, icon=icon, layout={"width": "auto"})


def switch(labels: Sequence[Any], **options: Any) -> w.ToggleButtons:
    style = {"button_width": "auto"}
    return w.ToggleButtons(options=labels, style=style, _dom_classes=["rw-switch"], **options)


def offer(control: w.Widget, options: Iterable[tuple[str, Any]], value: Any) -> None:
    """Set a selection's options and value as one change."""
    options = tuple(options)
    values = [option[1] for option in options]
    with control.hold_sync():
        if options != tuple(control.options):
            control.options = options
        control.index = values.index(value) if value in values else None


def show_value(control: w.Widget, value: Any, trait: str = "value") -> None:
    """Set a control. A menu gains an entry for a value that came from code."""
    if isinstance(control, w.Dropdown):  # None may be a value, and not "no choice".
        known = value in dict(control.options).values()
        offer(control, [*control.options, *[(str(value), value)] * (not known)], value)
    else:
        setattr(control, trait, value)


def named(columns: Iterable[Any]) -> list[tuple[str, Any]]:
    return [(str(name), name) for name in columns]


class Form(View):
    """A View whose controls mirror some state. Setting them while `mirroring` is no edit."""

    _mirroring = 0

    @contextmanager
    def mirroring(self) -> Iterator[None]:
        self._mirroring += 1
        try:
            yield
        finally:
            self._mirroring -= 1

    def on_edit(
        self, control: w.Widget, action: Callable[[Any], object], name: str = "value"
    ) -> None:
        """Run `action`, guarded, with the value that the user gave a control."""

        def run(change: Any) -> None:
            with LOCK:
                if not self._mirroring:
                    with self.guard():
                        action(change.new)

        control.observe(run, name)


class TraitLink:
    """Keeps some of a widget's traits equal to settings that it holds elsewhere.

    `read(name)` gives a setting, and `write(name=value)` changes it or raises.
    """

    def __init__(
        self,
        widget: w.Widget,
        names: Sequence[str],
        read: Callable[[str], Any],
        write: Callable[..., object],
    ) -> None:
        self._widget, self._names, self._read, self._write = widget, names, read, write
        self._seen: dict[str, Any] = {}
        self._busy: set[str] = set()
        self.refresh()
        widget.observe(self._changed, list(names))

    def refresh(self) -> None:
        """Call it after the settings change. A trait that caused the change keeps its own form."""
        for name in self._names:
            value, seen = self._read(name), self._seen.get(name, self)
            if value is seen or (not isinstance(value, pd.DataFrame) and value == seen):
                continue
            self._seen[name] = value
            if name not in self._busy:
                self._busy.add(name)
                try:
                    setattr(self._widget, name, value)
                finally:
                    self._busy.discard(name)

    def _changed(self, change: Any) -> None:
        with LOCK:
            if change.name in self._busy:
                return
            self._busy.add(change.name)
            try:
                self._write(**{change.name: change.new})
            except Exception:
                del self._seen[change.name]  # So that the trait is put back.
                raise
            finally:
                self._busy.discard(change.name)
                self.refresh()


class JobBar(w.HBox):
    """A job's progress and its Cancel button, or a way to run cancelled work again."""

    def __init__(self, job: Job) -> None:
        self.bar, self.text = w.FloatProgress(max=1, layout={"width": "160px"}), Text()
        self.cancel = button("Cancel", "Stop, and keep what has been found", icon="stop")
        self.again = button("Run again", icon="play")
        super().__init__([self.bar, self.cancel, self.again, self.text], _dom_classes=["rw-row"])
        self._job = job
        self.cancel.on_click(lambda _: job.cancel())
        self.again.on_click(lambda _: job.again())
        job.observe(self._show, ["progress", "cancelled"])
        self._show()

    def _show(self, _: object = None) -> None:
        progress = self._job.progress
        show_if(progress or self._job.cancelled, self)
        show_if(progress, self.bar, self.cancel)
        show_if(not progress, self.again)
        if progress:
            self.bar.value = progress.fraction
            self.text.show(f"{progress.message.rstrip('.')}…")
        else:
            self.text.show("Cancelled before the end.")

    def close(self) -> None:
        if self.comm is not None:
            self._job.unobserve(self._show, ["progress", "cancelled"])
        super().close()
