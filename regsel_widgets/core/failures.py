"""Why a computation has no answer, as data. `analyses.failures` has the message for each cause."""

from typing import Any


class Failure(Exception):
    def __init__(self, cause: str, **facts: Any) -> None:
        super().__init__(cause)
        self.cause, self.facts = cause, facts
