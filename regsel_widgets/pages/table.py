"""One line on the table and what the user has done to it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from regsel_widgets.core import Name
from regsel_widgets.design.build import is_formula
from regsel_widgets.design.spec import TableSpec
from regsel_widgets.errors import counted, listing


def table_sentence(
    data: pd.DataFrame,
    spec: TableSpec,
    predictors: Sequence[Name],
    include: Sequence[Name],
    used: int,
) -> str:
    transforms = spec.transforms

    def label(name: Name) -> str:
        text = f"{transforms[name]}({name})" if name in transforms else str(name)
        marks = ["factor"] * (name in spec.factors) + ["forced in"] * (name in include)
        return f"{text} [{', '.join(marks)}]" if marks else text

    rows = counted(len(data), "row")
    parts = [f"{rows}." if used == len(data) else f"{used:,} of {rows} used."]
    if not is_formula(data, spec.response):
        names = f": {listing(map(label, predictors), 16)}" if predictors else ""
        parts.append(f"{counted(len(predictors), 'predictor')}{names}.")
    if spec.where:
        parts.append(f"Only rows with {listing(_rule(*pair) for pair in spec.where.items())}.")
    if spec.weights is not None:
        parts.append(f"Weighted by {spec.weights}.")
    return " ".join(parts)


def _rule(name: Name, rule: Any) -> str:
    if isinstance(rule, list) or len(rule) != 2:
        return f"{name} among {listing(sorted(rule, key=str))}"
    low, high = (str(end).removesuffix(".0") for end in rule)
    start, end = f" from {low}" * (rule[0] is not None), f" up to {high}" * (rule[1] is not None)
    return f"{name}{start}{end}"
