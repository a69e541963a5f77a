"""The page that `regsel app` serves."""

import ipywidgets as w

from regsel_widgets.demos.lord.widget import LordsParadoxDemo
from regsel_widgets.demos.suppression.widget import SuppressionDemo
from regsel_widgets.widgets.view import View
from regsel_widgets.widgets.workbench import Workbench

_DEMOS = {"Lord's paradox": LordsParadoxDemo, "Suppression": SuppressionDemo}


class App(View):
    def __init__(self, file: str | None = None) -> None:
        super().__init__()
        self.layout.max_width, self.layout.margin = "1250px", "0 auto"
        self.layout.width = "100%"
        pages = [Workbench(file), *(w.VBox() for _ in _DEMOS)]
        self.tabs = w.Tab(pages, titles=["Workbench", *_DEMOS])
        self.on(self.tabs, self._build_demo, "selected_index")
        self.arrange(self.tabs)

    def _build_demo(self) -> None:
        index = self.tabs.selected_index
        if not (page := self.tabs.children[index]).children:
            page.children = [_DEMOS[self.tabs.titles[index]]()]
