"""Background work, of which only the newest request counts."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from traitlets import Bool, HasTraits, Instance, Int

from regsel_widgets.core import Watch
from regsel_widgets.core.watch import Progress

# Held by whichever thread changes state or draws: cells, callbacks and workers all may.
LOCK = threading.RLock()

GRACE = 0.15  # seconds: work this quick is finished before `start` returns, and shows no progress
PARTIAL_EVERY = 1.5  # seconds


@dataclass(eq=False)
class _Run:
    work: Callable[[Watch], Any]
    cancel: threading.Event = field(default_factory=threading.Event)
    finished: threading.Event = field(default_factory=threading.Event)
    thread: threading.Thread | None = None
    progress: Progress = field(default_factory=lambda: Progress("Working", 0.0))
    next_partial: float = 0.0
    value: Any = None
    error: Exception | None = None


class Job(HasTraits):
    """Runs work on a thread, and calls `deliver(value, error)` unless newer work has replaced it.

    Results so far are delivered too. `progress` is None whenever nothing is running, and
    `cancelled` tells whether what was last delivered had been cut short by `cancel`.
    """

    progress = Instance(Progress, allow_none=True)
    cancelled = Bool(False)

    def __init__(self, deliver: Callable[[Any, Exception | None], object]) -> None:
        super().__init__()
        self._deliver = deliver
        self._run: _Run | None = None
        self._unfinished: _Run | None = None

    def start(self, work: Callable[[Watch], Any], grace: float = GRACE) -> None:
        with LOCK:
            self.cancel()
            self._note_cancelled(None)
            run = self._run = _Run(work)
            run.thread = threading.Thread(target=self._work, args=(run,), name="regsel")
            run.thread.daemon = True
            run.thread.start()
            if run.finished.wait(grace):
                self._finish(run)
            else:
                self.progress = run.progress

    def cancel(self) -> None:
        """Ask the work to end early. What it has by then is still delivered."""
        if run := self._run:
            run.cancel.set()

    def again(self) -> None:
        """Start the cancelled work afresh."""
        with LOCK:
            if self._unfinished:
                self.start(self._unfinished.work)

    def abandon(self) -> None:
        """End the work, and deliver nothing."""
        with LOCK:
            self.cancel()
            self._run = self.progress = None
            self._note_cancelled(None)

    def wait(self, timeout: float | None = None) -> None:
        while (run := self._run) and run.thread is not threading.current_thread():
            if not run.finished.wait(timeout):
                return
            self._finish(run)
        with LOCK:  # Another thread may be in the middle of delivering.
            pass

    def _note_cancelled(self, run: _Run | None) -> None:
        self._unfinished, self.cancelled = run, run is not None

    def _work(self, run: _Run) -> None:
        watch = Watch(listener=lambda update: self._report(run, watch, update), cancel=run.cancel)
        try:
            run.value = run.work(watch)
        except Exception as error:
            run.error = error
        run.finished.set()
        try:
            self._finish(run)
        except Exception:  # A thread's traceback would land in whichever cell ran last.
            logging.getLogger("regsel_widgets").exception("Showing a result failed")

    def _report(self, run: _Run, watch: Watch, update: Progress) -> None:
        run.progress = update
        # Never wait for the lock here: its holder may be waiting for this work.
        if not LOCK.acquire(blocking=False):
            return
        try:
            if run is self._run:
                self.progress = update
                if update.so_far and watch.elapsed >= run.next_partial:
                    began = watch.elapsed
                    self._deliver(update.so_far(), None)
                    took = watch.elapsed - began
                    run.next_partial = watch.elapsed + max(PARTIAL_EVERY, 10 * took)
        finally:
            LOCK.release()

    def _finish(self, run: _Run) -> None:
        with LOCK:
            if run is self._run:
                self._run = None
                self._note_cancelled(run if run.cancel.is_set() else None)
                try:
                    self._deliver(run.value, run.error)
                finally:
                    if self._run is None:
                        self.progress = None


class Computation(HasTraits):
    """The `value` or the `error` of some work, for the latest `request` that was asked of it.

    `revision` rises whenever one arrives, which may be a result so far.
    """

    revision = Int(0)

    def __init__(self) -> None:
        super().__init__()
        self.job = Job(self._deliver)
        self.request: Any = None
        self.value: Any = None
        self.error: Exception | None = None

    def ask(self, request: Any, compute: Callable[[Any, Watch], Any]) -> None:
        """Start `compute(request, watch)`, unless that was done for an equal request."""
        with LOCK:
            if request != self.request:
                self.forget()
                self.request = request
                self.job.start(lambda watch: compute(request, watch))

    def forget(self) -> None:
        with LOCK:
            self.request = self.value = self.error = None
            self.job.abandon()

    def wait(self) -> Any:
        self.job.wait()
        if self.error:
            raise self.error
        return self.value

    def _deliver(self, value: Any, error: Exception | None) -> None:
        self.value, self.error = value, error
        self.revision += 1
