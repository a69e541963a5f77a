"""How often intervals hold after selection. Run as `python -m benchmarks.coverage`."""

import itertools

import numpy as np
import pandas as pd

import regsel_widgets as rw

SAMPLES = 2000

# Rows, slopes, the correlation of neighbouring predictors, and the selector.
CASES = {
    "noise, 50 × 8, AIC": (50, [0] * 8, 0.0, "aic"),
    "weak slopes, 24 × 8, Cp": (24, [0.5] * 3 + [0] * 5, 0.8, "cp"),
    "strong slopes, 100 × 6, BIC": (100, [1] * 3 + [0] * 3, 0.5, "bic"),
    "noise, 30 × 10, forward": (30, [0] * 10, 0.5, "forward"),
    "noise, 50 × 20, AIC (Scheffé)": (50, [0] * 20, 0.0, "aic"),
}


def predictors(n, k, correlation, rng):
    covariance = correlation ** np.abs(np.subtract.outer(range(k), range(k)))
    return rng.standard_normal((n, k)) @ np.linalg.cholesky(covariance).T


def coverage(n, slopes, correlation, selector, samples, seed=0):
    """The share of samples in which every interval holds its projection coefficient, by method."""
    rng = np.random.default_rng(seed)
    x = predictors(n, len(slopes), correlation, rng)
    truth, held = x @ slopes, {"auto": 0, "classical": 0}
    for _ in range(samples):
        data = pd.DataFrame(x).assign(y=truth + rng.standard_normal(n))
        model = rw.select(data, "y", selector=selector, progress=False)
        target = np.linalg.lstsq(np.c_[np.ones(n), x[:, model.subset]], truth)[0]
        for method in held:
            lower, upper = model.intervals(method=method).to_numpy().T
            held[method] += np.all((lower <= target) & (target <= upper))
    return {method: count / samples for method, count in held.items()}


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
    print(f"Samples, of {SAMPLES:,}, in which all the 95% intervals hold")
    for name, case in CASES.items():
        shares = coverage(*case, SAMPLES)
        print(f"{name:32} default {shares['auto']:.1%}   classical {shares['classical']:.1%}")
    rng = np.random.default_rng(0)
    for n, k, correlation in [(13, 4, 0.95), (24, 8, 0.8), (50, 10, 0.0), (40, 12, 0.5)]:
        x = predictors(n, k, correlation, rng) + 3
        frame = rw.fit(pd.DataFrame(x).assign(y=rng.standard_normal(n)), "y").frame
        ours = frame.simultaneous_constant(0.95, n - k - 1)
        brute = brute_force_constant([np.ones((n, 1)), *np.hsplit(x, k)])
        print(
            f"{n} × {k}: constant {ours:.3f}, by brute force {brute:.3f} ({ours / brute - 1:+.1%})"
        )


if __name__ == "__main__":
    main()
