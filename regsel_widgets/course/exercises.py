"""Exercises that a notebook checks by itself.

A tutorial defines them in a cell whose source is hidden, so the student's cell holds only
`first.check(...)`. Its last cell calls `Exercise.verify(globals())`, so that running the notebook
as a test also proves that each solution passes its check.
"""

import ast
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from inspect import cleandoc
from typing import Any

from regsel_widgets.errors import InputError
from regsel_widgets.formatting import NO_MATH


@dataclass(frozen=True, repr=False)
class Feedback:
    """What an exercise says to the student. It is true only for a right answer."""

    text: str
    right: bool = False
    code: str = ""

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return f"{self.code}\n\n{self.text}".strip()

    def _repr_html_(self) -> str:
        code = f"<pre>{escape(self.code)}</pre>" if self.code else ""
        return f'<div class="{NO_MATH}">{code}<p>{escape(self.text)}</p></div>'


class Exercise:
    """A question whose answer is a number, a word or a set of names.

    A number may be off by `within`. Words and names match in any case, and names in any order.
    `solution` is Python code that ends in an expression for the answer. `why` is shown with the
    solution and after a right answer.

    >>> half = Exercise(0.5, within=0.01, hint="Divide.", solution="1 / 2")
    >>> half.check(2)
    ✗ Not yet. Hint: Divide.
    >>> half.check(0.504)
    ✓ Right.
    """

    def __init__(
        self,
        answer: float | str | Collection[str],
        *,
        hint: str,
        solution: str,
        why: str = "",
        within: float = 1e-9,
    ) -> None:
        self._answer, self._within = answer, within
        self._hint, self._solution, self._why = hint, cleandoc(solution), why

    def check(self, answer: Any = ...) -> Feedback:
        """Judge an answer. No answer, `...` or `None`, is no error."""
        if answer is ... or answer is None:
            return Feedback("Not answered yet: put your answer in place of the three dots.")
        try:
            right = self._matches(answer)
        except (TypeError, ValueError):
            return Feedback(f"✗ The answer is {self._form()}. Hint: {self._hint}")
        if right:
            return Feedback(f"✓ Right. {self._why}".strip(), right=True)
        return Feedback(f"✗ Not yet. Hint: {self._hint}")

    def hint(self) -> Feedback:
        return Feedback(f"Hint: {self._hint}")

    def solution(self) -> Feedback:
        """The code that works the answer out, the answer, and the reason."""
        answer = self._answer
        if isinstance(answer, Collection) and not isinstance(answer, str):
            answer = ", ".join(sorted(answer)) or "no names at all"
        return Feedback(f"Answer: {answer}. {self._why}".strip(), code=self._solution)

    @staticmethod
    def verify(namespace: Mapping[str, Any]) -> None:
        """Run the solution of each exercise in `namespace`, and raise if one fails its check."""
        exercises = {
            value: name
            for name, value in namespace.items()
            if isinstance(value, Exercise) and not name.startswith("_")
        }
        if not exercises:
            raise InputError("There are no exercises here. Run the cell that defines them first.")
        for exercise, name in exercises.items():
            value = _last_value(exercise._solution, dict(namespace))
            if not exercise.check(value):
                raise AssertionError(f"The solution of {name} gives {value!r}, which is refused.")
        print(f"Solutions that pass their checks: {len(exercises)}")

    def __repr__(self) -> str:
        return f"An exercise whose answer is {self._form()}. Use .check(), .hint() or .solution()."

    def _matches(self, answer: Any) -> bool:
        if isinstance(self._answer, str):
            return _word(answer) == _word(self._answer)
        if isinstance(self._answer, Collection):
            return _names(answer) == _names(self._answer)
        return abs(float(answer) - self._answer) <= self._within * (1 + 1e-9)

    def _form(self) -> str:
        if isinstance(self._answer, str):
            return "a word in quotes"
        if isinstance(self._answer, Collection):
            return 'a list of names, like ["a", "b"]'
        return "one number"


def _word(answer: object) -> str:
    if not isinstance(answer, str):
        raise TypeError
    return answer.strip().casefold()


def _names(answer: Iterable[object]) -> set[str]:
    names = re.split(r",| and ", answer) if isinstance(answer, str) else answer
    return {_word(name) for name in names} - {""}


def _last_value(code: str, namespace: dict[str, Any]) -> object:
    """Run code as a notebook runs a cell, and give the value of its last line."""
    *steps, last = map(ast.unparse, ast.parse(code).body)
    exec("\n".join(steps), namespace)
    return eval(last, namespace)
