"""The checks on the full model's residuals: curvature, outliers, unequal variance and skew.

Each needs a small p-value, and also an effect large enough to matter, since with many rows
everything is significant.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from regsel_widgets.analyses.residuals.finding import KINDS, Finding, p_text
from regsel_widgets.analyses.residuals.outliers import SMALL, DeletionFit, two_sided
from regsel_widgets.core import Floats
from regsel_widgets.core.least_squares import cooks_distance
from regsel_widgets.core.watch import Watch
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import listing
from regsel_widgets.formatting import number

LEVEL = 0.01
MOST_CELLS, LEAST_SAMPLE, RANKED_ROWS = 3_000_000, 20_000, 5000
LEAST_DF = 4
LEAST_SHARE = 0.05  # of the residual sum of squares, for a curve or for outliers
LEAST_RATIO = 1.6  # between the scatter's 90th and 10th percentiles
LEAST_SKEW = 0.75
_PAIRED = 5  # The strongest predictors, whose products are tried.


def checked_rows(frame: ModelFrame) -> int:
    """A large table is judged by so many of its rows, evenly spaced."""
    return min(frame.design.n, max(MOST_CELLS // (len(frame.labels) + 1), LEAST_SAMPLE))


def residual_checks(frame: ModelFrame, watch: Watch) -> dict[str, Finding]:
    """By kind. They are made once for a frame."""
    if "residual_checks" not in frame.memo:
        sample, n, found = frame, frame.design.n, {}
        if checked_rows(frame) < n:
            sample = frame.take(np.linspace(0, n - 1, checked_rows(frame)).astype(np.int64))
        for finding in _checks(sample):
            watch.check()
            found[finding.kind] = finding
        frame.memo["residual_checks"] = found
    return dict(frame.memo["residual_checks"])


def rank_scores(columns: Floats) -> Floats:
    """Centred ranks of unit length, whose inner products are Spearman's correlations."""
    ranks = pd.DataFrame(columns).rank().to_numpy() - (len(columns) + 1) / 2
    return np.asarray(ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-12))


def _checks(frame: ModelFrame) -> Iterator[Finding]:
    design, reduction = frame.design, frame.design.reduction
    if design.n - reduction.rank < LEAST_DF or reduction.exact_fit is not None:
        for kind in ("nonlinearity", "heteroscedasticity", "outliers", "skew"):
            yield Finding(kind, False, f"Too little noise is left to judge {KINDS[kind]}.")
        return
    whole = DeletionFit.of(design)
    clean = whole.without_outliers()
    finding, curve = _curvature(frame, clean)
    yield finding
    if curve is not None:  # Or else the curve's ends would look like outliers.
        whole = whole.with_column(curve)
        clean = whole.without_outliers()
    log_helps = _log_helps(frame, whole, clean)
    finding, scatter = _unequal_variance(frame, clean)
    yield finding
    # So would the noisiest rows, though it takes more than a few to tell one from the other.
    if scatter is not None and design.n > SMALL:
        whole = whole.reweighted(scatter)
        clean = whole.without_outliers()
    yield _outliers(frame, whole, clean)
    yield _skew(frame, clean, log_helps)


def _correlation_p(r: Floats, df: int) -> Floats:
    return two_sided(r * np.sqrt(df / np.maximum(1 - r**2, 1e-300)), df)


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))


def _curves(frame: ModelFrame, fit: DeletionFit) -> Iterator[tuple[str, Floats]]:
    """Squares, cubes and products of the numeric predictors, and powers of the fitted values."""
    design, labels = frame.design, frame.labels
    numeric = [t.columns[0] for t in frame.terms if len(t.columns) == 1 and not t.levels]
    numeric = [column for column in numeric if design.reduction.basis[column]]
    for column in numeric:
        z = _standard(design.columns[column])
        yield f"{labels[column]} squared", z * z
        yield f"{labels[column]} cubed", z * z * z
    if not design.reduction.basis.any():
        return
    z = _standard(fit.fitted)
    yield "the fitted value squared", z * z
    yield "the fitted value cubed", z * z * z
    strength = np.abs(design.reduction.r[:, -1] @ design.reduction.r)
    strongest = sorted(sorted(numeric, key=lambda column: -strength[column])[:_PAIRED])
    for one, other in itertools.combinations(strongest, 2):
        product = _standard(design.columns[one]) * _standard(design.columns[other])
        yield f"{labels[one]} times {labels[other]}", product


