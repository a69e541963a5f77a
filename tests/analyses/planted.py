"""Synthetic tables with one planted problem each, for the tests and the benchmark of `advise`."""

import numpy as np
import pandas as pd

EFFECTS = {"x0": 1.0, "x3": -0.8, "x6": 0.5}
FADING = {f"x{at}": effect for at, effect in enumerate([1, 0.1, 0.3, -0.7, 0.05, -0.2, 0.5, 0.15])}
KINDS = [
    *("collinearity", "outliers", "nonlinearity", "heteroscedasticity"),
    *("skew", "few_rows", "serial_dependence", "leakage"),
]


def chain(values, correlation):
    """Make each row correlate with the one before, and keep the variance."""
    for at in range(1, len(values)):
        values[at] = correlation * values[at - 1] + np.sqrt(1 - correlation**2) * values[at]
    return values


def planted(kind, seed, n=100, k=8, effects=EFFECTS, new=False):
    """y = 10 + the effects + standard normal noise, but for the problem.

    `new` rows, which are to be predicted, have no outliers, and their leak tells nothing.
    """
    rng = np.random.default_rng([seed, new])
    n = 20 if kind == "few_rows" and not new else n
    x, noise = rng.standard_normal((n, k)), rng.standard_normal(n)
    if kind == "serial_dependence":
        x, noise = chain(x, 0.7), chain(noise, 0.7)
    x = chain(x.T, 0.97 if kind == "collinearity" else 0.3).T
    data = pd.DataFrame(x).add_prefix("x")
    signal = sum(effect * data[name].to_numpy() for name, effect in effects.items() if name in data)
    if kind == "nonlinearity":
        signal += 0.7 * x[:, 0] ** 2
    if kind == "heteroscedasticity":
        noise *= np.exp(0.6 * x[:, 0])
    y = 10 + signal + noise
    if kind in ("outliers", "leverage") and not new:
        bad = rng.choice(n, max(n // 20, 1), replace=False)
        if kind == "outliers":
            y[bad] += rng.choice([-1, 1], len(bad)) * rng.uniform(8, 15, len(bad))
        else:
            data.loc[bad, "x0"] = rng.normal(10, 0.3, len(bad))
    if kind == "skew":
        y = np.exp(0.7 * (y - 10))
    if kind == "leakage":
        data["leak"] = (rng.permutation(y) if new else y) + 0.05 * rng.standard_normal(n)
    return data.assign(y=y)
