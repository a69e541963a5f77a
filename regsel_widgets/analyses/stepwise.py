"""Forward selection, backward elimination, and both at once."""

from functools import cached_property

import numpy as np
import pandas as pd

from regsel_widgets.analyses.model import Model
from regsel_widgets.analyses.procedures import run_procedure, selecting
from regsel_widgets.analyses.running import Run, analysis
from regsel_widgets.analyses.subsets import Selected
from regsel_widgets.checks import check_choice, check_count
from regsel_widgets.core import Bools
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.search.greedy import GreedyModel, contributions
from regsel_widgets.core.search.stepwise import ALPHA_ENTER, Round, Steps
from regsel_widgets.design.spec import Names

DIRECTIONS = ("forward", "backward", "both")


class Stepwise(Selected):
    """The steps taken (`table`), the terms tried at each (`candidates`), and the last model.

    Step 0 is the model at the start.
    """

    page_class = "regsel_widgets.pages.stepwise:StepwisePage"
    table_name = "steps"

    @property
    def steps(self) -> Steps:
        assert isinstance(self.outcome.selection, Steps)
        return self.outcome.selection

    @cached_property
    def path(self) -> Bools:
        """The subset after each step."""
        taken = (each.subset for each in self.steps.rounds if each.taken is not None)
        return np.array([self.steps.start, *taken])

    @cached_property
    def n_steps(self) -> int:
        return len(self.path) - 1

    def model(self, step: int) -> Model:
        """The model after a step."""
        check_count("step", step, least=0, most=self.n_steps)
        return self.model_of(self.frame.design.names_in(self.path[step]))

    def coefficients(self, step: int | None = None) -> pd.DataFrame:
        """The model after a step, by default the last: each coefficient, and its term's p and VIF.

        The p-values ignore the search, so they are too small.
        """
        model, design = self.model(self.n_steps if step is None else step), self.frame.design
        tests = GreedyModel(design, subset := model.subset).removals()
        p_value, vif = np.full((2, len(subset)), np.nan)
        p_value[tests.terms] = np.exp(tests.log_p)
        vif[subset] = contributions(design, subset).vif_per_df
        owners, table = design.term_of[model.fit.columns], model.coef.to_frame()
        return table.assign(p_value=[np.nan, *p_value[owners]], vif=[np.nan, *vif[owners]])

    @cached_property
    def table(self) -> pd.DataFrame:
        taken = self.candidates.loc[lambda moves: moves["taken"]].drop(columns="taken")
        terms = [self.frame.design.names_in(subset) for subset in self.path[1:]]
        return taken.reset_index(drop=True).assign(terms=pd.Series(terms, dtype=object))

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """Every move that was compared, best first. Those past the last step show why it ended."""
        parts, step = [], 1
        for each in self.steps.rounds:
            parts.append(self._scores(step, each))
            step += each.taken is not None
        if not parts:
            none = GreedyModel(self.frame.design, self.steps.start).entries()
            none = none.where(np.zeros(len(none.terms), bool))
            parts = [self._scores(1, Round(none, none.loss, None, self.steps.start))]
        table = pd.DataFrame({key: np.concatenate([p[key] for p in parts]) for key in parts[0]})
        return table.astype({"term": object})

    def _scores(self, step: int, compared: Round) -> dict[str, np.ndarray]:
        moves, design, count = compared.moves, self.frame.design, len(compared.costs)
        usual = "cp" if design.reduction.has_noise else "adj_r2"
        name = self.outcome.procedure.options.get("criterion") or usual
        columns = {
            "step": np.full(count, step),
            "action": np.full(count, "enter" if moves.entering else "remove"),
            "term": np.fromiter((design.names[term] for term in moves.terms), object, count),
            "f": moves.f,
            "p_value": np.exp(moves.log_p),
            "p": moves.p,
            "rss": moves.loss,
            name: CRITERIA[name].values(design, moves.loss, moves.p, design.reduction.sigma2),
            "taken": np.arange(count) == compared.taken,
        }
        order = np.lexsort((compared.costs, ~columns["taken"]))
        return {key: values[order] for key, values in columns.items()}


@analysis
def stepwise(
    run: Run,
    *,
    direction: str = "both",
    alpha_enter: float = ALPHA_ENTER,
    alpha_remove: float | None = None,
    criterion: str | None = None,
    include: Names = None,
) -> Stepwise:
    """Enter or remove one term at a time, by partial F tests or by a criterion.

    Args:
        data: The table. Every step uses the same complete rows.
        response: A column, or a formula such as "log(perm) ~ por * facies".
        predictors: The candidates; by default every other usable column.
        direction: "forward" and "both" start with no term, and "backward" with all.
        alpha_enter: The largest p-value with which a term enters. At 1, every term does.
        alpha_remove: The p-value above which a term leaves: 0.05 backward, 0.10 both ways.
        criterion: Step for as long as this improves ("aic", "bic", "cp", ...), with no tests.
        include: Terms that are in every model.
        progress: Whether slow work shows a bar, or a function to call with each `Progress`.
        cancel: An event that ends the search early when another thread sets it.
        transforms, factors, drop_rows, where, weights, groups: How to use the table.

    >>> import regsel_widgets as rw
    >>> rw.stepwise(rw.load_sample("cement"), "y").table["term"].tolist()
    ['x4', 'x1']
    """
    check_choice("direction", direction, DIRECTIONS)
    options = {name: value for name, value in run.options.items() if name != "direction"}
    outcome = run_procedure(run.frame, selecting(run.frame, direction, options), run.watch)
    return Stepwise(run.call, run.frame, outcome)
