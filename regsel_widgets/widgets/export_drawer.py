"""Downloads: the report, the script, and each table and chart of the tab in front."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from regsel_widgets.core import Watch
from regsel_widgets.export.code import code
from regsel_widgets.export.files import to_csv
from regsel_widgets.formatting import clip_text
from regsel_widgets.pages.chart import Chart
from regsel_widgets.state.jobs import Job
from regsel_widgets.widgets.chart_view import visible_charts
from regsel_widgets.widgets.controls import Form, JobBar, menu, offer
from regsel_widgets.widgets.panels.panel import Panel
from regsel_widgets.widgets.parts import row
from regsel_widgets.widgets.transfer import Download

Maker = Callable[[Watch], bytes]


class ExportDrawer(Form):
    """`show(panel)` lists what that panel has now. A file is made when it is chosen."""

    def __init__(self) -> None:
        super().__init__()
        self.add_class("rw-drawer")
        self.choice, self.link, self.job = menu("Save", width=340), Download(), Job(self._deliver)
        self._files: dict[str, tuple[str, Maker]] = {}
        self.on_edit(self.choice, self._make)
        self.on_close(self.job.abandon)
        self.arrange(row(self.choice, self.link, JobBar(self.job)))

    def show(self, panel: Panel) -> None:
        """A link made for earlier settings is withdrawn."""
        self.job.abandon()
        self.link.clear()
        self._files = {}
        result, model = panel.shown
        if result is not None:
            self._files["Report (HTML)"] = "report.html", partial(_report, result, model)
            self._files["Script (Python)"] = "analysis.py", partial(_script, panel.subject)
            for name, table in panel.tables().items():
                self._files[f"Table: {name} (CSV)"] = _file(name, "csv"), partial(_table, table)
            for chart in visible_charts(panel):
                name = chart.title or " against ".join(filter(None, [chart.y.label, chart.x.label]))
                label = f"Chart: {clip_text(name, 70)} (PNG)"
                self._files[label] = _file(name, "png"), partial(_chart, chart)
        prompt = "choose a file…" if self._files else "nothing yet"
        with self.mirroring():
            offer(self.choice, [(prompt, None), *((label, label) for label in self._files)], None)

    def _make(self, label: str | None) -> None:
        self.job.abandon()
        self.link.clear()
        if label:
            name, make = self._files[label]
            self.job.start(lambda watch: (name, make(watch)))

    def _deliver(self, made: Any, error: Exception | None) -> None:
        if error:
            self.show_error(error)
        elif isinstance(made, tuple):
            with self.guard():
                self.link.offer(*made)


def _file(name: str, ending: str) -> str:
    return f"{re.sub(r'[^0-9A-Za-z]+', '_', name).strip('_')[:60] or 'chart'}.{ending}"


def _report(result: Any, model: Any, watch: Watch) -> bytes:
    from regsel_widgets.export.report import render

    return render(result, model, watch).encode()


def _script(subject: Any, _: Watch) -> bytes:
    return code(subject, standalone=True).encode()


def _table(table: Any, _: Watch) -> bytes:
    return to_csv(table)


def _chart(chart: Chart, _: Watch) -> bytes:
    from regsel_widgets.export.figures import figure, png

    return png(figure([chart]))
