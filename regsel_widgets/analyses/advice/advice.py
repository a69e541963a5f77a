"""Runs every check, and turns the findings into a recommendation."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from regsel_widgets.analyses.advice.table_checks import collinear, dependent_rows, few_rows, leakage
from regsel_widgets.analyses.residuals.checks import checked_rows, residual_checks
from regsel_widgets.analyses.residuals.finding import KINDS, Finding
from regsel_widgets.analyses.result import TableResult
from regsel_widgets.analyses.running import Run, analysis
from regsel_widgets.core import Name
from regsel_widgets.core.procedure import all_selectors
from regsel_widgets.errors import Note

PLENTY = 50  # rows for each parameter, with which shrinking gains nothing

# The first condition that holds decides. docs/advice.md has the simulation that each follows.
RECOMMENDED = {
    "wide": ("lasso", "The full model leaves no noise to measure Cp by, and the lasso needs none."),
    "outliers": ("sp_huber", "Huber's fits give outlying rows less weight, and so predict better."),
    "heteroscedasticity": ("sp_huber", "Huber's fits give noisy rows less weight."),
    "few_rows": ("rp", "Its ridge fits predict a little better when the rows are few."),
    "collinearity": ("rp", "Its ridge fits predict a little better from collinear predictors."),
    "clean": ("cp", "In simulations of such data, no other selector predicts clearly better."),
}


class Advice(TableResult):
    """`findings` are the problems, the most pressing first, and `checks` all that were looked for.

    `selector` suits the table as it is. `leave_out` and `transforms` would mend the table itself.
    """

    page_class = "regsel_widgets.pages.advice:AdvicePage"

    table_name = "checks"
    checks: tuple[Finding, ...]
    rows_checked: int

    @property
    def own_notes(self) -> Iterator[Note]:
        if self.rows_checked < self.n_rows:
            rows = f"{self.rows_checked:,} evenly spaced rows of {self.n_rows:,}"
            yield Note("sampled", f"The residuals were checked on {rows}.")

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(check for check in self.checks if check.found)

    @cached_property
    def _found(self) -> dict[str, Finding]:
        return {finding.kind: finding for finding in self.findings}

    @property
    def _recommended(self) -> tuple[str, str]:
        reduction, holds = self.frame.design.reduction, {*self._found, "clean"}
        if reduction.saturated:
            return RECOMMENDED["wide"]
        if reduction.exact_fit is not None:
            return "backward", "With no noise, it strips the model down to the exact equation."
        if reduction.n >= PLENTY * reduction.rank:
            holds.discard("collinearity")
        if {"nonlinearity", "serial_dependence"} <= holds:
            # Runs of rows that a straight line misses are real, and a robust fit would ignore them.
            holds -= {"outliers", "heteroscedasticity"}
        return next(advice for condition, advice in RECOMMENDED.items() if condition in holds)

    @property
    def selector(self) -> str:
        return self._recommended[0]

    @property
    def reason(self) -> str:
        name, why = self._recommended
        return f"Recommended selector: {all_selectors()[name].label}. {why}"

    @property
    def leave_out(self) -> tuple[Name, ...]:
        """Predictors that look like copies of the response, if others would remain."""
        leaks = self._found["leakage"].evidence.get("terms", ()) if "leakage" in self._found else ()
        return leaks if len(leaks) < len(self.frame.terms) else ()

    @property
    def transforms(self) -> dict[Name, str]:
        skew = self._found.get("skew")
        return {self.frame.response.name: "log"} if skew and skew.evidence["log_helps"] else {}

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = [(check.kind, check.found, check.sentence) for check in self.checks]
        return pd.DataFrame(rows, columns=["kind", "found", "sentence"]).set_index("kind")


@analysis
def advise(run: Run) -> Advice:
    """Check the data for the problems that mislead a selector, and recommend one.

    The arguments are those of `best_subsets`. Each finding has a `kind`, a `sentence`, its
    `evidence` and a `remedy`. The kinds are "leakage", "skew", "nonlinearity", "outliers",
    "heteroscedasticity", "collinearity", "few_rows" and "serial_dependence".

    >>> import regsel_widgets as rw
    >>> advice = rw.advise(rw.load_sample("cement"), "y")
    >>> [finding.kind for finding in advice.findings], advice.selector
    (['collinearity', 'few_rows'], 'rp')
    """
    frame = run.frame
    checks = [check(frame) for check in (few_rows, collinear, leakage, dependent_rows)]
    checks += residual_checks(frame, run.watch).values()
    checks.sort(key=lambda check: list(KINDS).index(check.kind))
    return Advice(run.call, frame, tuple(checks), checked_rows(frame))
