"""The one way to run an analysis: from its arguments to a table, a watch and a record."""

import functools
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar, cast

import pandas as pd

from regsel_widgets.analyses.failures import explain, within_memory
from regsel_widgets.analyses.result import Call
from regsel_widgets.checks import check_count, check_keywords
from regsel_widgets.core import Failure, FrozenDict, Name, Watch
from regsel_widgets.core.watch import Listener, Progress
from regsel_widgets.design.build import Table
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import TABLE_KEYWORDS, Names, TableSpec

QUIET_FOR = 1.0  # seconds before a progress bar appears

Returned = TypeVar("Returned", covariant=True)


@dataclass(frozen=True)
class Run:
    """One run of an analysis. `options` are those that differ from their defaults."""

    function: str
    table: Table
    options: FrozenDict
    watch: Watch

    @property
    def frame(self) -> ModelFrame:
        return self.table.frame

    @property
    def call(self) -> Call:
        return Call(self.function, self.frame.spec, self.options)


class Analysis(Protocol[Returned]):
    def __call__(
        self, data: pd.DataFrame, response: Name, predictors: Names = None, **keywords: Any
    ) -> Returned: ...

    def on(self, table: Table, watch: Watch | None = None, **options: Any) -> Returned:
        """The same for a Table, whose model frame several analyses can share."""


def analysis(body: Callable[..., Returned]) -> Analysis[Returned]:
    """Make `body(run, **options)` a public function of `(data, response, predictors=None, ...)`.

    That function also takes the table's keywords, `progress` and `cancel`. It refuses any other
    keyword, and records the call.
    """
    _, *parameters = inspect.signature(body).parameters.values()
    named = {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}

    def on(table: Table, watch: Watch | None = None, **options: Any) -> Returned:
        if len(named) == len(parameters):
            check_keywords(body.__name__, options, [*named, *TABLE_KEYWORDS, "progress", "cancel"])
        options = {k: list(v) if isinstance(v, Iterator) else v for k, v in options.items()}
        # `n_jobs` changes no result.
        given = {k: v for k, v in options.items() if k != "n_jobs" and not _is_default(k, v, named)}
        try:
            run = Run(body.__name__, table, FrozenDict(given), watch or Watch())
            with within_memory():
                return body(run, **options)
        except Failure as failure:
            raise explain(failure, table.frame) from None

    def public(
        data: pd.DataFrame,
        response: Name,
        predictors: Names = None,
        *,
        progress: bool | Listener = True,
        cancel: threading.Event | None = None,
        **keywords: Any,
    ) -> Returned:
        spec = TableSpec(response, predictors, **take_table_keywords(keywords))
        with watching(progress, cancel) as watch:
            return on(Table(data, spec), watch, **keywords)

    *shared, _ = inspect.signature(public).parameters.values()
    shared += [inspect.Parameter(k, shared[-1].kind, default=None) for k in TABLE_KEYWORDS]
    shown = sorted([*shared[:3], *parameters, *shared[3:]], key=lambda each: each.kind)
    functools.update_wrapper(public, body)
    vars(public).update(on=on, __signature__=inspect.signature(body).replace(parameters=shown))
    return cast(Analysis[Returned], public)


def take_table_keywords(keywords: dict[str, Any]) -> dict[str, Any]:
    """Remove those that describe the table, and give them."""
    return {name: keywords.pop(name) for name in TABLE_KEYWORDS if name in keywords}


def _is_default(name: str, value: object, defaults: dict[str, Any]) -> bool:
    return name in defaults and type(value) is type(defaults[name]) and value == defaults[name]


def check_jobs(n_jobs: int | None) -> None:
    if n_jobs not in (None, -1):
        check_count("n_jobs", n_jobs, most=1024)


def with_threads(watch: Watch, n_jobs: int | None) -> Watch:
    """None and -1 mean every core that this process may use."""
    check_jobs(n_jobs)
    return replace(watch, threads=_cores() if n_jobs is None or n_jobs == -1 else n_jobs)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def watching(progress: bool | Listener, cancel: threading.Event | None) -> Iterator[Watch]:
    """A Watch for a public function. `progress=True` shows a bar once the work proves slow."""
    watch = Watch(cancel=cancel)
    bars: list[Any] = []

    def draw(update: Progress) -> None:
        if watch.elapsed < QUIET_FOR:
            return
        if not bars:
            bars.append(_progress_bar())
        bars[0].n = update.fraction
        bars[0].set_description_str(update.message)

    watch.listener = draw if progress is True else progress or None
    try:
        yield watch
    finally:
        for bar in bars:
            bar.close()


def _progress_bar() -> Any:
    from tqdm import auto, notebook

    options: dict[str, Any] = {"total": 1.0, "leave": False, "bar_format": "{desc} {bar} {elapsed}"}
    if not issubclass(auto.tqdm, notebook.tqdm):
        return auto.tqdm(**options)
    from IPython.display import display

    # It is shown with no text form, or a notebook's test would fail on a slow machine.
    bar = notebook.tqdm(display=False, **options)
    view = {k: v for k, v in bar.container._repr_mimebundle_().items() if k != "text/plain"}
    display(view, raw=True)
    bar.displayed = True
    return bar
