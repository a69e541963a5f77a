"""The parts of the Six methods panel that draw one thing each."""

from collections.abc import Callable, Iterable
from html import escape

from regsel_widgets.design.problem import Problem
from regsel_widgets.pages.methods import Decision
from regsel_widgets.pages.methods_rows import BoundsHistogram
from regsel_widgets.widgets.chart_view import ChartView

STYLE = """<style>
.rw-path { display: flex; gap: 6px; align-items: stretch; }
.rw-path > div { flex: 1 1 0; padding: 6px 8px; border: 1px solid var(--jp-border-color1);
  border-radius: 4px; }
.rw-path > span { align-self: center; font-size: 18px; }
.rw-path li { list-style: none; padding: 0 6px; margin-top: 2px; color: var(--jp-ui-font-color2); }
.rw-path li.rw-taken { color: var(--jp-ui-font-color0); font-weight: 600; border-radius: 3px;
  background: color-mix(in srgb, var(--rw-blue) 20%, transparent); }
.rw .rw-comparison .rw-table th { white-space: normal; overflow-wrap: normal;
  vertical-align: bottom; }
</style>"""


def path_html(decisions: Iterable[Decision]) -> str:
    def box(decision: Decision) -> str:
        branches = "".join(
            f'<li class="{"rw-taken" * taken}">{"○●"[taken]} {escape(text)}</li>'
            for text, taken in decision.branches
        )
        title = f'<p class="rw-heading">{escape(decision.title)}</p>'
        question = f"<p>{escape(decision.question)}</p>"
        return f'<div>{title}{question}<ul style="margin:0;padding:0">{branches}</ul></div>'

    return f'<div class="rw-path">{"<span>→</span>".join(map(box, decisions))}</div>'


class BoundsView(ChartView):
    """The counts follow a bound while it is dragged. `on_drop` hears where they all end up."""

    def __init__(self, on_drop: Callable[[tuple[float, ...]], object]) -> None:
        super().__init__(height=130, on_drag=self._move)
        self._on_drop = on_drop
        self._histogram: BoundsHistogram | None = None
        self._bounds: list[float] = []

    def show_problem(self, problem: Problem) -> None:
        assert problem.classes
        if self._histogram and self._histogram.problem is problem:
            return  # A result that arrives during a drag must not take the handle back.
        first = self._histogram is None
        self._histogram, self._bounds = BoundsHistogram(problem), list(problem.classes.bounds)
        self.show(self._histogram.chart(self._bounds))
        if first:
            self.marks["bounds"].on_drag_end(lambda *_: self.drop())

    def drop(self) -> None:
        assert self._histogram and self._histogram.problem.classes
        if (bounds := tuple(sorted({*self._bounds}))) != self._histogram.problem.classes.bounds:
            self._on_drop(bounds)

    def _move(self, _: str, index: int, x: float, __: float) -> None:
        assert self._histogram
        self._bounds[index] = self._histogram.bound_at(x)
        self.show(self._histogram.chart(self._bounds))
