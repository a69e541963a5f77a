import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import regsel_widgets as rw

SHARED = Path(__file__).resolve().parents[2] / "shared"
REFERENCE = Path(__file__).parent / "reference"

# The tests start dozens of kernels, and each imports a great deal.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Each core already has a worker.

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def unavailable(reason):
    """Skip the test, except in CI, where everything must be present."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and R's results, which lies beside the checkout."""
    if not (SHARED / "reference").is_dir():
        unavailable("the reference data in ../shared are absent")
    return SHARED


@pytest.fixture
def r_results(request):
    """Gives a classic table, and the folder that holds R's results on it."""

    def find(name):
        if (REFERENCE / f"subsets_{name}.csv").exists():
            return rw.load_sample(name), REFERENCE
        shared = request.getfixturevalue("shared")
        return pd.read_csv(shared / f"data/classic/{name}.csv"), shared / "reference"

    return find


@pytest.fixture(autouse=True)
def no_hidden_failure(caplog):
    """Fail a test in which a callback or a worker failed, though the widget caught the error."""
    yield
    failures = [r for r in caplog.get_records("call") if r.name == "regsel_widgets"]
    assert not failures, failures[0].exc_info
