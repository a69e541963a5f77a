"""From the user's keywords to a checked Procedure, and back."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from regsel_widgets.analyses.notes import many
from regsel_widgets.checks import check_choice, check_count, check_keywords, check_number, refusal
from regsel_widgets.core import FrozenDict, Watch
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.estimators import ESTIMATORS
from regsel_widgets.core.estimators.robust import C_RULES
from regsel_widgets.core.kernels.branch import search as search_kernel
from regsel_widgets.core.procedure import Outcome, Procedure, Selection, all_selectors
from regsel_widgets.core.search import exact, scoring
from regsel_widgets.core.search.best import Search, SearchOptions
from regsel_widgets.core.search.stepwise import ALPHA_ENTER
from regsel_widgets.core.subsets import Space
from regsel_widgets.design.frame import ModelFrame
from regsel_widgets.design.spec import Names, names, without_none
from regsel_widgets.errors import InputError, counted

RULES = {"near_p": "smallest near p", "optimum": "best value"}
R_RULES = {"hkb": "Hoerl-Kennard-Baldwin", "gcv": "generalised cross-validation"}

Check = Callable[[str, Any], None]


def step_criteria() -> list[str]:
    return [name for name, criterion in CRITERIA.items() if criterion.formula]


def _optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def _rule_or_number(rules: Mapping[str, Any], **limits: Any) -> Check:
    def check(name: str, value: Any) -> None:
        if not isinstance(value, str):
            check_number(name, value, **limits)
        elif value not in rules:
            *first, last = map(repr, rules)
            choices = f"{', '.join(first)} or {last}"
            raise refusal(name, f"cannot be {value!r}. Give a number, {choices}.")

    return check


def _p_value(name: str, value: Any) -> None:
    check_number(name, value, above=0)
    if value > 1:
        raise refusal(name, f"is a p-value, so it is at most 1, not {value!r}.")


_CHECKS: dict[str, Check] = {
    "rule": _optional(partial(check_choice, choices=RULES)),
    "tolerance": partial(check_number, least=0),
    "n_best": _optional(check_count),
    "max_size": _optional(partial(check_count, least=0)),
    "sigma2": _optional(partial(check_number, above=0)),
    "time_limit": _optional(partial(check_number, above=0, infinite=True)),
    "C": _rule_or_number(C_RULES, above=0),
    "gamma": partial(check_number, above=0, below=100),
    "epsilon": _optional(partial(check_number, least=0)),
    "r": _rule_or_number(R_RULES, least=0),
    "components": _optional(partial(check_count, least=0)),
    "alpha": _optional(partial(check_number, above=0)),
    "seed": partial(check_count, least=0),
    "threshold": partial(check_number, least=1, infinite=True),
    "alpha_enter": _p_value,
    "alpha_remove": _optional(_p_value),
    "criterion": _optional(lambda name, value: check_choice(name, value, step_criteria())),
    "level": partial(check_number, above=0, below=1),
}


def check_values(**options: Any) -> None:
    """Check each option by itself."""
    for name, value in options.items():
        if name in _CHECKS:
            _CHECKS[name](name, value)


def selecting(
    frame: ModelFrame, selector: str, options: Mapping[str, Any], seed: int = 0
) -> Procedure:
    """A selector's procedure. A `seed` among its options takes the place of the one given."""
    check_choice("selector", selector, selectors := all_selectors())
    check_keywords(selector, options, [*selectors[selector].options, "include"])
    own = dict(options)
    include, seed = names(own.pop("include", None)), _seed(own, seed)
    frame.subset(include)
    check_values(**own)
    estimator = selectors[selector].estimator
    procedure = Procedure(selector, estimator, FrozenDict(own), include, None, seed)
    if procedure.criterion:
        _check_search(procedure.search_options)
    elif selector == "both" and not own.get("criterion"):
        _check_levels(own.get("alpha_enter", ALPHA_ENTER), own.get("alpha_remove") or 1)
    return procedure


def fitting(
    frame: ModelFrame, terms: Names, estimator: str, options: Mapping[str, Any]
) -> Procedure:
    """The procedure that fits the named terms, or all of them."""
    check_choice("estimator", estimator, ESTIMATORS)
    check_keywords(estimator, options, _fit_options(estimator))
    own = dict(options)
    seed, terms = _seed(own, 0), None if terms is None else names(terms)
    frame.subset(terms)
    check_values(**own)
    return Procedure(None, estimator, FrozenDict(own), (), terms, seed)


