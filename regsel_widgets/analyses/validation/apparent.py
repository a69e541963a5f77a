"""Desai's table: each chosen model's MAPE on bootstrap samples of its own training rows."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.citations import DESAI
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.notes import exactness_notes
from regsel_widgets.analyses.resamples import MOST_RESAMPLES
from regsel_widgets.analyses.result import TableResult
from regsel_widgets.analyses.running import Run, analysis
from regsel_widgets.analyses.validation.comparison import apparent_errors, mape_notes
from regsel_widgets.analyses.validation.selectors import Options, candidates
from regsel_widgets.checks import check_count
from regsel_widgets.core import Floats
from regsel_widgets.design.spec import Names, names
from regsel_widgets.errors import InputError, Note

SAMPLES = 10_000
_LARGEST_USUAL = 100  # rows in a sample
_LARGEST = 100_000
_BATCH = 2**16  # rows drawn at a time


class ApparentMape(TableResult):
    """By selector and sample size, the mean (`table`) and the deviation (`spread`) of the MAPE."""

    page_class = "regsel_widgets.pages.validation:ApparentMapePage"
    works = (DESAI,)

    sizes: tuple[int, ...]
    models: dict[str, Model]
    samples: Floats  # the MAPE by size, selector and sample
    _left_out: tuple[Note, ...]

    @cached_property
    def table(self) -> pd.DataFrame:
        terms = [model.terms for model in self.models.values()]
        return self._by_size(self.samples.mean(axis=2)).assign(terms=terms)

    @property
    def spread(self) -> pd.DataFrame:
        return self._by_size(self.samples.std(axis=2))

    def _by_size(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values.T, pd.Index(list(self.models), name="selector"), self.sizes)

    @property
    def own_notes(self) -> Iterable[Note]:
        return (*exactness_notes(self.frame), *self._left_out)


@analysis
def apparent_mape(
    run: Run,
    *,
    selectors: Sequence[str] | None = None,
    options: Options | None = None,
    include: Names = None,
    sizes: Sequence[int] | None = None,
    n_resamples: int = SAMPLES,
    seed: int = 0,
) -> ApparentMape:
    """Score each selector's model, fitted once, on bootstrap samples of its training rows.

    `sizes` are by default five even steps up to the number of rows, or to 100. The other
    arguments are those of `compare_selectors`.

    >>> import regsel_widgets as rw
    >>> rw.apparent_mape(rw.load_sample("cement"), "y", selectors=["cp"]).sizes
    (3, 6, 8, 11, 13)
    """
    frame, n = run.frame, run.frame.design.n
    for undefined in mape_notes(frame):
        raise InputError(undefined, "Compare the selectors by their held-out RMSE.", undefined.kind)
    check_count("n_resamples", n_resamples, most=MOST_RESAMPLES)
    usual = np.ceil(min(n, _LARGEST_USUAL) * np.arange(1, 6) / 5).astype(int)
    steps: Any = names(sizes) or names(usual)
    for size in steps:
        check_count("Each of sizes", size, most=_LARGEST)
    models, notes = candidates(run, selectors, options, include, 1, seed)
    errors = apparent_errors(frame, [*models.values()], frame.original_units)
    rng = np.random.default_rng(seed)
    weighted = errors.percentages * errors.shares
    samples, watch = np.empty((len(steps), len(models), n_resamples)), run.watch.stage("Sampling")
    for at, size in enumerate(steps):
        for own in np.array_split(samples[at], 1 + size * n_resamples // _BATCH, axis=1):
            watch.check()
            watch.report(at / len(steps))
            rows = rng.integers(n, size=(own.shape[1], size))
            own[:] = weighted[:, rows].sum(axis=2) / errors.shares[rows].sum(axis=1)
    return ApparentMape(run.call, frame, steps, models, samples, tuple(notes))
