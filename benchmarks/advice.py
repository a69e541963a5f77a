"""What `advise` finds, and how each selector fares under each condition, on synthetic tables.

Run as `python -m benchmarks.advice [alarms] [CONDITION ...]`. It prints docs/advice.md's tables.
"""

import sys
from collections import defaultdict
from contextlib import suppress

import numpy as np
import pandas as pd

import regsel_widgets as rw
from regsel_widgets.core.procedure import all_selectors
from regsel_widgets.data.oilfield import TRUTH, oilfield
from tests.analyses.planted import EFFECTS, FADING, KINDS, planted

DRAWS, NEW_ROWS = 250, 1000  # The draws are made once with clear effects, and once with fading.
SIZES = {
    "few_outliers": ("outliers", 20, 8),
    "wide": ("clean", 20, 30),
    "plenty": ("collinearity", 450, 8),
}
CONDITIONS = ["clean", *KINDS, "leverage", "oilfield", *SIZES]
REMEDIES = {
    "skew": {"transforms": {"y": "log"}},
    "nonlinearity": {"response": "y ~ . + I(x0**2)"},
    "leakage": {"predictors": list(FADING)},
}


def draws(condition):
    """Rows to learn from, new rows, and the true terms, where only some are."""
    for seed in range(2 * DRAWS):
        if condition == "oilfield":
            tables = oilfield(seed), pd.concat(oilfield(10**6 + 4 * seed + at) for at in range(4))
            yield *(table.rename(columns={"output": "y"}) for table in tables), set(TRUTH)
            continue
        kind, n, k = SIZES.get(condition, (condition, 100, 8))
        effects, truth = (FADING, None) if seed % 2 else (EFFECTS, set(EFFECTS))
        new = planted(kind, seed, NEW_ROWS, k, effects, new=True)
        yield planted(kind, seed, n, k, effects), new, truth


def contest(condition):
    """By selector: the mean RMSE on new rows, and how often it chose the true terms, in %.

    The RMSE is given beside that of Cp or, where Cp is undefined, of forward selection.
    """
    errors, right = defaultdict(list), defaultdict(list)
    for data, new, truth in draws(condition):
        models = {}
        for name in all_selectors():
            with suppress(rw.InputError):
                models[name] = rw.select(data, "y", selector=name, n_jobs=1, progress=False)
        if condition in REMEDIES:
            models["remedy"] = rw.select(data, **{"response": "y"} | REMEDIES[condition])
        for name, model in models.items():
            errors[name].append(np.mean((model.predict(new) - new["y"]) ** 2) ** 0.5)
            if truth:
                right[name].append(set(model.terms) - {"I(x0 ** 2)"} == truth)
    table = pd.DataFrame(errors)  # It fails if a selector refused only some of the draws.
    base = table["cp" if "cp" in table else "forward"]
    error, se = table.mean() / base.mean(), table.sub(base, axis=0).sem() / base.mean()
    return 100 * pd.DataFrame({"error": error, "se": se, "truth": pd.DataFrame(right).mean()})


def alarms(kind, **size):
    """The share of tables in which `advise` finds each kind of problem, and any."""
    found = [
        {f.kind for f in rw.advise(planted(kind, s, **size), "y").findings} for s in range(500)
    ]
    return {k: np.mean([k in each for each in found]) for k in KINDS} | {
        "any": np.mean([bool(each) for each in found])
    }


def main(*wanted):
    if not wanted or "alarms" in wanted:
        rows = {kind: alarms(kind) for kind in ["clean", *KINDS, "leverage"]}
        for n, k in [(20, 3), (30, 8), (60, 15), (2000, 8)]:
            rows[f"clean, {n} × {k}"] = alarms("clean", n=n, k=k)
        print((100 * pd.DataFrame(rows).T).round(1).to_string())
    for condition in [name for name in CONDITIONS if not wanted or name in wanted]:
        print(condition, contest(condition).round(1).to_csv(), sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
