"""What the demos share: settings that are traits, controls tied to them, and one redraw."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import ipywidgets as w
import traitlets as t

from regsel_widgets.errors import InputError, listing
from regsel_widgets.widgets.view import View

_STYLE = f"<style>{files(__package__).joinpath('demo.css').read_text('utf-8')}</style>"


class Refused(InputError, t.TraitError):
    """A setting that cannot be. As a TraitError, it undoes the settings that came with it."""


class Demo(View):
    """The traits tagged `setting=True` are the whole state, and `draw` shows them."""

    def __init__(self) -> None:
        super().__init__()
        self.add_class("rw-demo")
        self._style.value += _STYLE
        self.controls: dict[str, w.Widget] = {}
        self._changed: set[str] = set()
        self._busy = False
        self.observe(self._note_change, self.trait_names(setting=True))

    def draw(self, changed: set[str]) -> None:
        """Bring the charts and words up to date. It may adjust other settings first."""
        raise NotImplementedError

    def update(self, **settings: Any) -> None:
        """Change several settings, and redraw once. If one is refused, none changes."""
        known = self.trait_names(setting=True)
        if unknown := settings.keys() - known:
            raise InputError(f"There is no setting {min(unknown)!r}. Use {listing(known, 20)}.")
        with self._together():
            try:
                with self.hold_trait_notifications():
                    for name, value in settings.items():
                        setattr(self, name, value)
            except t.TraitError as error:
                raise InputError(str(error)) from None
            self._changed |= settings.keys()

    def control(self, name: str, control: w.Widget) -> w.Widget:
        """Tie a control's value to the setting `name`."""
        self.controls[name] = control

        def hear(change: t.Bunch) -> None:
            value = _on_scale(control, change.new)
            if not self._busy and value != _on_scale(control, getattr(self, name)):
                self.moved(name, value)

        control.observe(hear, "value")
        return control

    def tabs_for(self, name: str, pages: dict[str, w.Widget]) -> w.Tab:
        """Tabs by title, tied to the setting `name`: an Enum with one value for each."""
        values = list(self.traits()[name].values)
        tabs = w.Tab(list(pages.values()), titles=list(pages))
        t.link((self, name), (tabs, "selected_index"), (values.index, values.__getitem__))
        return tabs

    def moved(self, name: str, value: Any) -> None:
        """Act on a control that the user moved."""
        setattr(self, name, value)

    def _set_controls(self) -> None:
        # A control that is already right is left alone: a write would disturb a drag.
        for name, control in self.controls.items():
            value = _on_scale(control, getattr(self, name))
            if value != _on_scale(control, control.value):
                control.value = value

    def _note_change(self, change: t.Bunch) -> None:
        with self._together():
            self._changed.add(change.name)

    @contextmanager
    def _together(self) -> Iterator[None]:
        if self._busy:
            yield
            return
        self._busy = True
        try:
            yield
            with self.guard():
                try:
                    self.draw(set(self._changed))
                finally:
                    self._set_controls()
        finally:
            self._busy, self._changed = False, set()


def _on_scale(control: w.Widget, value: Any) -> Any:
    """The nearest value that a control can show. A browser reports that one back as a move."""
    if isinstance(control, w.FloatSlider):
        return round(round(value / control.step) * control.step, 10)
    return value


def box(style: str, *children: w.Widget) -> w.Box:
    """A box that one of demo.css's classes lays out."""
    return (w.HBox if style == "sliders" else w.VBox)(children, _dom_classes=[f"rw-{style}"])
