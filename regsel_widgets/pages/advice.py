"""The advice in one line, the one step to take first, and the evidence behind them."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from regsel_widgets.analyses.advice.advice import Advice
from regsel_widgets.analyses.collinearity import Collinearity
from regsel_widgets.analyses.residuals.finding import KINDS
from regsel_widgets.analyses.selection import fit
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.procedure import all_selectors
from regsel_widgets.design.build import Table
from regsel_widgets.errors import listing
from regsel_widgets.pages.chart import Chart
from regsel_widgets.pages.collinearity import vif_chart
from regsel_widgets.pages.page import Page


class AdvicePage(Page[Advice]):
    caption = "The checks"

    @property
    def verdict(self) -> list[str]:
        found = [f"{finding.sentence} {finding.remedy}" for finding in self.result.findings]
        return [*(found or ["No problem was found."]), self.result.reason]

    @property
    def printed_table(self) -> pd.DataFrame:
        return self.result.table[["found"]].rename_axis(None)

    @property
    def table(self) -> pd.DataFrame:
        return self.result.table

    @property
    def charts(self) -> list[Chart]:
        frame = self.result.frame
        full = [] if frame.design.reduction.saturated else fit.on(Table.of(frame)).page().charts[1:]
        return [vif_chart(Collinearity.of(frame)), *full]


@dataclass(frozen=True)
class NextStep:
    """`label` is that of a button, and empty if there is nothing to press."""

    sentence: str
    label: str = ""
    action: Literal["leave_out", "transform", "criterion", "stepwise"] | None = None


def next_step(advice: Advice, criterion: str) -> NextStep:
    """Mending the table comes before changing the `criterion` in use. A formula is the user's."""
    frame, label = advice.frame, all_selectors()[advice.selector].label
    if advice.leave_out and not frame.encoder:
        who = listing(advice.leave_out)
        return NextStep(
            f"Keep {who} only if known when you predict.", f"Leave out {who}", "leave_out"
        )
    if advice.transforms:
        log = f"log({frame.response.label})"
        return NextStep(f"Try {log}.", *(() if frame.encoder else (f"Use {log}", "transform")))
    if advice.selector not in CRITERIA:
        sentence = "Cp is undefined here, but stepwise selection works."
        return NextStep(sentence, "Go stepwise", "stepwise")
    if advice.selector not in (criterion, "cp"):
        return NextStep(f"Try {label}.", f"Use {label}", "criterion")
    if advice.findings:
        return NextStep(advice.findings[0].remedy)
    return NextStep(f"{label} suits these data.")


def advice_sentence(advice: Advice, step: NextStep) -> str:
    if not advice.findings:
        return f"No problem was found. {step.sentence}"
    first, *others = advice.findings
    also = f" Also: {listing(KINDS[finding.kind] for finding in others)}." * bool(others)
    return f"{first.sentence}{also} {step.sentence}"


def evidence_lines(advice: Advice) -> list[str]:
    """Every finding and its remedy, the recommendation, and the checks that found nothing."""
    passed = " ".join(check.sentence for check in advice.checks if not check.found)
    return [*advice.verdict, passed and f"The other checks: {passed}", *advice.own_notes]
