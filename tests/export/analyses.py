"""One result of every kind, on a table whose names would do harm if they were not kept as text."""

import numpy as np

import regsel_widgets as rw
from tests.analyses.problems import table

TAG, SUM, QUOTE = "<img src=x onerror=alert(1)>", "=1+1", 'a"); print("b'
NAMES = [TAG, SUM, QUOTE, "$x_{$", "y"]


def write_table(path):
    data = (table(0, n=36, k=4) + 9).round(4).set_axis(NAMES, axis=1)
    data = data.assign(zone=np.resize(["=a", "<b>"], 36), depth=np.arange(36.0))
    data.to_csv(path, index=False, sep=";")
    return rw.read_table(path, sep=";")


TABLE = {"transforms": {TAG: "log"}, "drop_rows": [3], "where": {"depth": (1, None)}}
FEW = {"n_resamples": 10, "seed": 4, **TABLE}
QUICK = {"holdout": np.arange(36) > 30, "tune": False, "epochs": 20, "n_folds": 3, "seed": 2}

ANALYSES = {
    "best_subsets": lambda d: rw.best_subsets(d, "y", criterion="press", n_best=None, **TABLE),
    "select": lambda d: rw.select(d, "y", NAMES[:4], selector="sp", C="range", include=SUM),
    "lasso": lambda d: rw.select(d, "y", selector="lasso", seed=3, **TABLE),
    "formula": lambda d: rw.best_model(d, "log(y) ~ depth * zone + `=1+1`"),
    "by hand": lambda d: rw.best_subsets(d, "y", **TABLE).model([QUOTE, "zone"]),
    "fit": lambda d: rw.fit(d, "y", estimator="ridge", r="gcv", weights=SUM, **TABLE),
    "stepwise": lambda d: rw.stepwise(d, "y", direction="both", alpha_enter=0.08, **TABLE),
    "prune_vif": lambda d: rw.prune_vif(d, "y", threshold=1.2, **TABLE),
    "collinearity": lambda d: rw.collinearity(d, NAMES[:3], **TABLE),
    "advise": lambda d: rw.advise(d, "y", **TABLE),
    "compare_selectors": lambda d: rw.compare_selectors(
        d, "y", selectors=["cp", "bic"], options={"cp": {"include": [SUM]}}, **FEW
    ),
    "apparent_mape": lambda d: rw.apparent_mape(d, "y", selectors=["cp"], sizes=[5, 9], **FEW),
    "stability": lambda d: rw.stability(d, "y", selector="aic", blocks=6, **FEW),
    "noise_check": lambda d: rw.noise_check(d, "y", selector="bic", max_size=2, **FEW),
    "compare_methods": lambda d: rw.compare_methods(d, "y", NAMES[:4], bounds=[9], **QUICK),
    "reduce_dimension": lambda d: rw.reduce_dimension(d, "y", NAMES[:3], **QUICK),
    "lords_paradox": lambda d: rw.lords_paradox(d, SUM, QUOTE, "zone", level=0.9, drop_rows=[0]),
    "find_suppressors": lambda d: rw.find_suppressors(d, "y", NAMES[:4], **TABLE),
    "one method": lambda d: ANALYSES["compare_methods"](d).models["BAYSD"],
    "survivors": lambda d: ANALYSES["prune_vif"](d).subsets,
    "suppression": lambda d: rw.suppression(0.5, 0.4, -0.2, names=("y", TAG, QUOTE)),
}


def numbers_of(result):
    table = next(iter(result.presented()[0].tables.values()))
    return table.drop(columns="seconds", errors="ignore")
