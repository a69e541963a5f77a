"""Times the six methods and C-SVM's grid. Run as `python -m benchmarks.methods`.

The tables are synthetic. With `--chance`, it counts instead how often noise gets a recommendation
and how often a straight line is called nonlinear.
"""

import sys
import time

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import regsel_widgets as rw
from regsel_widgets.analyses.six_methods.svm import tune


def table(rows, columns, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    y = 20 + 2 * x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] + noise * rng.normal(size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def grid():
    data = table(29, 7)
    x, y = data.drop(columns="y").to_numpy(), (data.y > 20).to_numpy(float)
    folds = list(StratifiedKFold(5).split(x, y))
    points = {"C": 2.0 ** np.arange(-5, 16, 2), "gamma": 2.0 ** np.arange(-15, 4, 2)}

    def search(estimator, prefix, x):
        def hits(model, x, y):
            return np.sum(model.predict(x) == y)

        named = {prefix + name: values for name, values in points.items()}
        return GridSearchCV(estimator, named, scoring=hits, cv=folds).fit(x, y)

    tune(x, y, None, True, folds)
    ours, own = timed(lambda: tune(x, y, None, True, folds))
    same, slow = timed(lambda: search(make_pipeline(MinMaxScaler((-1, 1)), SVC()), "svc__", x))
    _, bare = timed(lambda: search(SVC(), "", MinMaxScaler((-1, 1)).fit_transform(x)))
    assert (ours.C, ours.gamma) == tuple(same.best_params_.values())
    print(f"C-SVM's grid, 29 rows: {own:.2f} s")
    print(f"  GridSearchCV, scaled in each fold, same answer: {slow:.2f} s, {slow / own:.1f}×")
    print(f"  GridSearchCV, scaled once beforehand: {bare:.2f} s, {bare / own:.1f}× (target 3×)")


def six(rows, columns, noise, target):
    data, beats = table(rows, columns, noise), [time.process_time()]
    options = {
        "holdout": np.arange(rows) >= 29 if rows == 33 else None,
        "progress": lambda _: beats.append(time.process_time()),
    }
    values, first = timed(lambda: rw.compare_methods(data, "y", **options))
    classes, second = timed(lambda: rw.compare_methods(data, "y", bounds="auto", **options))
    assert len(values.models | classes.models) == 6
    print(
        f"Six methods, {rows:,} × {columns}, noise {noise}: {first + second:.1f} s "
        f"({first:.1f} on values, {second:.1f} on classes; target {target} s); "
        f"longest silence {np.diff([*beats, time.process_time()]).max():.1f} s"
    )


def chance(count=100, rows=40):
    options = {"tune": False, "epochs": 1000, "progress": False}
    tallies = {}
    for seed in range(count):
        data, noise = (
            table(rows, 4, seed=seed),
            np.random.default_rng(count + seed).normal(size=rows),
        )
        for task, bounds in [("values", None), ("classes", "auto")]:
            empty, line = (
                rw.compare_methods(data.assign(y=20 + y), "y", bounds=bounds, **options)
                for y in (noise, 2 * data.x0 + noise)
            )
            for name, seen in {
                "noise gets a recommendation": empty.recommended,
                "a line gets one": line.recommended,
                "a line is called nonlinear": line.nonlinear,
            }.items():
                tallies[task, name] = tallies.get((task, name), 0) + bool(seen)
    for (task, name), tally in tallies.items():
        print(f"On {task}, {name}: {tally} of {count}")


def main():
    rw.BackPropagationRegressor(epochs=1).fit([[0], [1]], [0, 1])  # Loads its kernel.
    with threadpool_limits(1):
        if "--chance" in sys.argv:
            return chance()
        grid()
        six(33, 7, 0.5, target=5)
        six(4000, 10, 0.5, target=60)
        return six(4000, 10, 3, target=60)


if __name__ == "__main__":
    main()
