"""The computation, on arrays alone. It knows no pandas, and writes no sentences.

Read it from the bottom up: `design`, `least_squares`, `estimators`, `subsets`, `criteria`,
`search`, `procedure` and `resampling`.
"""

from regsel_widgets.core.arrays import Bools, Floats, FrozenDict, Ints, Name
from regsel_widgets.core.design import Design
from regsel_widgets.core.failures import Failure
from regsel_widgets.core.watch import Stop, Watch

__all__ = ["Bools", "Design", "Failure", "Floats", "FrozenDict", "Ints", "Name", "Stop", "Watch"]
