"""Every function, panel and command on synthetic tables of several sizes: seconds and peak memory.

    python -m benchmarks.wide [ROWSxCOLUMNS ...] [--only WORD]

Each runs in a process of its own, after a warm-up on a small table. Memory is the rise in that
process's peak, so it leaves out the table itself; a command's is its whole process. Linux only.
"""

import argparse
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import regsel_widgets as rw
from benchmarks.families import make

SIZES = ["24x8", "240x8", "1000x20", "10000x20", "100000x40", "1000000x40"]
STATUS = Path("/proc/self/status")
QUIET = {"progress": False}


def subsets(**options):
    return lambda d, _: rw.best_subsets(d, "y", **QUIET | options).table


def call(name, **options):
    return lambda d, _: getattr(rw, name)(d, "y", **options).presented()[0].verdict


def panel(title):
    def run(data, _):
        bench = rw.explore(data, "y")
        bench.model, bench.show_panel(title).result
        bench.close()

    return run


def command(name):
    """Runs in a new Python, and gives that process's status for its peak memory."""
    code = (
        "from regsel_widgets.cli import main\n"
        f"main(['{name}', 't.csv', 'y'], standalone_mode=False)\n"
        f"print(open({str(STATUS)!r}).read())"
    )
    return lambda _, folder: subprocess.check_output(
        [sys.executable, "-c", code], cwd=folder, text=True, stderr=subprocess.DEVNULL
    )


def labelled(data, levels):
    return data.assign(x0=np.resize(np.arange(levels), len(data)))


WORK = {
    "read_table, CSV": lambda _, folder: rw.read_table(folder / "t.csv"),
    "read_table, Parquet": lambda _, folder: rw.read_table(folder / "t.parquet"),
    "best_subsets": subsets(),
    "best_subsets, n_best=10": subsets(n_best=10),
    "best_subsets, forced terms": subsets(include=["x1", "x2"]),
    "best_subsets, a factor": lambda d, f: subsets(factors="x0")(labelled(d, 4), f),
    "best_subsets, weights": lambda d, f: subsets(weights="w")(d.assign(w=1 + d.x0**2), f),
    "best_subsets, a formula": lambda d, _: rw.best_subsets(d, "y ~ . + x0:x1", **QUIET).table,
    **{f"best_subsets, {c}": subsets(criterion=c) for c in ["press", "rp", "sp", "sp_huber"]},
    "best_model": call("best_model", **QUIET),
    **{
        f"fit, {e}": call("fit", estimator=e)
        for e in ["ols", "ridge", "pcr", "svr", "huber", "lasso"]
    },
    "collinearity": lambda d, _: repr(rw.collinearity(d, response="y")),
    **{name: call(name) for name in ["advise", "find_suppressors"]},
    **{
        name: call(name, **QUIET)
        for name in [
            *("stepwise", "prune_vif", "compare_selectors", "apparent_mape", "stability"),
            *("noise_check", "compare_methods", "reduce_dimension"),
        ]
    },
    "lords_paradox": lambda d, _: rw.lords_paradox(labelled(d, 2), "x1", "y", "x0"),
    "predictions": lambda d, _: rw.predictions(rw.fit(d, "y"), d),
    "report": lambda d, folder: rw.report(rw.best_subsets(d, "y"), folder / "r.html", **QUIET),
    **{
        f"{title} tab": panel(title)
        for title in [
            "Subsets",
            "Collinearity",
            "Stepwise",
            "Shrinkage",
            "Validation",
            "Six methods",
            "Predict",
        ]
    },
    **{f"regsel {name}": command(name) for name in ["select", "report"]},
}


def table(rows, columns):
    return make("iid", columns, rows, seed=5).assign(y=lambda d: d["y"] + 50)


def write(data, folder):
    folder.mkdir(exist_ok=True)
    data.to_csv(folder / "t.csv", index=False, float_format="%.6g")
    data.to_parquet(folder / "t.parquet")


def peak(status):
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def measure(name, size, folder):
    if name.startswith("regsel"):
        began = time.perf_counter()
        status = WORK[name](None, folder / "large")
        return time.perf_counter() - began, peak(status)
    WORK[name](table(40, 11 if name.startswith("best") else 3), folder / "small")
    data = table(*size)
    STATUS.with_name("clear_refs").write_text("5")  # Start the peak afresh.
    before, began = peak(STATUS.read_text()), time.perf_counter()
    WORK[name](data, folder / "large")
    return time.perf_counter() - began, peak(STATUS.read_text()) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES)
    parser.add_argument("--only", nargs="*", default=[""])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        write(table(40, 3), Path(home) / "small")
        for text in arguments.sizes:
            size = tuple(map(int, text.split("x")))
            write(table(*size), Path(home) / "large")
            for name in (n for n in WORK if any(word in n for word in arguments.only)):
                with multiprocessing.get_context("spawn").Pool(1) as pool:
                    seconds, megabytes = pool.apply(measure, (name, size, Path(home)))
                print(f"{text:>11}  {name:<30}{seconds:9.3f} s {megabytes:7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
