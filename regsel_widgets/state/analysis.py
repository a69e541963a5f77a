"""What the panels share: the Store, and the subset search, which runs when one of them needs it."""

from typing import Any

import traitlets as t

from regsel_widgets.analyses.failures import explained, within_memory
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.running import with_threads
from regsel_widgets.analyses.subsets import Subsets, find_subsets
from regsel_widgets.core import Bools, Name, Watch
from regsel_widgets.core.subsets import Space
from regsel_widgets.design.spec import Names, without_none
from regsel_widgets.state.columns import Columns
from regsel_widgets.state.jobs import LOCK, Computation
from regsel_widgets.state.store import Store


class Analysis(t.HasTraits):
    """`revision` rises when the Store changes, and when the search has something new to show."""

    revision = t.Int(0)

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store, self.columns, self.search = store, Columns(store), Computation()
        self._finished: Subsets | None = None
        self._picked_model: tuple[object, Model] | None = None
        store.observe(self._follow, "revision")
        self.search.observe(self._follow, "revision")

    def start_search(self) -> None:
        """Unless it has been started for these settings."""
        with LOCK:
            self.search.ask(self._request(), self._compute)

    def wait(self) -> Subsets:
        """The search's result for these settings. Its error, if it had one, is raised."""
        self.start_search()
        result: Subsets = self.search.wait()
        return result

    @property
    def picked(self) -> tuple[Name, ...] | None:
        """The terms that the user picked, unless they are the rule's choice."""
        picked, found = self.store.settings.picked, self.search.value
        if picked is None or (found and (found.frame.subset(picked) == found.search.subset).all()):
            return None
        return picked

    @property
    def subset(self) -> Bools | None:
        """That of the selected model; None while there is no search to tell."""
        picked, found = self.store.settings.picked, self.search.value
        if picked is not None:
            return self.store.table.frame.subset(picked)
        return found and found.search.subset

    def is_selected(self, subset: Bools) -> bool:
        return (selected := self.subset) is not None and bool((selected == subset).all())

    @property
    def model(self) -> Model | None:
        """The user's pick, or else the rule's choice; None until the search has a result."""
        found: Subsets | None = self.search.value
        if found is None or self.picked is None:
            return found.best if found else None
        if self._picked_model is None or self._picked_model[0] != (found, self.picked):
            self._picked_model = (found, self.picked), found.model(self.picked)
        return self._picked_model[1]

    def pick(self, terms: Names) -> None:
        """Select the model of these terms. None returns to the rule's choice."""
        if terms is not None:
            frame = self.store.table.frame
            with explained(frame):
                Space.of(frame.design).fit_one(subset := frame.subset(terms))
            terms = frame.design.names_in(subset)
        self.store.update(picked=terms)

    def close(self) -> None:
        self.store.unobserve(self._follow, "revision")
        self.search.forget()

    def _request(self) -> tuple[Any, ...]:
        settings = self.store.settings
        options = settings.search.in_force() | without_none(include=settings.include or None)
        return self.store.table, options, settings.search.n_jobs

    @within_memory()
    def _compute(self, request: tuple[Any, ...], watch: Watch) -> Subsets:
        table, options, n_jobs = request
        return find_subsets(table.frame, options, with_threads(watch, n_jobs), self._finished)

    def _follow(self, _: object) -> None:
        if self.search.request != self._request():
            self.search.forget()
        elif self.search.value and not self.search.job.cancelled:
            self._finished = self.search.value  # The next search reuses what it can of this one.
        self.revision += 1
