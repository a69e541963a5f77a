import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import regsel_widgets as rw
from regsel_widgets.core.procedure import all_selectors
from tests.analyses.problems import table


@pytest.mark.filterwarnings("ignore:No features were selected")  # One check's response is noise.
@parametrize_with_checks([rw.SubsetRegressor(), rw.SubsetRegressor("forward")])
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips.
    check(estimator)


@pytest.mark.parametrize("selector", all_selectors())
def test_it_is_select(selector):
    data = table(0, k=3).assign(f=list("abcd") * 10)
    x, model = data.drop(columns="y"), rw.select(data, "y", selector=selector)
    fitted = pickle.loads(pickle.dumps(rw.SubsetRegressor(selector).fit(x, data["y"])))
    np.testing.assert_allclose(fitted.predict(x), model.predict(x))
    assert tuple(fitted.get_feature_names_out()) == model.terms


def test_a_grid_search_over_a_pipeline_keeps_the_names():
    data = table(1, 120).rename(columns={"x0": "y", "y": "perm"})
    x, y = data.drop(columns="perm"), data["perm"]
    pipeline = make_pipeline(StandardScaler(), rw.SubsetRegressor()).set_output(transform="pandas")
    grid = {"subsetregressor__selector": ["bic", "aic"], "subsetregressor__max_size": [1, 3]}
    best = GridSearchCV(pipeline, grid, cv=3).fit(x, y).best_estimator_
    assert list(best.transform(x)) == ["y", "x2", "x4"]
    assert best[-1].get_support(indices=True).tolist() == [0, 2, 4]


def test_arrays_take_positions():
    data = table(0).to_numpy()
    x, y = data[:, :-1], data[:, -1]
    fitted = rw.SubsetRegressor("bic", include=[1]).fit(x, y)
    assert 1 in fitted.terms_
    np.testing.assert_allclose(fitted.predict(x), fitted.intercept_ + x @ fitted.coef_)
