import subprocess
import sys

import pytest
from click.testing import CliRunner

import regsel_widgets as rw
from regsel_widgets.cli import main


@pytest.fixture
def cement(tmp_path):
    path = tmp_path / "cement.csv"
    rw.load_sample("cement").to_csv(path, index=False, sep=";", decimal=",")
    return str(path)


def regsel(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_select_prints_the_table_and_the_choice(cement):
    output = regsel("select", cement, "y").output
    assert "Chosen: x1, x2 (Cp 2.678 at p = 3)" in output
    assert "x1, x2, x3, x4" in output
    assert "y = 52.58 + 1.468 x1 + 0.6623 x2" in output


def test_select_passes_on_its_options(cement):
    options = ["--criterion", "bic", "--include", "x3", "--transform", "y", "log", "--sep", ";"]
    expected = rw.select(
        rw.load_sample("cement"),
        "y",
        ["x1", "x3", "x4"],
        selector="bic",
        include="x3",
        transforms={"y": "log"},
    )
    assert expected.equation in regsel("select", cement, "y", "x1", "x3", "x4", *options).output


def test_a_bad_cell_can_be_found_in_the_file(tmp_path):
    (path := tmp_path / "cores.csv").write_text("Cores\nx,y\n1,2\n2,0\n3,5\n4,4\n")
    output = regsel("select", str(path), "y", "--transform", "y", "log").output
    assert "in row 1 (0)" in output and "Row 0 is the first row of data" in output


def test_report_writes_one_file_and_never_over_its_input(cement, tmp_path):
    assert regsel("report", cement, "y", "-o", str(tmp_path / "out.html")).exit_code == 0
    assert "y = 52.58 + 1.468 x1 + 0.6623 x2" in (tmp_path / "out.html").read_text("utf-8")
    assert regsel("report", cement, "y", "-o", cement).exit_code == 1
    assert rw.read_table(cement).shape == (13, 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["select", "nowhere.csv", "y"], "no file at nowhere.csv"), (["app", "no.csv"], "no file")],
)
def test_a_mistake_gets_a_message_and_no_traceback(arguments, message):
    result = regsel(*arguments)
    assert result.exit_code == 1
    assert message in result.output


def test_compile_reaches_every_kernel():
    script = (
        "import gc; from regsel_widgets import cli; from regsel_widgets.core.kernels import jit\n"
        "cli.compile_kernels.callback()\n"
        "print([bool(k.dispatcher.signatures) for k in gc.get_objects() if type(k) is jit.Kernel])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.endswith(f"{[True] * 5}\n")


def test_a_message_names_the_flag(tmp_path):
    rw.load_sample("cement")[:4].to_csv(path := tmp_path / "few.csv", index=False)
    assert (
        "Give --sigma2 or --max-size" in CliRunner().invoke(main, ["select", str(path), "y"]).output
    )
