import os
import subprocess
import sys

import numba
import numpy as np
import pytest

import regsel_widgets as rw
from regsel_widgets.core import subsets
from regsel_widgets.core.kernels import jit
from regsel_widgets.core.kernels.refit import refit
from tests.analyses.problems import table


def test_a_small_fit_gives_the_same_bits_compiled_and_interpreted(monkeypatch):
    data = table(0, k=7, correlation=0.95).assign(twin=lambda d: d["x0"] + d["x1"])
    rw.best_subsets(table(0, k=12), "y")  # This kernel shares parts, compiled with fast math.
    results = []
    for way in (refit.dispatcher, refit.function):
        monkeypatch.setattr(subsets, "refit", way)
        results.append(rw.best_subsets(data, "y", n_best=None).table["rss"])
    np.testing.assert_array_equal(*results)


def test_numbas_private_option_still_turns_off_reference_counting():
    def allocate(n):
        return np.zeros(n).sum()

    assert numba.njit(allocate)(3) == 0
    with pytest.raises(numba.TypingError, match="zeros"):
        numba.njit(**jit._OPTIONS)(allocate)(3)


EVERY_KERNEL = """
import regsel_widgets as rw
from tests.analyses.problems import table

data = table(0, k=11, correlation=0.8)
print(rw.best_subsets(data, "y").table["rss"].round(7).tolist())
print([round(rw.fit(data.iloc[:, 8:], "y", estimator=e).r2, 6) for e in ("svr", "huber")])
print(round(rw.BackPropagationRegressor(epochs=2).fit(data[["x0"]], data["y"]).rmse_, 6))
"""


def test_every_kernel_gives_the_same_answer_with_the_compiler_off(capsys, request):
    command, off = [sys.executable, "-W", "error", "-c", EVERY_KERNEL], {"NUMBA_DISABLE_JIT": "1"}
    options = {"env": os.environ | off, "cwd": request.config.rootpath, "timeout": 200}
    done = subprocess.run(command, capture_output=True, text=True, **options)
    exec(EVERY_KERNEL, {})
    assert (done.stderr, done.stdout) == ("", capsys.readouterr().out)
