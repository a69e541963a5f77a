from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from regsel_widgets.course.exercises import Exercise
from regsel_widgets.errors import InputError

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def exercise(answer, solution="None", **options):
    return Exercise(answer, hint="Look <again>.", solution=solution, why="Because.", **options)


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (0.53, [0.53, 0.54, 0.52, np.float64(0.535), "0.53"], [0.55, -0.53, np.nan, "net", [1, 2]]),
        ("net", ["net", " Net "], ["none", "", 3, ["net"]]),
        (
            {"x1", "x2"},
            [("x2", "x1"), "x1, X2", "x1 and x2", pd.Index(["x1", "x2"])],
            [["x1"], ["x1", "x2", "x3"], "x1", 2, [1, 2]],
        ),
    ],
)
def test_right_answers_pass_and_wrong_ones_get_the_hint(answer, right, wrong):
    question = exercise(answer, within=0.01)
    for given in right:
        assert question.check(given)
        assert "Because." in repr(question.check(given))
    for given in wrong:
        assert not question.check(given)
        assert "Look <again>." in repr(question.check(given))


def test_only_the_solution_gives_the_answer_away():
    question = exercise(42, "6 * 7")
    assert "Not answered" in repr(question.check(...))
    assert not question.check()
    assert "42" not in repr([question, question.check(), question.check(1), question.hint()])
    assert repr(question.solution()) == "6 * 7\n\nAnswer: 42. Because."
    assert "&lt;again&gt;" in question.hint()._repr_html_()


def test_verify_runs_each_solution_on_a_copy_of_the_namespace(capsys):
    namespace = {"n": 6, "first": exercise(42, "n = n * 7\nn"), "second": exercise(6, "n")}
    Exercise.verify(namespace)
    assert capsys.readouterr().out.endswith(": 2\n")
    with pytest.raises(AssertionError, match="third gives 6"):
        Exercise.verify(namespace | {"third": exercise(7, "n")})
    with pytest.raises(InputError, match="no exercises"):
        Exercise.verify({})


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_tutorial_hides_its_answers_and_verifies_every_solution(path):
    """nbval then runs the verifying cell, and compares what it prints with what is stored."""
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    defining = [cell for cell in cells if "Exercise(" in cell.source]
    count = sum(cell.source.count("Exercise(") for cell in defining)
    assert all(cell.metadata.get("jupyter", {}).get("source_hidden") for cell in defining)
    assert sum(".check(" in cell.source for cell in cells) >= count
    printed = [output.get("text") for cell in cells for output in cell.outputs]
    assert (f"Solutions that pass their checks: {count}\n" in printed) == (count > 0)
