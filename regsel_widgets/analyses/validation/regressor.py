"""Any selector as a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from regsel_widgets.analyses.failures import explained, within_memory
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.validation.selectors import procedure_of
from regsel_widgets.core import Bools, Floats, Name
from regsel_widgets.core.procedure import Procedure
from regsel_widgets.core.resampling import FEWEST_ROWS
from regsel_widgets.design.build import build_frame
from regsel_widgets.design.spec import Names, TableSpec, without_none
from regsel_widgets.design.table import plain_table
from regsel_widgets.errors import InputError, listing


class SubsetRegressor(RegressorMixin, SelectorMixin, BaseEstimator):
    """Chooses the predictors and fits them. `transform` keeps the chosen columns.

    A DataFrame may hold factors. After `fit`, `model_` is the Model and `terms_` its terms;
    `coef_` has an entry for every column of the design, with 0 for those left out.

    Args:
        selector: Any that `select` takes.
        include: Columns that are always in: names, or positions for an array.
        max_size: The most terms in a subset.
        options: The selector's other options, such as `{"alpha_enter": 0.1}`.
        factors: Numeric columns to treat as factors.
        seed: For a selector that tunes by cross-validation.

    >>> import regsel_widgets as rw
    >>> cement = rw.load_sample("cement")
    >>> rw.SubsetRegressor().fit(cement.drop(columns="y"), cement["y"]).terms_
    ('x1', 'x2')
    """

    def __init__(
        self,
        selector: str = "cp",
        *,
        include: Names = None,
        max_size: int | None = None,
        options: Mapping[str, Any] | None = None,
        factors: Names = None,
        seed: int = 0,
    ) -> None:
        self.selector, self.include, self.max_size = selector, include, max_size
        self.options, self.factors, self.seed = options, factors, seed

    @within_memory()
    def fit(self, X: Any, y: Any) -> Self:
        y = validate_data(self, y=y, y_numeric=True)
        table = self._table(X, reset=True, ensure_min_samples=FEWEST_ROWS)
        check_consistent_length(table, y)
        if gaps := [repr(name) for name, column in table.items() if column.hasnans]:
            raise InputError(
                f"There are missing values (NaN) in {listing(gaps)}. Impute them in an earlier "
                "step, or use rw.select, which keeps the complete rows."
            )
        predictors, response = list(table), "y"
        while response in predictors:
            response += "_"
        spec = TableSpec(response, predictors, factors=self.factors)
        design = (frame := build_frame(table.assign(**{response: y}), spec)).design
        given = without_none(include=self.include, max_size=self.max_size)
        options = given | dict(self.options or {})
        procedure = procedure_of(frame, self.selector, options, self.seed)
        exact = design.reduction.exact_fit
        if exact is not None and not design.reduction.saturated and not options:
            # With no noise a criterion is undefined, and the right subset is known.
            procedure = Procedure(terms=design.names_at(exact))
        with explained(frame):
            self.model_ = Model.of(frame, procedure.run(design))
        self.terms_: tuple[Name, ...] = self.model_.terms
        self.intercept_, self.coef_ = self.model_.intercept, np.zeros(len(design.columns))
        self.coef_[self.model_.fit.columns] = self.model_.slopes
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        table = self._table(X, reset=False).set_axis(self.model_.frame.design.names, axis=1)
        return np.array(self.model_.predict(table))

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.model_.subset

    def _table(self, X: Any, reset: bool, **checks: Any) -> pd.DataFrame:
        """X as a table. scikit-learn checks an array's values, and `build_frame` a DataFrame's."""
        if not isinstance(X, pd.DataFrame):
            return pd.DataFrame(validate_data(self, X, reset=reset, **checks))
        table = plain_table(X)
        validate_data(self, X, reset=reset, skip_check_array=True)
        table.attrs = {}  # A sample's own grouping would take a column away.
        return table
