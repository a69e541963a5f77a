"""Checks on the options of an analysis. Each message names its option as a remedy does."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real

from regsel_widgets.errors import InputError, UnknownKeyword, listing, verbatim


def refusal(option: str, predicate: str) -> InputError:
    return InputError("", f"{{{option}}} {verbatim(predicate)}", "option")


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise refusal(name, f"cannot be {value!r}. Choose from {listing(choices, most=30)}.")


def check_keywords(function: str, given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        takes = f"It takes {listing(known, most=40)}." if known else "It takes none."
        raise UnknownKeyword(f"{function} has no option {unknown[0]!r}. {takes}")


def check_count(name: str, value: object, least: int = 1, most: float = math.inf) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and isinstance(value, Real) and least <= float(value) <= most):
        span = f"{least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise refusal(name, f"must be a whole number, {span}, not {value!r}.")


def check_number(
    name: str,
    value: object,
    *,
    above: float = -math.inf,
    least: float = -math.inf,
    below: float = math.inf,
    infinite: bool = False,
) -> None:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (above < number and least <= number and (number < below or infinite)):
        bounds = {"above": above, "at least": least, "below": below}
        span = listing(f"{word} {at:g}" for word, at in bounds.items() if math.isfinite(at))
        raise refusal(name, f"must be a number {span}, not {value!r}.")
