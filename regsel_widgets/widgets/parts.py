"""Small parts of a screen, and how they are shown, hidden and closed."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

import ipywidgets as w

from regsel_widgets.errors import Note
from regsel_widgets.formatting import NO_MATH, clip_text

# How a note's remedy names each option here.
CONTROLS = {
    "sigma2": "“Noise variance”",
    "max_size": "“Most terms”",
    "n_best": "“Best per size”",
    "tolerance": "“Tolerance”",
    "time_limit": "“Time limit”",
    "threshold": "“Largest VIF”",
    "alpha_enter": "“Enter at p”",
    "alpha_remove": "“Remove at p”",
    "components": "“Components”",
    "n_resamples": "“Resamples”",
    "blocks": "“Blocks”",
    "groups": "“Groups”",
    "na_values": "“Also missing”",
    "factors": "“Predictors”",
} | {"epsilon": "ε", "gamma": "γ", "selectors": "rw.compare_selectors"}


def worded(text: str) -> str:
    return text.worded(CONTROLS) if isinstance(text, Note) else text


class Text(w.HTML):
    """Paragraphs of plain text, hidden while empty. Styles: heading, quiet, callout, error."""

    def __init__(self, *paragraphs: str, style: str = "plain") -> None:
        super().__init__(_dom_classes=[f"rw-{style}"])
        self.show(*paragraphs)

    def show(self, *paragraphs: str) -> None:
        lines = [worded(line) for line in paragraphs if line]
        self.text = " ".join(lines)
        self.value = "".join(f"<p>{escape(line)}</p>" for line in lines)
        set_class(self, "rw-hidden", not self.value)


class Folded(w.HTML):
    """Paragraphs of plain text, under a label that unfolds them."""

    def __init__(self, label: str, *paragraphs: str) -> None:
        super().__init__(_dom_classes=["rw-quiet", "rw-scroll"])
        self.label = label
        self.show(*paragraphs)

    def show(self, *paragraphs: str, lead: str = "", html: str = "") -> None:
        """`lead` stays in view before the label, and `html` is folded with the paragraphs."""
        text = "".join(f"<p>{escape(line)}</p>" for line in paragraphs if line)
        summary = f"<summary>{escape(lead)} <u>{escape(self.label)}</u></summary>"
        self.value = f'<details class="{NO_MATH}">{summary}{text}{html}</details>'


class Equation(Text):
    """Its lines break between terms, so that a coefficient keeps its sign and its name."""

    def __init__(self) -> None:
        super().__init__(style="equation")

    def show_terms(self, equation: str) -> None:
        self.show(clip_text(equation, 240))
        terms = re.split(r" (?=[+−] )", self.text)
        self.value = " ".join(f"<span>{escape(term)}</span>" for term in terms)


def row(*children: w.Widget) -> w.HBox:
    """Controls side by side, wrapping when the page is narrow."""
    return w.HBox(children, _dom_classes=["rw-row"])


def columns(*children: w.Widget) -> w.HBox:
    """Equal columns that stack when the page is narrow."""
    return w.HBox(children, _dom_classes=["rw-columns"])


def button(label: str, tooltip: str = "", **options: Any) -> w.Button:
    return w.Button(description=label, tooltip=tooltip, layout={"width": "auto"}, **options)


def set_class(widget: w.DOMWidget, name: str, present: bool) -> None:
    (widget.add_class if present else widget.remove_class)(name)


def show_if(condition: object, *widgets: w.DOMWidget) -> None:
    for widget in widgets:
        set_class(widget, "rw-hidden", not condition)


def visible_parts(widget: w.Widget) -> Iterator[w.Widget]:
    """A widget and all inside it, but not what is hidden or on a tab behind."""
    if "rw-hidden" not in getattr(widget, "_dom_classes", ()):
        yield widget
        children = getattr(widget, "children", ())
        for child in [children[widget.selected_index]] if isinstance(widget, w.Tab) else children:
            yield from visible_parts(child)


def dispose(widget: w.Widget) -> None:
    """Close a widget and all that it holds: children, layouts, marks and scales."""
    if widget.comm is not None:
        parts = held_by(widget)
        widget.close()
        for part in parts:
            dispose(part)


def held_by(widget: w.Widget) -> list[w.Widget]:
    if widget.comm is None:
        return []
    parts: list[object] = []
    for key in widget.keys:
        value = getattr(widget, key)
        value = tuple(value.values()) if isinstance(value, dict) else value
        parts.extend(value if isinstance(value, list | tuple) else [value])
    return [part for part in parts if isinstance(part, w.Widget)]
