"""The best subsets of every size."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import compress
from typing import Any

import pandas as pd

from regsel_widgets.analyses.citations import BY_METHOD
from regsel_widgets.analyses.failures import explained
from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.notes import selection_notes
from regsel_widgets.analyses.procedures import picking, run_procedure, selecting
from regsel_widgets.analyses.result import Call, TableResult
from regsel_widgets.analyses.running import Run, analysis, with_threads
from regsel_widgets.checks import check_choice
from regsel_widgets.core import FrozenDict, Watch
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.estimators.robust import GAMMA
from regsel_widgets.core.procedure import Outcome
from regsel_widgets.core.search.best import TIME_LIMIT, Search
from regsel_widgets.core.subsets import SubsetFits
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import Names
from regsel_widgets.errors import Note


class Selected(TableResult):
    """The result of a selector, which chose the Model `best`."""

    outcome: Outcome

    @cached_property
    def best(self) -> Model:
        return Model.of(self.frame, self.outcome)

    @property
    def chosen(self) -> Model:
        return self.best

    def model_of(self, terms: Names) -> Model:
        """The model with other terms, fitted on the same rows and with the same settings."""
        procedure = picking(self.frame, self.outcome.procedure, terms)
        return Model.of(self.frame, procedure.run(self.frame.design))

    @property
    def own_notes(self) -> Iterator[Note]:
        return selection_notes(self.outcome.selection, self.frame)

    @property
    def citations(self) -> tuple[str, ...]:
        return BY_METHOD.get(str(self.outcome.procedure.selector), self.works)


class Subsets(Selected):
    """The best subsets of each size (`table`), and the model that the rule chose (`best`)."""

    page_class = "regsel_widgets.pages.subsets:SubsetsPage"
    table_name = "subsets"
    model = Selected.model_of

    @property
    def search(self) -> Search:
        assert isinstance(self.outcome.selection, Search)
        return self.outcome.selection

    @property
    def exact(self) -> bool:
        """Whether the table is proven to hold the best subsets."""
        return self.search.complete

    @property
    def sigma2(self) -> float:
        return self.search.dispersion

    @property
    def gap(self) -> pd.Series:
        """By p, the largest share by which an unseen subset's RSS could be below the best listed.

        It is 0 where the best is proven, and 1 where nothing is known.
        """
        return pd.Series(self.search.gaps(), name="gap").rename_axis("p")

    @cached_property
    def table(self) -> pd.DataFrame:
        return self._tabulate(self.search.fits)

    def score(self, terms: Names) -> pd.Series:
        """The row that any subset would have in the table."""
        with explained(self.frame):
            return self._tabulate(self.search.score(self.frame.subset(terms))).iloc[0].rename(None)

    def rerank(self, criterion: str, rule: str | None = None, tolerance: float = 1.0) -> "Subsets":
        """The result under another criterion. One that follows the RSS needs no new search."""
        check_choice("criterion", criterion, CRITERIA)
        dropped = {"rule", "tolerance", *self.search.criterion.options}
        dropped -= {*CRITERIA[criterion].options}
        options = {name: value for name, value in self.spec.options.items() if name not in dropped}
        options |= {"criterion": criterion} | ({"rule": rule} if rule else {})
        options |= {"tolerance": tolerance} if tolerance != 1 else {}
        return find_subsets(self.frame, options, Watch(), self)

    def _tabulate(self, fits: SubsetFits) -> pd.DataFrame:
        search, names = self.search, self.frame.design.names
        terms = [tuple(compress(names, subset)) for subset in fits.subsets.tolist()]
        shown = [name for name, c in CRITERIA.items() if c.formula or c is search.criterion]
        scores = {name: search.values_of(fits, name) for name in shown}
        return pd.DataFrame({"terms": terms, "p": fits.p, "rss": fits.deviance, **scores})


@analysis
def best_subsets(
    run: Run,
    *,
    criterion: str = "cp",
    rule: str | None = None,
    tolerance: float = 1.0,
    n_best: int | None = 2,
    include: Names = None,
    max_size: int | None = None,
    sigma2: float | None = None,
    time_limit: float | None = TIME_LIMIT,
    C: str | float = "quartile",
    gamma: float = GAMMA,
    n_jobs: int | None = None,
) -> Subsets:
    """Find the best subsets of the predictors for every size p, and choose one.

    Args:
        data: The table. All subsets are fitted on the same complete rows.
        response: A column, or a formula such as "log(perm) ~ por * facies".
        predictors: The candidates; by default every other usable column.
        criterion: What ranks the subsets: "cp", "bic", "press" and so on. "rp", "rgp", "sp" and
            "sp_huber" fit by ridge, generalised ridge, support vectors and Huber's estimator.
            They list every subset while that takes seconds, and beyond that are not `exact`.
        rule: "near_p" takes the smallest model whose criterion is at most p + `tolerance`, and is
            the default for Cp. "optimum" takes the best value.
        n_best: How many subsets to keep for each p. None lists them all.
        include: Terms that are in every subset.
        max_size: The most terms in a subset.
        sigma2: The noise variance for Cp; by default the full model's estimate.
        time_limit: Seconds after which the best found so far come back, with `exact=False`.
        C: For "sp": "quartile", "sigma", "range", "percentile" or a number.
        gamma: The percentage of y that the "percentile" rule spans.
        n_jobs: Threads for a long search; by default one for each core.
        progress: Whether slow work shows a bar, or a function to call with each `Progress`.
        cancel: An event that ends the search early when another thread sets it.
        transforms, factors, drop_rows, where, weights, groups: How to use the table.

    >>> import regsel_widgets as rw
    >>> rw.best_subsets(rw.load_sample("cement"), "y").best.terms
    ('x1', 'x2')
    """
    return find_subsets(run.frame, run.options, with_threads(run.watch, n_jobs))


def find_subsets(
    frame: ModelFrame, options: Mapping[str, Any], watch: Watch, earlier: Subsets | None = None
) -> Subsets:
    """`best_subsets` on a frame. Whatever an `earlier` result settles is not searched again."""
    own, call = dict(options), Call("best_subsets", frame.spec, FrozenDict(options))
    check_choice("criterion", criterion := own.pop("criterion", "cp"), CRITERIA)

    def result(outcome: Outcome) -> Subsets:
        return Subsets(call, frame, outcome)

    procedure, known = selecting(frame, criterion, own), earlier.search if earlier else None
    with explained(frame):
        return result(run_procedure(frame, procedure, watch, result, True, known))
