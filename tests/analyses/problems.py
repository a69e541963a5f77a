"""Seeded synthetic problems, and answers to them that share no code with the package."""

import itertools

import numpy as np
import pandas as pd

from regsel_widgets.design.build import build_frame
from regsel_widgets.design.spec import TableSpec


def table(seed, n=40, k=6, correlation=0.5, noise=1.0):
    """Columns x0, x1, ... with correlated neighbours, and y, which depends on the even ones."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, k))
    for j in range(1, k):
        x[:, j] = correlation * x[:, j - 1] + np.sqrt(1 - correlation**2) * x[:, j]
    y = x[:, ::2].sum(axis=1) + noise * rng.standard_normal(n)
    return pd.DataFrame(x, columns=[f"x{j}" for j in range(k)]).assign(y=y)


def block(column):
    if column.dtype.kind in "if":
        return column.to_numpy(float)[:, None]
    return pd.get_dummies(column, drop_first=True).to_numpy(float)


def brute_force(blocks, y, weights=None, allowed=lambda terms: True, most=None):
    """p, RSS and PRESS of every subset in which each term adds something, by SVD."""
    root = np.ones(len(y)) if weights is None else np.sqrt(np.asarray(weights, float))
    y, rows, ranks = np.asarray(y, float) * root, [], {}
    for size in range((len(blocks) if most is None else most) + 1):
        for terms in itertools.combinations(blocks, size):
            x = np.hstack([np.ones((len(y), 1)), *(blocks[term] for term in terms)]) * root[:, None]
            u, s, _ = np.linalg.svd(x / np.linalg.norm(x, axis=0), full_matrices=False)
            u = u[:, s > 1e-11]
            p = ranks[terms] = u.shape[1]
            idle = (
                any(ranks[less] == p for less in itertools.combinations(terms, size - 1 or 0))
                if size
                else False
            )
            if allowed(terms) and not idle and p < len(y):
                errors, room = y - u @ (u.T @ y), 1 - (u**2).sum(axis=1)
                press = np.sum((errors / room) ** 2) if room.min() > 1e-10 else np.inf
                rows.append((terms, p, errors @ errors, press))
    return pd.DataFrame(rows, columns=["terms", "p", "rss", "press"])


def assert_best(found, everything, n_best, by="rss", rtol=1e-8):
    """The table holds the best values of each p, each beside the subset that has it."""
    expected = everything.sort_values(["p", by]).groupby("p").head(n_best or len(everything))
    assert found.exact
    assert found.table["p"].tolist() == expected["p"].tolist()
    np.testing.assert_allclose(found.table[by], expected[by], rtol=rtol)
    own = dict(zip(everything["terms"], everything[by], strict=True))
    np.testing.assert_allclose(found.table[by], [own[t] for t in found.table["terms"]], rtol=rtol)
    assert found.table["terms"].is_unique


def design_of(data, response="y", **table):
    """The arrays on which the core works."""
    return build_frame(data, TableSpec(response, **table)).design
