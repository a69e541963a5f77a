"""The calls that give one Model: `select`, `best_model` and `fit`."""

from typing import Any

import pandas as pd

from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.procedures import fitting, run_procedure, selecting
from regsel_widgets.analyses.running import Run, analysis, with_threads
from regsel_widgets.checks import check_choice, check_keywords
from regsel_widgets.core import Name
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.design.spec import Names


@analysis
def select(run: Run, *, selector: str = "cp", n_jobs: int | None = None, **options: Any) -> Model:
    """Choose the predictors, and give the fitted Model.

    `selector` is a criterion, with the options of `best_subsets`; "forward", "backward" or "both",
    with those of `stepwise`; "vif" (`threshold`); "pcr" (`components`, `seed`); "lasso" (`alpha`,
    `seed`); or "full". Each keeps the terms in `include`. The table's keywords work as everywhere.

    >>> import regsel_widgets as rw
    >>> rw.select(rw.load_sample("cement"), "y", selector="aic").terms
    ('x1', 'x2', 'x4')
    """
    frame, watch = run.frame, with_threads(run.watch, n_jobs)
    procedure = selecting(frame, selector, options)
    return Model.of(frame, run_procedure(frame, procedure, watch, lambda at: Model.of(frame, at)))


def best_model(
    data: pd.DataFrame,
    response: Name,
    predictors: Names = None,
    criterion: str = "bic",
    **options: Any,
) -> Model:
    """The single best model by a criterion. Its `exact` says whether that is proven.

    The criterion itself bounds the search, which therefore reaches far more predictors than
    `best_subsets` does. The options are those of `best_subsets`.

    >>> import regsel_widgets as rw
    >>> model = rw.best_model(rw.load_sample("cement"), "y")
    >>> model.terms, model.exact
    (('x1', 'x2'), True)
    """
    check_choice("criterion", criterion, CRITERIA)
    check_keywords("best_model", options.keys() & {"selector"}, ["criterion"])
    return select(data, response, predictors, selector=criterion, **options)


@analysis
def fit(run: Run, *, estimator: str = "ols", terms: Names = None, **options: Any) -> Model:
    """Fit the response on the predictors, with no selection.

    Args:
        data: The table.
        response: A column, or a formula such as "log(perm) ~ por * facies".
        predictors: By default, every other usable column.
        estimator: "ols" (least squares), "ridge", "generalized_ridge", "pcr", "svr", "huber"
            or "lasso".
        terms: Fit only these, on the rows that are complete for all the predictors.
        **options: `transforms`, `factors`, `drop_rows`, `where`, `weights` and `groups`, and
            the estimator's own. Ridge takes `r`: "hkb", "gcv" or a number. "pcr" takes
            `components` and "lasso" `alpha`, both by default from cross-validation with `seed`.
            "svr" takes `C` ("quartile", "sigma", "range", "percentile" with its `gamma`, or a
            number) and `epsilon`. Least squares takes `sigma2`, the noise variance for its
            intervals where the full model cannot estimate that.

    >>> import regsel_widgets as rw
    >>> rw.fit(rw.load_sample("cement"), "y", ["x1", "x2"]).equation
    'y = 52.58 + 1.468 x1 + 0.6623 x2'
    """
    procedure = fitting(run.frame, terms, estimator, options)
    return Model.of(run.frame, run_procedure(run.frame, procedure, run.watch))
