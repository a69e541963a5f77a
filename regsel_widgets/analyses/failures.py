"""The message for each way in which the core can fail to give an answer."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from regsel_widgets.analyses.notes import many, stop_words
from regsel_widgets.core import Failure
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.errors import InputError, counted, listing, verbatim

# For each cause: what happened, with its facts in braces; and the remedy, with options in braces.
_MESSAGES = {
    "stopped": ("The work {stop}.", "Run it again."),
    "no_resamples": ("The work {stop} before any resample had finished.", "Run it again."),
    "too_few_rows": (
        "{rows} are too few for {parameters}: least squares needs more rows than parameters.",
        "Name fewer predictors, or select some.",
    ),
    "too_few_rows_for_generalized_ridge": (
        "{rows} are too few for {parameters}: generalised ridge starts from least squares.",
        "Use ridge, or name fewer predictors.",
    ),
    "too_few_rows_for_backward": (
        "Backward elimination starts from the full model, and {rows} are too few for its "
        "{parameters}.",
        "Go forward, or name fewer predictors.",
    ),
    "no_full_model": (
        "{criterion} is undefined here: it measures each subset against the full model, which "
        "with {rows} and {parameters} fits any response perfectly.",
        "Name fewer predictors, or use forward selection, the lasso, or Cp with {sigma2} or "
        "{max_size}.",
    ),
    "no_noise": (
        "{criterion} is undefined here: with {rows} and {parameters}, the full model fits any "
        "response perfectly, and leaves nothing to estimate the noise from. A subset can have at "
        "most {most_terms} terms, and fewer are safer.",
        "Give {sigma2} or {max_size}, use forward selection, or name fewer predictors.",
    ),
    "no_noise_for_steps": (
        "Cp is undefined here: the full model fits perfectly, and leaves nothing to estimate the "
        "noise from.",
        "Step by p-value, or by 'aicc'.",
    ),
    "exact_fit": (
        "{response} is an exact linear function of {terms}, so there is no noise to rank subsets "
        "against.",
        "Leave out a column that gives the response away, or get the equation from rw.fit.",
    ),
    "constant_response": ("{response} is constant but for rounding.", "Choose another."),
    "redundant_terms": (
        "{terms} cannot be fitted together: a term adds nothing to the others, or {rows} are too "
        "few.",
        "Leave one out.",
    ),
    "too_many_forced": (
        "A subset may have at most {max_size}, but the forced ones number {forced}.",
        "Raise {max_size}, or force fewer.",
    ),
    "too_many_subsets": (
        "That would list {length} subsets, and the limit is {most:,}.",
        "Give a smaller {n_best}, or set {max_size}.",
    ),
    "too_many_components": (
        "There are {most:,} columns, so there cannot be {components:,} components.",
        "Lower {components}.",
    ),
    "too_many_blocks": (
        "These rows or groups make at most {most:,} blocks, not {blocks:,}.",
        "Lower {blocks}.",
    ),
    "zero_c": (
        "The {rule} rule gives C = 0, since most values of {response} are the same.",
        "Use C='range', or give {C} as a number.",
    ),
    "huber_not_converged": (
        "Huber's estimator did not converge on these data.",
        "Try support vector regression, or name fewer predictors.",
    ),
    "svr_not_converged": (
        "Support vector regression did not converge on these data.",
        "Try C='range', or Huber's estimator.",
    ),
    "subset_not_converged": ("The fit of {terms} did not converge.", "Try another {criterion}."),
    "no_subset_converged": ("No subset's fit converged.", "Try another {criterion}."),
}
_WORDS: dict[str, Callable[..., str]] = {
    "stop": stop_words,
    "terms": listing,
    "length": many,
    "rows": lambda count: counted(count, "row"),
    "parameters": lambda count: counted(count, "parameter"),
    "max_size": lambda count: counted(count, "term"),
}


def explain(failure: Failure, frame: ModelFrame) -> InputError:
    n, width = frame.design.n, len(frame.design.columns)
    most = frame.design.reduction.n_distinct - 2
    facts = {"rows": n, "parameters": width + 1, "most_terms": most, **failure.facts}
    words = {name: _WORDS[name](fact) if name in _WORDS else fact for name, fact in facts.items()}
    text, remedy = _MESSAGES.get(failure.cause, (verbatim(failure.cause), ""))
    text = text.format(response=frame.response.label, **words)
    return InputError(text, remedy, failure.cause, failure.facts.get("terms", ()))


@contextmanager
def explained(frame: ModelFrame) -> Iterator[None]:
    """Turn the core's failures on this frame into errors that the user can act on."""
    try:
        yield
    except Failure as failure:
        raise explain(failure, frame) from None


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        # A notebook keeps its last error, and with it every array that the frames hold.
        traceback.clear_frames(error.__traceback__)
        remedy = "Use fewer rows, predictors or levels."
        raise InputError("The analysis does not fit in memory.", remedy, "memory") from None
