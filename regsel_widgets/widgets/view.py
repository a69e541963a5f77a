"""What every widget is built on: the theme, errors shown in place, and a complete close."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import ipywidgets as w
from IPython.display import display

from regsel_widgets.errors import InputError
from regsel_widgets.state.jobs import LOCK
from regsel_widgets.widgets.parts import Text, dispose, held_by
from regsel_widgets.widgets.theme import STYLE

log = logging.getLogger("regsel_widgets")
log.addHandler(logging.NullHandler())


class View(w.VBox):
    """A widget that can stand alone. Subclasses call `arrange` with their parts."""

    pictured = True

    def __init__(self) -> None:
        super().__init__()
        self.add_class("rw")
        self.message, self._cleanup = Text(style="error"), ExitStack()
        self._style = w.HTML(STYLE, _dom_classes=["rw-hidden"])

    def arrange(self, *parts: w.Widget) -> None:
        """Stack the parts. Errors show at the top, unless `self.message` is placed among them."""
        lead = [] if self.message in parts else [self.message]
        self.children = [self._style, *lead, *parts]

    def show_error(self, error: BaseException | None) -> None:
        if error is None or isinstance(error, InputError):
            self.message.show(error.note if error else "")
        else:
            log.error("A widget failed", exc_info=error)
            self.message.show(f"Something went wrong: {type(error).__name__}: {error}")

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Show an error in the widget. A bug is raised as well, so that it fails a notebook."""
        with LOCK:
            self.show_error(None)
            try:
                yield
            except Exception as error:
                self.show_error(error)
                if not isinstance(error, InputError):
                    raise

    def on(self, control: w.Widget, action: Callable[[], object], name: str = "value") -> None:
        """Run `action`, guarded, when a button is clicked or a control's trait changes."""

        def run(_: object) -> None:
            with self.guard():
                action()

        if isinstance(control, w.Button):
            control.on_click(run)
        else:
            control.observe(run, name)

    def on_close(self, action: Callable[..., object], *arguments: Any) -> None:
        """Have `action` called once, when the widget closes and before its parts do."""
        self._cleanup.callback(action, *arguments)

    def close(self) -> None:
        with LOCK:
            self._cleanup.close()
        parts = held_by(self)
        super().close()
        for part in parts:
            dispose(part)

    def __del__(self) -> None:
        """Only a closed widget is collected, and on any thread: closing again could deadlock."""

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """With a picture of its charts, which a saved notebook shows where there is no kernel."""
        from regsel_widgets.widgets.snapshot import snapshot

        self.settle()
        bundle: dict[str, Any] = super()._repr_mimebundle_(**options)
        return bundle | {"image/png": snapshot(self)}

    def _ipython_display_(self) -> None:
        """Show the widget at once. Its picture follows, behind a view of nothing while live."""
        display(super()._repr_mimebundle_(), raw=True)
        if self.pictured:
            unseen = self._style._repr_mimebundle_() | {"text/plain": f"A picture of {self!r}"}
            display(self._repr_mimebundle_() | unseen, raw=True)

    def settle(self) -> None:
        """Give running work a moment to show something."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"
