"""Pruning by VIF, followed by Cp among the survivors."""

from functools import cached_property

import numpy as np
import pandas as pd

from regsel_widgets.analyses.procedures import run_procedure, selecting
from regsel_widgets.analyses.result import Call, by_name
from regsel_widgets.analyses.running import Run, analysis, with_threads
from regsel_widgets.analyses.subsets import Selected, Subsets
from regsel_widgets.core import FrozenDict, Name
from regsel_widgets.core.procedure import Outcome, Procedure
from regsel_widgets.core.search.pruning import THRESHOLD, Pruned
from regsel_widgets.design.spec import Names, without_none


class Pruning(Selected):
    """The terms dropped (`table`), every VIF on the way (`history`), and Cp's choice (`best`)."""

    page_class = "regsel_widgets.pages.collinearity:PruningPage"
    table_name = "pruning"

    @property
    def pruned(self) -> Pruned:
        assert isinstance(self.outcome.selection, Pruned)
        return self.outcome.selection

    @property
    def threshold(self) -> float:
        return float(self.outcome.procedure.options.get("threshold", THRESHOLD))

    @property
    def survivors(self) -> tuple[Name, ...]:
        return self.frame.design.names_in(self.pruned.survivors)

    @cached_property
    def subsets(self) -> Subsets:
        """The search among the survivors, which it takes as the full model."""
        search, include = self.pruned.search, self.outcome.procedure.include
        frame = self.frame.only(self.pruned.survivors, search.space.design)
        call = Call("best_subsets", frame.spec, FrozenDict(without_none(include=include or None)))
        return Subsets(call, frame, Outcome(Procedure("cp", include=include), frame.design, search))

    @cached_property
    def history(self) -> pd.DataFrame:
        """Each term's VIF after each step, from step 0; NaN once it is dropped."""
        values = np.full((len(self.frame.terms), len(self.pruned.stages)), np.nan)
        for step, stage in enumerate(self.pruned.stages):
            values[stage.terms, step] = stage.vif_per_df
        return pd.DataFrame(values, by_name(self.frame.design.names))

    @cached_property
    def table(self) -> pd.DataFrame:
        values = self.history.to_numpy()
        steps, terms = np.nonzero(np.diff(np.isnan(values)).T)
        names = pd.Series([self.frame.design.names[term] for term in terms], dtype=object)
        return pd.DataFrame({"step": steps + 1, "term": names, "vif": values[terms, steps]})


@analysis
def prune_vif(
    run: Run, *, threshold: float = THRESHOLD, include: Names = None, n_jobs: int | None = None
) -> Pruning:
    """Drop the term with the largest VIF until none exceeds `threshold`, then choose by Cp.

    A factor is judged by GVIF^(1/df). Of terms with equal VIFs, the one less correlated with the
    response goes, and none in `include` does. The other arguments are those of `best_subsets`.

    >>> import regsel_widgets as rw
    >>> rw.prune_vif(rw.load_sample("cement"), "y").survivors
    ('x1', 'x2', 'x3')
    """
    procedure = selecting(run.frame, "vif", run.options)
    outcome = run_procedure(run.frame, procedure, with_threads(run.watch, n_jobs))
    return Pruning(run.call, run.frame, outcome)
