"""The fit that a selector reaches when the response is shuffled."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from regsel_widgets.analyses.notes import exactness_notes
from regsel_widgets.analyses.resamples import refit_notes
from regsel_widgets.analyses.running import Run, analysis
from regsel_widgets.analyses.validation.selectors import RESAMPLES, RepeatedSelector
from regsel_widgets.core import Floats
from regsel_widgets.core.folds import Blocks
from regsel_widgets.core.resampling import shuffles
from regsel_widgets.errors import Note


class NoiseCheck(RepeatedSelector):
    """The chosen model's training R² (`r2`), and that of the choice on each `shuffled` response."""

    page_class = "regsel_widgets.pages.validation:NoisePage"

    @property
    def r2(self) -> float:
        return self.model.fit.r2

    @property
    def shuffled(self) -> Floats:
        return self._refits.r2[:, 0]

    @property
    def matches(self) -> int:
        """How many shuffles did as well as the real response."""
        return int(np.sum(self.shuffled >= self.r2 - 1e-9))

    @property
    def p_value(self) -> float:
        return (self.matches + 1) / (len(self.shuffled) + 1)

    @property
    def table(self) -> pd.DataFrame:
        rows = ["real", "shuffled, median", "shuffled, 95th percentile", "shuffled, best"]
        values = [self.r2, *np.quantile(self.shuffled, [0.5, 0.95, 1])]
        return pd.DataFrame({"r2": np.round(values, 12) + 0.0}, pd.Index(rows, name="response"))

    @property
    def own_notes(self) -> Iterator[Note]:
        yield from exactness_notes(self.frame)
        yield from refit_notes(self._refits, [self.label], self.wanted, "Those count as 0.")
        if (kind := self.units.kind) != "row":
            yield Note(
                "held_out",
                f"The response was shuffled in {self.units.count:,} whole {kind}s, which keeps the "
                "likeness of the rows within each.",
            )


@analysis
def noise_check(
    run: Run,
    *,
    selector: str = "cp",
    blocks: Blocks = "auto",
    n_resamples: int = RESAMPLES,
    seed: int = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> NoiseCheck:
    """Repeat a selector with the response shuffled, so that no predictor has any bearing on it.

    Groups and blocks are shuffled whole. The arguments are those of `stability`.

    >>> import regsel_widgets as rw
    >>> rw.noise_check(rw.load_sample("cement"), "y").matches
    0
    """
    return NoiseCheck.of(run, shuffles, n_jobs)
