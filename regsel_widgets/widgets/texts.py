"""Text with a form of its own: folded away, or an equation."""

import re
from html import escape

import ipywidgets as w

from regsel_widgets.formatting import NO_MATH
from regsel_widgets.pages.chart import clip_text
from regsel_widgets.widgets.parts import Text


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