def _curvature(frame: ModelFrame, fit: DeletionFit) -> tuple[Finding, Floats | None]:
    errors, count = fit.residuals[fit.kept], 0
    best: tuple[float, str, Floats | None] = (0.0, "", None)
    for name, curve in _curves(frame, fit):
        rest = fit.residuals_of(curve * fit.root)[fit.kept]
        if (length := rest @ rest) <= 1e-12 * np.sum((curve * fit.root) ** 2) or fit.rss < 1e-20:
            continue
        count += 1
        parts = rest * errors
        share = float(parts.sum() ** 2 / (length * fit.rss))
        # White's test must agree, so that a few noisy rows do not look like a curve.
        if share > best[0] and parts.sum() ** 2 > 4 * parts @ parts:
            best = share, name, curve
    share, name, bend = best
    p_value = min(max(count, 1) * float(_correlation_p(np.sqrt(share), fit.residual_df - 1)), 1)
    evidence = {"curve": name, "share": share, "p_value": p_value}
    if p_value >= LEVEL or share < LEAST_SHARE:
        sentence = "No square, cube or product of the predictors adds much."
        return Finding("nonlinearity", False, sentence, evidence), None
    sentence = (
        f"The relation is curved: {name} would explain {share:.0%} of what the full model "
        f"leaves ({p_text(p_value)})."
    )
    remedy = "No selector makes up for that. Transform a column, or add the term in a formula."
    return Finding("nonlinearity", True, sentence, evidence, remedy), bend


def _outliers(frame: ModelFrame, whole: DeletionFit, clean: DeletionFit) -> Finding:
    from scipy.special import betaincinv

    n, p, leverage = frame.design.n, whole.q.shape[1], whole.leverage
    cook = cooks_distance(whole.standardised, leverage, p)
    # Among normal predictors, one table in twenty has a row of this leverage.
    remote = leverage > 1 / n + (1 - 1 / n) * betaincinv((p - 1) / 2, (n - p) / 2, 1 - 0.05 / n)
    share = 1 - clean.rss / whole.rss
    outlying = ~clean.kept & (share >= LEAST_SHARE)
    odd = np.flatnonzero(outlying | (remote & (cook > 1) & (np.abs(whole.standardised) > 2)))
    odd = odd[np.argsort(-np.abs(clean.standardised[odd]), kind="stable")]
    rows = tuple(frame.rows[odd].tolist())
    evidence = {"rows": rows, "share": share, "cooks_distance": float(cook.max())}
    if not len(odd):
        return Finding("outliers", False, "No row lies far from the fit of the others.", evidence)
    one, named = len(odd) == 1, listing(frame.index[odd], 5)
    if outlying.any():
        part = f"{min(share, 0.99):.0%}{' or more' * (share > 0.99)} of the residual sum of squares"
        claim = f"lie{'s' * one} far from the fit of the others, and make{'s' * one} {part}"
    else:
        claim = f"{'pulls' if one else 'pull'} the fit (Cook's distance {number(cook.max(), 2)})"
    remedy = "Look for a mistake there, and leave a row out only if you find one."
    return Finding("outliers", True, f"Row{'s' * (not one)} {named} {claim}.", evidence, remedy)


