"""What the analyses that resample share: the checks on their options, and their notes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np

from regsel_widgets.analyses.running import check_jobs
from regsel_widgets.checks import check_count, refusal
from regsel_widgets.core import Bools
from regsel_widgets.core.folds import Blocks
from regsel_widgets.core.resampling import Refits
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import Note, listing

MOST_RESAMPLES = 100_000
MOST_DRAWN = 5 * 10**8  # resamples times rows


def check_resamples(
    frame: ModelFrame, count: int, blocks: Blocks = "auto", n_jobs: int | None = None
) -> None:
    check_count("n_resamples", count, most=min(MOST_RESAMPLES, MOST_DRAWN // frame.design.n))
    check_jobs(n_jobs)
    check_blocks(blocks)


def check_blocks(blocks: Blocks) -> None:
    if isinstance(blocks, str):
        if blocks != "auto":
            raise refusal("blocks", f'must be "auto", True, False or a number, not {blocks!r}.')
    elif not isinstance(blocks, bool | np.bool_):
        check_count("blocks", blocks, least=2)


def counting(count: int, what: str = "done") -> Callable[[float], str]:
    """The message of a resampling's progress."""
    return lambda share: f"{round(share * count):,} of {count:,} resamples {what}"


def refit_notes(refits: Refits, labels: Sequence[str], wanted: int, fate: str) -> Iterator[Note]:
    """Count whatever went wrong. `fate` says what became of a failure."""

    def tally(flags: Bools) -> str:
        counts = flags.sum(axis=0)
        parts = (
            f"{listing(compress(labels, counts == count), 4)} in {count:,}"
            for count in np.unique(counts[counts > 0])
        )
        return f"{'; '.join(parts)} of the {len(refits):,} resamples"

    if len(refits) < wanted:
        yield Note("unfinished", f"Only {len(refits):,} of {wanted:,} resamples have finished.")
    if refits.singular.any():
        yield Note(
            "singular_resamples",
            f"In {refits.singular.sum():,} of the {len(refits):,} resamples, a level was lost or "
            "the columns became dependent. They count, fitted without the columns that added "
            "nothing.",
        )
    if refits.failed.any():
        yield Note("failed_resamples", f"No fit was possible for {tally(refits.failed)}. {fate}")
    if refits.cut_short.any():
        yield Note(
            "unproven",
            f"The search was not exhaustive for {tally(refits.cut_short)}, and the best subset "
            "that it found stood in.",
        )
