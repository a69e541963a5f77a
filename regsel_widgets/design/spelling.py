"""Refuses a formula that formulaic would read otherwise than its writer meant, or never finish."""

import math
import re

from regsel_widgets.errors import InputError

MOST_TERMS = 1000

_QUOTED = re.compile(r"""`[^`]*`|'[^']*'|"[^"]*\"""")
_CALL = re.compile(r"[\w.]+\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\}")
_GROUP = re.compile(r"\(([^()]*)\)")


def skeleton(text: str) -> str:
    """The formula's own operators, with each quoted name and each call reduced to a letter."""
    text, changed = _QUOTED.sub("q", text), 1
    while changed:
        text, changed = _CALL.subn("f", text)
    return text


def check_spelling(text: str, dot: int) -> None:
    """`dot` is the number of columns that "." stands for."""
    left, _, right = text.partition("~")
    if not left.strip():
        raise InputError(f"The formula {text!r} has no response. Write it as 'y ~{right}'.")
    bare = _QUOTED.sub("q", text)
    if bare.count("^") > skeleton(bare).count("^"):
        raise InputError(f"In {text!r}, ^ is not a power. Write ** in its place, as in I(x**2).")
    if re.search(r"\*\*|\^", skeleton(left)):
        raise InputError(f"The power on the left of {text!r} needs I(), as in I(y**2).")
    rest, changed = skeleton(right).replace("**", "^").replace(" ", ""), 1
    while changed:
        rest, changed = _GROUP.subn(lambda group: f"#{_count(group[1], dot, text)}", rest)
    if _count(rest, dot, text) > MOST_TERMS:
        raise InputError(
            f"The formula {text!r} makes more than the limit of {MOST_TERMS:,} terms. Use fewer "
            "predictors, or interactions of a lower order."
        )


def _count(expression: str, dot: int, text: str) -> int:
    """The terms that an expression without brackets makes. "#7" is a part that makes 7."""

    def of_power(operand: str) -> int:
        base, _, power = operand.partition("^")
        count = max(dot, 2) if base == "." else int(base[1:]) if re.fullmatch(r"#\d+", base) else 1
        if power and count == 1:
            raise InputError(
                f"In {text!r}, a power of one term is that term again. For its square, write "
                "I(x**2)."
            )
        orders = range(1, min(int(power), count, 20) + 1) if power.isdecimal() else [1]
        return min(sum(math.comb(count, order) for order in orders), 10 * MOST_TERMS)

    def of_product(part: str) -> int:
        crossed = (math.prod(map(of_power, each.split(":"))) for each in part.split("*"))
        return math.prod(count + 1 for count in crossed) - 1

    added = [part.partition("-")[0] for part in expression.split("+")]
    return sum(of_product(part) for part in added if part not in ("", "0", "1"))
