"""How kernels are compiled. numba is imported only when one is first needed."""

import math
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# `_nrt` is private to numba, which pyproject.toml therefore bounds, and a test checks its effect.
# Without it a kernel cannot allocate, and counts no references on its way through a call.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_FAST_MATH = {"reassoc", "contract", "nsz"}
_INTERPRETED = 60_000  # multiplications, which Python does in less time than numba takes to load

_lock = threading.Lock()
_unregistered: list[Callable[..., Any]] = []


class Kernel:
    """An entry point, called from Python and cached on disk.

    One that can state a call's `work` runs its first, small calls as plain Python. It is compiled
    without fast math, so that both ways give the same bits.
    """

    def __init__(
        self, function: Callable[..., Any], work: Callable[..., int] | None = None
    ) -> None:
        self.function, self._work, self._allowance = function, work, float(_INTERPRETED)
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        function = self._dispatcher
        if function is None:
            self._allowance -= self._work(*arguments) if self._work else math.inf
            function = self.function if self._allowance >= 0 else self.dispatcher
        if function is not self.function:
            return function(*arguments)
        with np.errstate(all="ignore"):  # As in compiled code. NUMBA_DISABLE_JIT comes here too.
            return function(*arguments)

    @property
    def dispatcher(self) -> Any:
        import numba
        from numba.extending import register_jitable

        with _lock:
            while _unregistered:
                register_jitable(**_OPTIONS)(_unregistered.pop())
            if self._dispatcher is None:
                # numba checks only the entry point's file, though what it calls is compiled in.
                sources = map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))
                self.function.__qualname__ += f"_{zlib.crc32(b''.join(sources)):08x}"
                fast = False if self._work else _FAST_MATH
                compile_ = numba.njit(cache=True, nogil=True, fastmath=fast, **_OPTIONS)
                self._dispatcher = compile_(self.function)
        return self._dispatcher

    @property
    def is_loaded(self) -> bool:
        """Whether it has been called. The first call loads it from the cache, or compiles it."""
        return self._dispatcher is not None


def kernel(function: Callable[..., Any]) -> Kernel:
    return Kernel(function)


def inner(function: Function) -> Function:
    """A part of a kernel. It is compiled with the kernel that calls it."""
    _unregistered.append(function)
    return function