def picking(frame: ModelFrame, procedure: Procedure, terms: Names) -> Procedure:
    """The procedure that fits these terms as another would have, had it chosen them."""
    kept = _fit_options(procedure.estimator)
    options = {name: value for name, value in procedure.options.items() if name in kept}
    return fitting(frame, frame.design.names_in(frame.subset(terms)), procedure.estimator, options)


def _fit_options(estimator: str) -> tuple[str, ...]:
    """Least squares takes the noise variance for its intervals."""
    return ESTIMATORS[estimator].options + ("sigma2",) * (estimator == "ols")


def keywords_of(procedure: Procedure) -> dict[str, Any]:
    """Those with which `select`, or else `fit`, makes the procedure."""
    tuned = "seed" in ESTIMATORS[procedure.estimator].options
    named = not procedure.selector and procedure.estimator != "ols"
    return without_none(
        selector=procedure.selector,
        terms=procedure.terms,
        estimator=procedure.estimator if named else None,
        include=procedure.include or None,
        seed=(tuned and procedure.seed) or None,
    ) | dict(procedure.options)


def _seed(options: dict[str, Any], default: int) -> int:
    seed = default if (given := options.pop("seed", None)) is None else given
    check_values(seed=seed)
    return int(seed)


def _check_search(options: SearchOptions) -> None:
    criterion = CRITERIA[options.criterion]
    for name in {"C", "gamma"} - {*criterion.options}:
        if getattr(options, name) != getattr(SearchOptions, name):
            raise refusal(name, "is an option of the criterion 'sp' only. Leave it out.")
    if options.rule_in_force not in criterion.rules:
        raise InputError(
            f"{criterion.label} is not on the scale of p, so the rule {options.rule!r} means "
            "nothing for it. Use 'optimum', or the criterion 'cp'."
        )


def _check_levels(enter: float, remove: float) -> None:
    if enter > remove:
        raise InputError(
            "",
            f"{{alpha_enter}} ({enter:g}) is above {{alpha_remove}} ({remove:g}), so a term could "
            "enter only to be removed. Raise {alpha_remove}, or lower {alpha_enter}.",
        )


def run_procedure(
    frame: ModelFrame,
    procedure: Procedure,
    watch: Watch,
    make_result: Callable[[Outcome], Any] | None = None,
    every_size: bool = False,
    earlier: Search | None = None,
) -> Outcome:
    """Run it on the whole frame, and tell the user what is happening."""
    design, label = frame.design, ESTIMATORS[procedure.estimator].label
    message = all_selectors()[procedure.selector].label if procedure.selector else label
    if watch.listener and procedure.criterion:
        message = _describe_search(frame, procedure, watch, every_size)

    def so_far(found: Selection) -> Any:
        return make_result and make_result(Outcome(procedure, design, found))

    stage = watch.stage(message, so_far if make_result else None)
    return procedure.run(design, stage, every_size, earlier)


def _describe_search(
    frame: ModelFrame, procedure: Procedure, watch: Watch, every_size: bool
) -> str:
    """The message of its progress. A cost that the user will notice is announced first."""
    design, options = frame.design, procedure.search_options
    criterion, n_best = CRITERIA[options.criterion], options.n_best if every_size else 1
    space = Space.of(design, design.subset(procedure.include), options.max_size)
    subsets, scorer, seconds = f"{many(space.count)} subsets", criterion.scorer, 0.0
    message = f"Ranking {subsets} by {criterion.label}" if scorer else f"Searching {subsets}"
    if scorer and not scorer.bounded:
        duration = _duration(seconds := scoring.listing_seconds(space, scorer))
        message += f", which takes {duration}"
        if not scoring.lists_all(space, scorer, n_best):
            message = (
                f"{criterion.label} would take {duration} for all {subsets}. Improving the least "
                "squares shortlist by swaps instead"
            )
    message += f", for at most {options.time_limit:g} s" if options.time_limit else ""
    if seconds > scoring.QUICK:
        watch.announce(message)
    elif space.count > exact.FEW and not search_kernel.is_loaded:
        watch.announce("Loading the search. After installing, it is compiled once")
    return message


def _duration(seconds: float) -> str:
    units = {"year": 365 * 86400, "day": 86400, "hour": 3600, "minute": 60}
    unit = next((name for name, length in units.items() if seconds > 2 * length), "second")
    amount = max(round(float(f"{seconds / units.get(unit, 1):.1g}")), 1)
    return "over a thousand years" if amount > 1000 else f"about {counted(amount, unit)}"
