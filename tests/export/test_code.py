import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import regsel_widgets as rw
from tests.export.analyses import numbers_of, write_table

RUNNER = """
import json, pickle, sys
results = {}
for name, script in json.load(sys.stdin).items():
    exec(script, scope := {})
    results[name] = scope.get("model", scope.get("result"))
tables = {name: next(iter(r.presented()[0].tables.values())) for name, r in results.items()}
pickle.dump(tables, open(sys.argv[1], "wb"))
"""


def test_every_kind_of_result_repeats_from_its_file_in_a_fresh_process(results, tmp_path):
    scripts = {name: rw.code(result) for name, result in results.items()}
    command = [sys.executable, "-c", RUNNER, tmp_path / "tables"]
    done = subprocess.run(command, input=json.dumps(scripts), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == ""
    again = pickle.loads((tmp_path / "tables").read_bytes())
    for name, result in results.items():
        repeated = again[name].drop(columns="seconds", errors="ignore")
        pd.testing.assert_frame_equal(repeated, numbers_of(result), rtol=1e-12, obj=name)


def test_scripts_that_an_earlier_release_generated_still_run(results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table("table.csv")
    stored = Path(__file__).with_name("scripts_2423a3c.json").read_text("utf-8")
    for name, script in json.loads(stored).items():
        exec(script, scope := {})
        again = numbers_of(scope.get("model", scope.get("result")))
        pd.testing.assert_frame_equal(again, numbers_of(results[name]), rtol=1e-12, obj=name)


def test_a_table_changed_since_it_was_read_is_not_read_again(data):
    for fresh in (data, rw.load_sample("cement")):
        changed = fresh.assign(y=fresh["y"] * 2)
        model = rw.select(changed, "y")
        assert "data = rw." in rw.code(rw.select(fresh, "y"))
        exec(rw.code(model), scope := {"data": changed})
        pd.testing.assert_series_equal(scope["model"].coef, model.coef)


def test_a_standalone_script_reads_an_upload_by_its_name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rw.load_sample("cement").to_csv("up.csv", index=False)
    upload = io.BytesIO((tmp_path / "up.csv").read_bytes())
    upload.name = "up.csv"
    exec(rw.code(rw.select(rw.read_table(upload), "y"), standalone=True), {})
    assert "y = 52.58 + 1.468 x1 + 0.6623 x2" in capsys.readouterr().out


def run(script, **scope):
    exec(script, scope)
    return scope["model"]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rw.load_sample("petrol").to_csv(path := tmp_path / "petrol.csv", index=False)
    return path


def as_upload(path):
    upload = io.BytesIO(path.read_bytes())
    upload.name = path.name
    return upload


EDITS = {
    "a value": lambda d: d.assign(Y=d["Y"].mask(d.index == 5, 1.0)),
    "fewer rows": lambda d: d[1:],
    "the order of rows": lambda d: d[::-1],
    "a new column": lambda d: d.assign(square=d["EP"] ** 2),
    "a name": lambda d: d.rename(columns={"EP": "end"}),
    "a type": lambda d: d.astype({"SG": "category"}),
    "a label": lambda d: d.replace({"No": {"A": "B"}}),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize(
    "source", [str, as_upload, lambda _: None], ids=["path", "upload", "sample"]
)
def test_a_standalone_script_for_an_edited_table_stops_or_gives_the_same_model(file, source, edit):
    fresh = rw.read_table(given) if (given := source(file)) else rw.load_sample("petrol")
    model = rw.select(edited := edit(fresh), "Y")
    script = rw.code(model, standalone=True)
    for scope in ({}, {"data": fresh}):
        with pytest.raises(rw.InputError, match="edited"):
            run(script, **scope)
    if source is not as_upload:
        pd.testing.assert_series_equal(run(script, data=edited).coef, model.coef)


def test_a_standalone_script_stops_if_its_file_changes_before_or_after_it_is_written(file):
    model = rw.select(rw.read_table(file), "Y")
    before = rw.code(model, standalone=True)
    pd.testing.assert_series_equal(run(before).coef, model.coef)
    rw.load_sample("petrol")[2:].to_csv(file, index=False)
    for script in (before, rw.code(model, standalone=True)):
        with pytest.raises(rw.InputError, match="file has changed"):
            run(script)
    assert "read_table" not in rw.code(model)


def test_the_fingerprints_in_released_scripts_stay_valid():
    rw.check_data(rw.load_sample("cement"), "b5a4df4820f4a63b")
    rw.check_data(rw.load_sample("rock"), "4b95c81620aa8a4f")
    with pytest.raises(rw.InputError, match="not the data"):
        rw.check_data(rw.load_sample("rock"), "b5a4df4820f4a63b")


def test_a_script_of_the_first_release_still_runs():
    script = """import regsel_widgets as rw

data = rw.load_sample("rock")
model = rw.fit(data, "perm", terms=["area"], estimator="svr", groups="core", C="range")
result = rw.stability(data, "perm", selector="bic", groups="core", seed=2, n_resamples=5)
result = rw.best_subsets(data, "perm", criterion="cp", groups="core", include=["shape"])
"""
    exec(script, scope := {})
    assert scope["model"].terms == ("area",) and "shape" in scope["result"].best.terms