def _unequal_variance(frame: ModelFrame, fit: DeletionFit) -> tuple[Finding, Floats | None]:
    """Glejser's test against the ranks of each column, and of its distance from the middle."""
    rows = np.flatnonzero(fit.standardised)
    even = Finding("heteroscedasticity", False, "The residuals scatter evenly.")
    if fit.rss < 1e-20:
        return even, None
    rows, sizes = rows[:: -(-len(rows) // RANKED_ROWS)], np.abs(fit.standardised)
    sizes = np.minimum(sizes, np.quantile(sizes[rows], 0.9))  # An outlier counts for no more.
    columns = [fit.fitted, *frame.design.columns]
    middles = np.array([np.median(column[rows]) for column in columns])
    probes = np.column_stack([column[rows] for column in columns])
    ranks = rank_scores(np.hstack([probes, np.abs(probes - middles)]))
    correlations = _standard(sizes[rows]) @ ranks / np.sqrt(len(rows))
    # A trend is likelier than a rise at both ends, so it gets three quarters of the false alarms.
    tries = len(columns) * np.repeat([4 / 3, 4], len(columns))
    p_values = tries * _correlation_p(correlations, len(rows) - 2)
    at = int(np.lexsort((-np.abs(correlations), p_values))[0])
    folded, column = divmod(at, len(columns))
    probe = np.abs(columns[column] - middles[column]) if folded else columns[column]
    rank = rank_scores(probe[:, None])[:, 0]
    slope, level = np.polyfit(rank[rows], np.log(sizes[rows] + sizes[rows].mean() / 20), 1)
    scatter = np.exp(level + slope * rank)
    low, high = np.quantile(scatter, [0.1, 0.9])
    label = ["the fitted value", *frame.labels][column]
    ratio, p_value = float(high / low), min(float(p_values[at]), 1)
    evidence = {"along": label, "ratio": ratio, "p_value": p_value}
    if p_value >= LEVEL or ratio < LEAST_RATIO:
        return replace(even, _evidence=evidence), None
    change = f"{number(ratio, 2)}-fold with {label}"
    sentence = f"The residuals' scatter changes {change} ({p_text(p_value)})."
    remedy = "Give weights if you know each row's precision. The intervals allow for it."
    return Finding("heteroscedasticity", True, sentence, evidence, remedy), scatter


def _skewness(values: Floats) -> tuple[float, bool]:
    """The skewness, and whether it is both large and beyond chance."""
    n, skewness = len(values), float(np.mean(_standard(values) ** 3))
    chance = np.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return skewness, abs(skewness) > max(LEAST_SKEW, 3 * chance)


def _skew(frame: ModelFrame, fit: DeletionFit, log_helps: bool) -> Finding:
    """A response that is skewed only because a predictor is does no harm, and is not reported."""
    residuals = fit.residuals[fit.kept] * (fit.rss >= 1e-20)  # An exact fit leaves only rounding.
    (of_y, skewed), (of_errors, skewed_residuals) = map(_skewness, (frame.design.y, residuals))
    found = skewed_residuals or (skewed and log_helps)
    log_helps = log_helps and bool(frame.design.y.min() > 0)
    verb = "is skewed" if skewed else "has skewed residuals"
    return Finding(
        "skew",
        found,
        f"{frame.response.label} {verb if found else 'shows no harmful skew'} "
        f"(skewness {of_y:z.1f}; of the residuals, {of_errors:z.1f}).",
        {"skewness": of_y, "residual_skewness": of_errors, "log_helps": log_helps},
        "Its log suits a linear model better." if log_helps else "Try a transform of it.",
    )


def _log_helps(frame: ModelFrame, whole: DeletionFit, clean: DeletionFit) -> bool:
    """Box and Cox's comparison of y with its log, shifted if need be: with outliers and without."""
    if frame.response.transform:
        return False
    y, least = frame.design.y, frame.design.y.min()
    logs = np.log(y if least > 0 else y - least + (y.mean() - least) / 20)

    def gain(fit: DeletionFit) -> float:
        scale = np.exp(logs[fit.kept].mean())
        errors = fit.residuals_of(fit.root * logs * scale)[fit.kept]
        return float(len(errors) / 2 * np.log((fit.rss + 1e-30) / (errors @ errors + 1e-30)))

    return gain(whole) > 3 and gain(clean) > 0
