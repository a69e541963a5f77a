"""Suppression between two predictors: from three correlations, or for every pair in a table."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from regsel_widgets.analyses.citations import MA
from regsel_widgets.analyses.result import Call, Presenter, Result, TableResult
from regsel_widgets.analyses.running import Run, analysis
from regsel_widgets.core import Floats, FrozenDict
from regsel_widgets.errors import InputError, Note, listing

KINDS = {
    "classical": "Classical suppression",
    "cooperative": "Cooperative suppression",
    "net": "Net suppression",
    "redundancy": "Redundancy",
    "none": "Neither suppression nor redundancy",
}
UNCORRELATED = 0.01  # Predictors that correlate less than this do not affect each other.
ALMOST_NIL = 0.05  # A predictor that correlates less than this with the response is useless alone.
ROUNDING = 1e-12
_SAME = 1 - 1e-10  # Predictors that correlate more than this have no separate weights.


class Solution(NamedTuple):
    beta_1: Floats
    beta_2: Floats
    r2: Floats
    gain: Floats
    kind: NDArray[np.str_]


def solve(r_y1: ArrayLike, r_y2: ArrayLike, r_12: ArrayLike) -> Solution:
    """The regression on two predictors, for whole arrays of possible correlations at once."""
    a, b, c = np.asarray(r_y1, float), np.asarray(r_y2, float), np.asarray(r_12, float)
    beta_1, beta_2 = (a - b * c) / (1 - c**2), (b - a * c) / (1 - c**2)
    r2 = np.minimum(beta_1 * a + beta_2 * b, 1.0)
    gain = r2 - (a**2 + b**2)
    # Swap and flip the predictors so that strong >= weak >= 0.
    strong, weak = np.maximum(abs(a), abs(b)), np.minimum(abs(a), abs(b))
    between = np.where(a * b < 0, -c, c)
    rules = {
        "none": (abs(c) < UNCORRELATED) | (r2 < ALMOST_NIL**2 - ROUNDING),
        "classical": (weak < ALMOST_NIL) & (gain > ROUNDING),
        "cooperative": between < 0,
        "redundancy": between * strong <= weak + ROUNDING,
    }
    return Solution(beta_1, beta_2, r2, gain, np.select(list(rules.values()), list(rules), "net"))


def possible_range(first: float, second: float) -> tuple[float, float]:
    """The values that any one of three correlations can take, given the other two."""
    reach = math.sqrt((1 - first**2) * (1 - second**2))
    return first * second - reach, first * second + reach


def decimals(value: float) -> str:
    """A correlation, weight or R² to three decimals, with a true minus sign."""
    return f"{value:z.3f}".replace("-", "−")


class Suppression(Result, eq=True):
    """`beta` holds the standardised weights, and `gain` is R² − r_y1² − r_y2²."""

    page_class = "regsel_widgets.demos.suppression.page:SuppressionPage"
    frame = None
    works = (MA,)

    r_y1: float
    r_y2: float
    r_12: float
    names: tuple[str, str, str]
    beta: tuple[float, float]
    r2: float
    gain: float
    kind: str

    @property
    def spec(self) -> Call:  # type: ignore[override]
        correlations = self.r_y1, self.r_y2, self.r_12
        return Call("suppression", None, FrozenDict({"names": self.names}), correlations)

    @property
    def enhancement(self) -> bool:
        """Whether the two predictors explain more together than the sum of each alone."""
        return self.gain > ROUNDING

    @property
    def transitive(self) -> bool | None:
        """Whether r_12 has the sign of r_y1·r_y2. None when one of the three is zero."""
        product = self.r_y1 * self.r_y2 * self.r_12
        return product > 0 if product else None

    @property
    def table(self) -> pd.DataFrame:
        columns = {"correlation": [self.r_y1, self.r_y2], "weight": self.beta}
        return pd.DataFrame(columns, index=list(self.names[1:]))

    @property
    def explanation(self) -> str:
        """Why the weights are what they are."""
        y = self.names[0]
        (strong, r_strong, _), (weak, r_weak, weight) = sorted(
            zip(self.names[1:], (self.r_y1, self.r_y2), self.beta, strict=True),
            key=lambda predictor: -abs(predictor[1]),
        )
        if self.kind == "none" and abs(self.r_12) >= UNCORRELATED:
            return f"Together, {strong} and {weak} explain next to nothing of {y}."
        return {
            "none": f"With {strong} and {weak} all but uncorrelated, each weight is about equal to "
            "its correlation.",
            "classical": f"Alone, {weak} says almost nothing about {y}, yet it gets a weight of "
            f"{decimals(weight)}: it cancels a part of {strong} that is unrelated to {y}, and "
            f"takes R² from {decimals(r_strong**2)} to {decimals(self.r2)}.",
            "cooperative": f"Each of {strong} and {weak} cancels a part of the other that is "
            f"unrelated to {y}, so both weights are further from zero than their correlations.",
            "redundancy": f"In part, {strong} and {weak} say the same thing about {y}, so they "
            "share the credit: neither weight is further from zero than its correlation.",
            "net": f"Although {weak} correlates {decimals(r_weak)} with {y}, its weight of "
            f"{decimals(weight)} has the opposite sign: the regression uses it to cancel a part "
            f"of {strong} that is unrelated to {y}.",
        }[self.kind]

    @property
    def transitivity(self) -> str:
        """Whether the predictors correlate as their links with the response suggest."""
        if self.transitive is None:
            return "One correlation is zero, so transitivity does not arise."
        suggested = "positive" if self.r_y1 * self.r_y2 > 0 else "negative"
        return (
            f"Correlation is {'' if self.transitive else 'not '}transitive here: their links with "
            f"{self.names[0]} suggest a {suggested} correlation between the predictors, "
            f"{'and' if self.transitive else 'but'} it is {decimals(self.r_12)}."
        )

    def sample(self, rows: int = 150, seed: int = 0) -> pd.DataFrame:
        """Synthetic standard scores whose correlations are exactly these three."""
        if rows < 4:
            raise InputError(f"Three exact correlations need at least 4 rows, not {rows}.")
        u, v, noise = whiten(np.random.default_rng(seed).standard_normal((rows, 3))).T
        second = self.r_12 * u + math.sqrt(1 - self.r_12**2) * v
        y = self.beta[0] * u + self.beta[1] * second + math.sqrt(1 - self.r2) * noise
        return pd.DataFrame(np.column_stack([y, u, second]), columns=list(self.names))


def whiten(draws: Floats) -> Floats:
    """Adjust columns to have means of exactly 0, variances of 1 and correlations of 0."""
    centred = draws - draws.mean(axis=0)
    return np.linalg.solve(np.linalg.cholesky(np.cov(centred.T)), centred.T).T


def suppression(
    r_y1: float, r_y2: float, r_12: float, *, names: tuple[str, str, str] = ("y", "x1", "x2")
) -> Suppression:
    """Regress a response on two predictors, given their correlations, and name what happens.

    β₁ = (r_y1 − r_y2·r_12)/(1 − r_12²), β₂ likewise, and R² = β₁·r_y1 + β₂·r_y2. `names` are
    those of the response and the two predictors.

    >>> found = suppression(0.520, 0.431, -0.150)
    >>> found.kind, round(found.beta[0], 3), round(found.r2, 3)
    ('cooperative', 0.598, 0.535)
    """
    for name, value in {"r_y1": r_y1, "r_y2": r_y2, "r_12": r_12}.items():
        if not (isinstance(value, Real) and -1 <= value <= 1):
            raise InputError(f"{name} is {value!r}, but a correlation is a number from -1 to 1.")
    if len(names) != 3:
        raise InputError("Give three names: the response, then the two predictors.")
    low, high = possible_range(r_y1, r_y2)
    if (r_12 - r_y1 * r_y2) ** 2 > (1 - r_y1**2) * (1 - r_y2**2) + ROUNDING:
        raise InputError(
            f"No data can have these three correlations. With r_y1 = {r_y1:g} and r_y2 = "
            f"{r_y2:g}, r_12 must lie between {low:z.4f} and {high:z.4f}, but it is {r_12:g}."
        )
    if abs(r_12) == 1:
        raise InputError(
            f"With r_12 = {r_12:g} the two predictors are one and the same, so they have no "
            "separate weights. Choose a value between -1 and 1."
        )
    found = solve(r_y1, r_y2, r_12)
    r_y1, r_y2, r_12 = map(float, (r_y1, r_y2, r_12))
    beta_1, beta_2, r2, gain = map(float, found[:4])
    names = str(names[0]), str(names[1]), str(names[2])
    return Suppression(r_y1, r_y2, r_12, names, (beta_1, beta_2), r2, gain, str(found.kind))


class Suppressors(TableResult):
    page_class = "regsel_widgets.demos.suppression.page:SuppressorsPage"
    works = (MA,)

    table: pd.DataFrame
    _left_out: tuple[Note, ...]

    @property
    def own_notes(self) -> Iterable[Note]:
        return self._left_out

    def pair(self, position: int) -> Suppression:
        row = self.table.iloc[position]
        response, first, second = map(str, (self.frame.response.label, row["first"], row["second"]))
        return suppression(row["r_y1"], row["r_y2"], row["r_12"], names=(response, first, second))


class PairTable(pd.DataFrame, Presenter):
    """A DataFrame that `report` and `code` take. What is made from it is a plain DataFrame."""

    _metadata = ["result"]  # noqa: RUF012 (how pandas lets a subclass hold an attribute)
    result: Suppressors

    def presented(self) -> tuple[Suppressors, None]:
        return self.result, None


@analysis
def find_suppressors(run: Run) -> PairTable:
    """Regress the response on each pair of predictors, and list the pairs, strongest first.

    `first` is the one that correlates more with the response. `strength` is the part of R² that
    is owed to suppression: `gain` (R² − r_y1² − r_y2²) for the classical and cooperative kinds,
    all that `second` adds for the net kind, and otherwise 0. `attrs["notes"]` says what was left
    out.
    """
    frame, design = run.frame, run.frame.design
    if design.n < 4:
        raise InputError(f"Two predictors fit {design.n} rows exactly. At least 4 are needed.")
    unit = design.reduction.r  # Its columns' inner products are the correlations.
    terms = [t for t in frame.terms if len(t.columns) == 1 and unit[:, t.columns[0]].any()]
    notes, kept = list[Note](), {term.name for term in terms}
    if unfit := [name for name in design.names if name not in kept]:
        text = f"Left out {listing(unfit)}: constant, or with more than two levels."
        notes.append(Note("columns_left_out", text, unfit))
    columns = unit[:, [term.columns[0] for term in terms]]
    r_y = (unit[:, -1] @ columns).clip(-1, 1)
    order = np.argsort(-abs(r_y), kind="stable")
    first, second = (order[side] for side in np.triu_indices(len(terms), 1))
    r_12 = (columns.T @ columns)[first, second]
    labels = pd.Series([term.labels[0] for term in terms], dtype=object).to_numpy()
    if (same := abs(r_12) > _SAME).any():
        twins = map("{} with {}".format, labels[first[same]], labels[second[same]])
        notes.append(Note("dependency", f"Left out {listing(twins)}: perfectly correlated."))
        first, second, r_12 = first[~same], second[~same], r_12[~same]
    if not len(first):
        lead = "Suppression needs two different predictors that are numbers or have two levels."
        raise InputError(" ".join([lead, *frame.notes, *notes]))

    found = solve(r_y[first], r_y[second], r_12)
    strength = np.select(
        [np.isin(found.kind, ["classical", "cooperative"]), found.kind == "net"],
        [found.gain, found.r2 - r_y[first] ** 2],
    )
    pairs = pd.DataFrame(
        {"first": labels[first], "second": labels[second], "kind": found.kind, "strength": strength}
        | {"r_y1": r_y[first], "r_y2": r_y[second], "r_12": r_12}
        | {"beta_1": found.beta_1, "beta_2": found.beta_2, "r2": found.r2, "gain": found.gain}
    ).sort_values(["strength", "gain"], ascending=[False, True], ignore_index=True)
    table = PairTable(pairs, copy=True)
    table.result = Suppressors(run.call, frame, pairs, tuple(notes))
    table.attrs = {"response": frame.response.label, "notes": tuple(map(str, table.result.notes))}
    return table
