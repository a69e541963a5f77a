"""How often intervals hold, on synthetic tables. Run as `python -m benchmarks.coverage`.

It prints the tables in docs/validation.md.
"""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

import regsel_widgets as rw

SEED = 1


def predictors(n, k, correlation, rng):
    covariance = correlation ** np.abs(np.subtract.outer(range(k), range(k)))
    return rng.standard_normal((n, k)) @ np.linalg.cholesky(covariance).T


class Case(NamedTuple):
    """`errors` are "normal", "skewed", "unequal" or "serial", or a number of wells."""

    n: int
    k: int
    slopes: tuple
    selector: str = "cp"
    correlation: float = 0.0
    errors: str | int = "normal"

    def __str__(self):
        slopes = ", ".join(map(str, self.slopes)) or "none"
        errors = self.errors if isinstance(self.errors, str) else f"{self.errors} wells"
        return f"{self.n} × {self.k} | {slopes} | {self.correlation} | {errors} | `{self.selector}`"

    @property
    def truth(self):
        return np.pad(np.array(self.slopes, float), (0, self.k - len(self.slopes)))

    def table(self, rng, n=None):
        n = n or self.n
        x, noise = predictors(n, self.k, self.correlation, rng), rng.standard_normal(n)
        well = np.zeros(n, int)
        if self.errors == "skewed":
            noise = rng.exponential(size=n) - 1
        elif self.errors == "unequal":
            noise *= np.exp(0.6 * x[:, 0])
        elif self.errors == "serial":
            x, noise = (lfilter([0.6], [1, -0.8], part, axis=0) for part in (x, noise))
        elif self.errors != "normal":  # Half of each column's variance belongs to the well.
            well = np.arange(n) // (self.n // self.errors)
            x = (x + predictors(well.max() + 1, self.k, self.correlation, rng)[well]) / 2**0.5
            noise = (noise + rng.standard_normal(well.max() + 1)[well]) / 2**0.5
        return pd.DataFrame(x).assign(y=x @ self.truth + noise, well=well)

    def models(self, samples, rng):
        groups = None if isinstance(self.errors, str) else "well"
        for _ in range(samples):
            data, options = self.table(rng), {"selector": self.selector, "groups": groups}
            yield data, rw.select(data, "y", range(self.k), n_jobs=1, progress=False, **options)


def coefficient_coverage(case, samples):
    """For the chosen terms: the default and the classical coverage, and the ratio of widths."""
    rows = []
    for seed, (_, model) in enumerate(case.models(samples, np.random.default_rng(SEED))):
        options = {"seed": seed} if model.interval_method == "bootstrap" else {}
        both = model.intervals(progress=False, **options), model.intervals(method="classical")
        (ours, classical), truth = (each.to_numpy()[1:] for each in both), case.truth[model.subset]
        held = [(ends[:, 0] <= truth) & (truth <= ends[:, 1]) for ends in (ours, classical)]
        rows += zip(*held, (np.diff(ours) / np.diff(classical)).ravel(), strict=True)
    ours, classical, widths = np.transpose(rows)
    return 100 * ours.mean(), 100 * classical.mean(), np.median(widths)


def prediction_coverage(case, samples):
    """The percentage of new rows, from new wells or a new log, that lie in their intervals."""
    rng, shares = np.random.default_rng(SEED), []
    for _, model in case.models(samples, rng):
        new = case.table(rng, 1000)
        found = rw.predictions(model, new, progress=False)
        shares.append(new["y"].between(found["lower"], found["upper"]).mean())
    return (100 * np.mean(shares),)


WEAK, FADING = (0.5,) * 3, (0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
CASES = {
    coefficient_coverage: [
        Case(50, 8, (), "aic"),
        Case(24, 8, WEAK),
        Case(100, 10, FADING, "bic", 0.3),
        Case(80, 14, WEAK),
        Case(40, 8, (1, -0.8, 0.5), "bic", 0.97),
        Case(150, 6, WEAK, "aic", 0.3, "unequal"),
        Case(200, 6, WEAK, "bic", 0.3, "serial"),
        Case(240, 6, WEAK, "cp", 0.3, 8),
        Case(150, 3, WEAK, "full", 0.3, "unequal"),
        Case(200, 3, WEAK, "full", 0.3, "serial"),
        Case(200, 3, WEAK, "full", 0.3, 5),
        Case(210, 3, WEAK, "full", 0.3, 3),
    ],
    prediction_coverage: [
        Case(24, 8, WEAK),
        Case(40, 25, WEAK, "aic"),
        Case(30, 100, WEAK, "forward"),
        Case(60, 12, FADING, "lasso", 0.6),
        Case(35, 6, WEAK, "rp", 0.9),
        Case(400, 6, WEAK, "bic", 0.3, "skewed"),
        Case(300, 6, WEAK, "cp", 0.3, "serial"),
        *(Case(240, 6, WEAK, "cp", 0.3, wells) for wells in (3, 5, 8)),
    ],
}
SAMPLES = {coefficient_coverage: 300, prediction_coverage: 200}


def brute_force_constant(blocks, level=0.95, draws=40_000, allowed=lambda subset: True):
    """The quantile of the largest |t| over every subset of the `blocks` of columns, on noise."""
    ones, *terms = blocks
    full = np.hstack(blocks)
    y = np.random.default_rng(1).standard_normal((len(full), draws))
    freedom = len(full) - np.linalg.matrix_rank(full)
    sigma = np.linalg.norm(y - full @ np.linalg.pinv(full) @ y, axis=0) / np.sqrt(freedom)
    largest = np.zeros(draws)
    for subset in filter(allowed, itertools.product([False, True], repeat=len(terms))):
        x = np.hstack([ones, *itertools.compress(terms, subset)])
        if np.linalg.matrix_rank(x) == x.shape[1]:
            rows = np.linalg.pinv(x)
            rows /= np.linalg.norm(rows, axis=1, keepdims=True)
            largest = np.maximum(largest, np.abs(rows @ y).max(axis=0))
    return np.quantile(largest / sigma, level)


def main():
    for measure, cases in CASES.items():
        print(f"{measure.__doc__} {SAMPLES[measure]} samples.")
        rows = Parallel(-1, return_as="generator")(
            delayed(measure)(c, SAMPLES[measure]) for c in cases
        )
        for case, figures in zip(cases, rows, strict=True):
            print(f"| {case} |", *(f"{figure:.1f} |" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
