"""What one check of the data gives."""

from dataclasses import dataclass, field
from typing import Any

# Each kind of problem and its name in a sentence, the most pressing first.
KINDS = {
    "leakage": "a possible leak",
    "skew": "a skewed response",
    "nonlinearity": "curvature",
    "outliers": "outliers",
    "heteroscedasticity": "unequal variance",
    "collinearity": "collinearity",
    "few_rows": "few rows",
    "serial_dependence": "dependent rows",
}


@dataclass(frozen=True)
class Finding:
    """`sentence` says what was seen, `evidence` has its numbers, and `remedy` says what to do."""

    kind: str
    found: bool
    sentence: str
    _evidence: dict[str, Any] = field(default_factory=dict)
    remedy: str = ""

    @property
    def evidence(self) -> dict[str, Any]:
        return dict(self._evidence)


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
