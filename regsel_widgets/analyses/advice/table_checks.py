"""The checks that need no residuals, or have their own: rows, collinearity, leaks and order."""

import numpy as np

from regsel_widgets.analyses.collinearity import Collinearity
from regsel_widgets.analyses.notes import dependency_notes, serial_sentence
from regsel_widgets.analyses.residuals.checks import RANKED_ROWS, rank_scores
from regsel_widgets.analyses.residuals.finding import Finding
from regsel_widgets.core import Design, Floats
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import counted, listing
from regsel_widgets.formatting import number

ROWS_PER_PARAMETER, LEAST_ROWS = 3, 12
LEAK_SHARE = 0.02  # of the response's variance, which a leak leaves unexplained at most
LEAK_LEAD = 5  # times less than any other predictor leaves
MOST_LEAKS = 3  # Where more predictors are that good, they merely share a trend.


def few_rows(frame: ModelFrame) -> Finding:
    design = frame.design
    p = design.reduction.rank if not design.reduction.saturated else len(design.columns) + 1
    found = design.n < max(ROWS_PER_PARAMETER * p, LEAST_ROWS)
    enough, evidence = "few" if found else "enough", {"rows": design.n, "parameters": p}
    sentence = f"{counted(design.n, 'row')} are {enough} for {counted(p, 'parameter')}."
    remedy = "Another sample would often give another subset: see how stable the choice is."
    return Finding("few_rows", found, sentence, evidence, remedy)


def collinear(frame: ModelFrame) -> Finding:
    design = frame.design
    if design.reduction.saturated:
        return Finding("collinearity", False, "Too few rows to judge collinearity.")
    found = Collinearity.of(frame)
    largest = float(found.table["vif_per_df"].to_numpy().max(initial=1))
    if found.exact:
        sentence = str(dependency_notes(design)[0])
    elif found.inflated:
        verb = "are" if len(found.inflated) > 1 else "is"
        who = f"{listing(found.inflated, 4)} {verb}"
        sentence = f"{who} strongly collinear (largest VIF {number(largest, 3)})."
    else:
        sentence = f"The largest VIF is {number(largest, 3)}."
    evidence = {"vif": largest, "terms": found.inflated, "dependencies": found.dependencies}
    remedy = "Predictions suffer little, but read no meaning into which of them is chosen."
    return Finding("collinearity", bool(found.inflated), sentence, evidence, remedy)


def leakage(frame: ModelFrame) -> Finding:
    design = frame.design
    reduction, response = design.reduction, frame.response.label
    remedy = "If so, or if it is unknown when you predict, leave it out. If not, keep it."
    r2 = (reduction.r[:, -1] @ reduction.r[:, :-1]) ** 2
    # Ranks catch a copy on another scale, such as the log, but must agree far more closely.
    unexplained = np.clip(np.minimum(1 - r2, 10 * (1 - _rank_r2(design))), 1e-6, 1)
    order = np.argsort(unexplained, kind="stable")
    left = np.append(unexplained[order], 1)[: MOST_LEAKS + 1]
    gaps = np.flatnonzero((left[:-1] <= LEAK_SHARE) & (left[1:] >= LEAK_LEAD * left[:-1]))
    if len(gaps) and design.n > 5:
        terms, best = design.names_at(order[: gaps[0] + 1]), float(r2[order[0]])
        how = f"R² {best:.3f}" if best >= 1 - LEAK_SHARE else "the rows come in the same order"
        verb, alone = ("Is", "It") if len(terms) == 1 else ("Are", "Each")
        sentence = (
            f"{verb} {listing(terms)} worked out from {response}, or a copy of it? "
            f"{alone} alone follows {response} closely ({how})."
        )
        return Finding("leakage", True, sentence, {"terms": terms, "r2": best}, remedy)
    if reduction.exact_fit and not reduction.saturated:
        terms = design.names_at(reduction.exact_fit)
        sentence = f"{response} is an exact function of {listing(terms)}."
        remedy = "Is one of them worked out from the response? If so, leave it out."
        return Finding("leakage", True, sentence, {"together": terms, "r2": 1.0}, remedy)
    best = float(r2.max(initial=0))
    sentence = f"No predictor stands out as a copy of {response} (largest R² {best:.3f})."
    return Finding("leakage", False, sentence, {"r2": best})


def _rank_r2(design: Design) -> Floats:
    if design.n < LEAST_ROWS:  # A few rows can fall in the same order by chance.
        return np.zeros(len(design.columns))
    rows = slice(None, None, -(-design.n // RANKED_ROWS))
    scores = rank_scores(np.column_stack([c[rows] for c in (*design.columns, design.y)]))
    return np.asarray((scores[:, -1] @ scores[:, :-1]) ** 2)


def dependent_rows(frame: ModelFrame) -> Finding:
    serial = frame.serial_dependence
    return Finding(
        "serial_dependence",
        serial.found,
        serial_sentence(serial),
        {"correlation": serial.correlation, "p_value": serial.p_value},
        "The rows say less than their number suggests, so every criterion keeps too many terms. "
        "Judge a model on held-out blocks.",
    )
