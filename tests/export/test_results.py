"""What holds for every kind of result."""

import copy
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest

import regsel_widgets as rw
from regsel_widgets.errors import Note
from tests.export.analyses import ANALYSES, TABLE

OTHERS = {
    "huber": lambda d: rw.fit(d, "y", estimator="huber"),
    "pcr": lambda d: rw.fit(d, "y", estimator="pcr"),
    "generalized ridge": lambda d: rw.fit(d, "y", estimator="generalized_ridge"),
    "summary": lambda d: rw.select(d, "y").summary(),
}
every_kind = pytest.mark.parametrize("name", ANALYSES | OTHERS)


def result_of(name, data):
    found = (ANALYSES | OTHERS)[name](data)
    return found.result if name == "find_suppressors" else found


def contents(result):
    """Every public attribute that could be changed in place."""
    names = (name for name in dir(result) if not name.startswith("_"))
    values = {name: getattr(result, name) for name in names}
    kinds = pd.DataFrame | pd.Series | np.ndarray | list | dict
    found = {name: value for name, value in values.items() if isinstance(value, kinds)}
    if hasattr(result, "refits"):
        found["refits"] = vars(result.refits)
    return found | {"options": dict(result.spec.options)}


def spoil(value):
    if isinstance(value, pd.DataFrame | pd.Series):
        value.iloc[:] = value.iloc[::-1].set_axis(value.index)
        value.index = value.index[::-1]
    elif isinstance(value, np.ndarray):
        value[...] = 0
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            spoil(item)
        value.clear()


@every_kind
def test_a_result_cannot_be_changed_from_outside(name, data):
    result = result_of(name, data)
    before = repr(result), repr(contents(result)), rw.code(result)
    spoil(contents(result))
    assert (repr(result), repr(contents(result)), rw.code(result)) == before
    with pytest.raises(AttributeError):
        result.notes = ()


@pytest.mark.filterwarnings("ignore:.*inplace")
def test_sorting_the_table_leaves_the_recommendation():
    found = rw.compare_selectors(rw.load_sample("cement"), "y", selectors=["cp", "aic"])
    recommended = found.recommended
    found.table.sort_values("rmse", ascending=False, inplace=True)
    assert found.recommended == recommended and found.table.index[0] == "cp"


def test_the_callers_options_and_a_findings_evidence_are_copies():
    cement, options = rw.load_sample("cement"), {"cp": {"include": ["x3"]}}
    found = rw.compare_selectors(cement, "y", selectors=["cp"], options=options, n_resamples=2)
    options["cp"]["include"].clear()
    assert found.spec.options["options"] == {"cp": {"include": ["x3"]}}
    finding = rw.advise(cement, "y").findings[0]
    finding.evidence.clear()
    assert finding.evidence["vif"] == pytest.approx(282.51286)


@every_kind
def test_every_result_follows_the_protocol(name, data):
    result = result_of(name, data)
    assert result.verdict and all(isinstance(sentence, str) for sentence in result.verdict)
    assert str(result.verdict) == " ".join(result.verdict)
    assert all(isinstance(note, Note) and note.kind for note in result.notes)
    assert all(isinstance(table, pd.DataFrame) for table in result.tables.values())
    assert result.tables and result.citations and result.page().charts
    assert callable(getattr(rw, result.spec.function))
    again = pickle.loads(pickle.dumps(result))
    assert again.spec == result.spec and repr(again) == repr(result)


def test_a_note_is_data_that_each_interface_words(data):
    note = rw.best_subsets(data, "y", **TABLE).notes[0]
    assert (note.kind, note.columns) == ("rows_left_out", ("depth",))
    with pytest.raises(rw.InputError) as refused:
        rw.best_subsets(data[:5].rename(columns={"depth": "{max_size}"}), "y")
    note = copy.deepcopy(refused.value).note
    assert note.kind == "no_noise" and "Give sigma2 or max_size," in note
    assert "Give --sigma2 or max_size," in note.worded({"sigma2": "--sigma2"})
    with pytest.raises(rw.InputError) as refused:
        rw.best_subsets(data, "y", tolerance="{sigma2}")
    assert refused.value.note.worded({"sigma2": "?", "tolerance": "T"}).startswith("T must be")
    assert "'{sigma2}'" in refused.value.note.worded({"sigma2": "?"})


FUNCTIONS = [name for name in rw.__all__ if name.islower() and hasattr(getattr(rw, name), "on")]


@pytest.mark.parametrize("name", [*FUNCTIONS, "best_model", "collinearity", "lords_paradox"])
def test_a_function_refuses_a_keyword_that_it_would_ignore(name, data):
    columns = ["=1+1", "depth", "zone"] if name == "lords_paradox" else ["y"]
    with pytest.raises(rw.InputError, match="has no option 'colour'"):
        getattr(rw, name)(data, *columns, colour="red")


def test_help_shows_the_public_signature():
    names = list(inspect.signature(rw.stepwise).parameters)
    assert names[:4] == ["data", "response", "predictors", "direction"]
    assert {"progress", "cancel", "where"} < {*names} and "run" not in names


@pytest.mark.parametrize("bounds", [None, [50, 200]])
def test_each_of_the_six_methods_gives_predictions(bounds):
    rock = rw.load_sample("rock")
    found = rw.compare_methods(rock, "perm", bounds=bounds, tune=False, epochs=20, n_folds=2)
    rows = pd.concat([rock[:3], rock[:1].assign(area=1e5), rock[:1].assign(peri=np.nan)])
    for name, model in found.models.items():
        table = rw.predictions(model, rows)
        assert table["prediction"][:3].tolist() == pytest.approx(
            found.predictions[name][:3].tolist()
        )
        assert table["outside"].tolist() == ["", "", "", "area", ""]
        assert pd.isna(table["prediction"].iloc[4])
    with pytest.raises(rw.InputError, match="cannot predict"):
        rw.predictions(found, rows)
