"""Notes and errors as data, and the wording that they share."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self


class Note(str):
    """A sentence for the user, with its `kind`, the `columns` that it concerns, and a `remedy`.

    The remedy names each option in braces, as in "Give {max_size}." As a string, the note has
    Python's keywords there. `worded` puts a control's label or a command's flag in their place.
    """

    kind: str
    text: str
    columns: tuple[Hashable, ...]
    remedy: str

    def __new__(
        cls, kind: str, text: str, columns: Iterable[Hashable] = (), remedy: str = ""
    ) -> Self:
        note = super().__new__(cls, _worded(text, remedy, {}))
        note.kind, note.text, note.columns, note.remedy = kind, text, tuple(columns), remedy
        return note

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.kind, self.text, self.columns, self.remedy

    def worded(self, names: Mapping[str, str]) -> str:
        return _worded(self.text, self.remedy, names)


class _OptionNames(dict[str, str]):
    def __missing__(self, keyword: str) -> str:
        return keyword


def _worded(text: str, remedy: str, names: Mapping[str, str]) -> str:
    return " ".join(filter(None, [text, remedy.format_map(_OptionNames(names))]))


def verbatim(text: object) -> str:
    """The user's own text, for use within a remedy."""
    return str(text).replace("{", "{{").replace("}", "}}")


class InputError(ValueError):
    """Something that the user can put right. Its `note` names the cause and the remedy."""

    def __init__(
        self, text: str, remedy: str = "", kind: str = "input", columns: Iterable[Hashable] = ()
    ) -> None:
        self.note = Note(kind, text, columns, remedy)
        super().__init__(str(self.note))


class UnknownKeyword(InputError, TypeError):
    """A keyword that would have no effect."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items as prose, "a, b and c", counting those past the first `most`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """Give "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
