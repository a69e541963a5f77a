"""Progress, time limits and cancellation, for any work that may take long."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from regsel_widgets.core.failures import Failure

REPORT_EVERY = 0.25  # seconds


class Stop(NamedTuple):
    """Why work is incomplete. `seconds` is the time limit that it reached."""

    reason: Literal["cancelled", "time_limit", "running", "shortlist"]
    seconds: float | None = None


CANCELLED, RUNNING = Stop("cancelled"), Stop("running")


@dataclass(frozen=True)
class Progress:
    """`so_far()`, where given, makes the best result that is known at this moment."""

    message: str
    fraction: float
    so_far: Callable[[], Any] | None = None


Listener = Callable[[Progress], object]


@dataclass
class Watch:
    """Long work asks `stopped` and calls `report` between short chunks, on up to `threads`."""

    time_limit: float | None = None
    listener: Listener | None = None
    cancel: threading.Event | None = None
    threads: int = 1
    started: float = field(default_factory=time.monotonic)
    message: str | Callable[[float], str] = ""  # It may depend on the share that is done.
    make_result: Callable[[Any], Any] | None = None
    _reported: float = 0.0

    def within(self, time_limit: float | None) -> "Watch":
        return replace(self, time_limit=time_limit)

    def stage(
        self, message: str | Callable[[float], str], make_result: Callable[[Any], Any] | None = None
    ) -> "Watch":
        """The watch for one part of the work. `make_result` turns its state into a result."""
        return replace(self, message=message, make_result=make_result)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def stopped(self) -> Stop | None:
        if self.cancel is not None and self.cancel.is_set():
            return CANCELLED
        late = self.elapsed > (self.time_limit or math.inf)
        return Stop("time_limit", self.time_limit) if late else None

    def check(self) -> None:
        """For work that has no partial result: raise if it must stop."""
        if stop := self.stopped:
            raise Failure("stopped", stop=stop)

    def report(self, fraction: float = 0.0, state: Callable[[], Any] | None = None) -> None:
        """Pass on progress, a few times a second. Time used up counts as progress too."""
        if self.listener and self.elapsed - self._reported >= REPORT_EVERY:
            used, make = self.elapsed / (self.time_limit or math.inf), self.make_result
            so_far = (lambda: make(state())) if make and state else None
            message = self.message(fraction) if callable(self.message) else self.message
            self.listener(Progress(message, min(max(fraction, used), 1.0), so_far))
            self._reported = self.elapsed

    def announce(self, message: str) -> None:
        if self.listener:
            self.listener(Progress(message, 0.0))
