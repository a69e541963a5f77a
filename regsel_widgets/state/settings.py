"""The Workbench's whole state, every tab included, as one frozen value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self

from regsel_widgets.analyses.procedures import check_values, step_criteria
from regsel_widgets.analyses.running import check_jobs, take_table_keywords
from regsel_widgets.analyses.stepwise import DIRECTIONS
from regsel_widgets.checks import check_choice, check_count, check_keywords
from regsel_widgets.core import FrozenDict, Name
from regsel_widgets.core.criteria import CRITERIA
from regsel_widgets.core.procedure import all_selectors
from regsel_widgets.core.search.best import SearchOptions
from regsel_widgets.core.search.pruning import THRESHOLD
from regsel_widgets.core.search.stepwise import ALPHA_ENTER
from regsel_widgets.design.build import Table
from regsel_widgets.design.spec import TABLE_KEYWORDS, Names, TableSpec, names, without_none


@dataclass(frozen=True)
class Section:
    """The settings of one part of the screen. Each is also a keyword of that part's widget."""

    choices: ClassVar[Mapping[str, Iterable[str]]] = {}

    def __post_init__(self) -> None:
        for name, value in FrozenDict(vars(self)).items():
            frozen = FrozenDict(value) if isinstance(value, dict) else value
            vars(self)[name] = tuple(value) if isinstance(value, list) else frozen
        for name, choices in self.choices.items():
            check_choice(name, getattr(self, name), choices)

    @classmethod
    def names(cls) -> list[str]:
        return [each.name for each in fields(cls)]

    def edit(self, **changes: Any) -> Self:
        check_keywords(type(self).__name__, changes, self.names())
        return replace(self, **changes)

    def keywords(self, *only: str) -> dict[str, Any]:
        """Those that differ from their defaults."""
        usual, own = vars(type(self)()), dict(FrozenDict(vars(self)))
        return {name: own[name] for name in only or own if getattr(self, name) != usual[name]}

    def after(self, old: Table, new: Table) -> Self:
        """Without the settings that suited only the old table."""
        return self


def _same_scale(old: Table, new: Table) -> bool:
    """Whether a number in the response's units keeps its meaning."""
    name = old.spec.response
    same_transform = old.spec.transforms.get(name) == new.spec.transforms.get(name)
    return old.data is new.data and name == new.spec.response and same_transform


def _rule_only(C: str | float) -> str:
    return C if isinstance(C, str) else str(SearchOptions.C)


@dataclass(frozen=True)
class SearchSettings(Section, SearchOptions):
    """A rule, or an option of Sp, is kept while the criterion has no use for it."""

    n_jobs: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("criterion", self.criterion, CRITERIA)
        check_values(**{name: value for name, value in vars(self).items() if name != "criterion"})
        check_jobs(self.n_jobs)

    def in_force(self) -> dict[str, Any]:
        """The keywords of `best_subsets` that apply to the criterion."""
        criterion = CRITERIA[self.criterion]
        idle = {"n_jobs", "C", "gamma", *["rule"] * (self.rule not in criterion.rules)}
        return {k: v for k, v in self.keywords().items() if k not in idle - {*criterion.options}}

    def after(self, old: Table, new: Table) -> Self:
        return self if _same_scale(old, new) else replace(self, sigma2=None, C=_rule_only(self.C))


MODEL_PAGES = ("Coefficients", "Fit", "Residuals", "Q-Q", "Influence", "Added variable")


@dataclass(frozen=True)
class SubsetsSettings(Section):
    choices: ClassVar = {"page": MODEL_PAGES}

    zoom: bool = True
    page: str = MODEL_PAGES[0]
    added_variable: int = 0
    tests: bool = False


@dataclass(frozen=True)
class CollinearitySettings(Section):
    threshold: float = THRESHOLD

    def __post_init__(self) -> None:
        check_values(threshold=self.threshold)


@dataclass(frozen=True)
class StepwiseSettings(Section):
    """`step` is the current one; None is the end."""

    choices: ClassVar = {"direction": DIRECTIONS}

    direction: str = "both"
    criterion: str | None = None
    alpha_enter: float = ALPHA_ENTER
    alpha_remove: float | None = None
    step: int | None = None
    zoom: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.criterion is not None:
            check_choice("criterion", self.criterion, step_criteria())
        if self.step is not None:
            check_count("step", self.step)

    def after(self, old: Table, new: Table) -> Self:
        return replace(self, step=None)


@dataclass(frozen=True)
class ShrinkageSettings(Section):
    """`chosen_subset` fits the subset of the Subsets tab, and not every predictor."""

    choices: ClassVar = {"estimator": ("ridge", "generalized_ridge", "pcr", "svr", "huber")}

    estimator: str = "ridge"
    chosen_subset: bool = False
    r: str | float = "hkb"
    components: int | None = None
    seed: int = 0
    epsilon: float | None = None
    C: str | float = SearchOptions.C
    gamma: float = SearchOptions.gamma

    def __post_init__(self) -> None:
        super().__post_init__()
        check_values(C=self.C, gamma=self.gamma)

    def after(self, old: Table, new: Table) -> Self:
        return self if _same_scale(old, new) else replace(self, epsilon=None, C=_rule_only(self.C))


@dataclass(frozen=True)
class ValidationSettings(Section):
    """With no `selector`, it is the criterion of the Subsets tab."""

    choices: ClassVar = {"view": ("comparison", "stability", "noise", "apparent")}

    view: str = "comparison"
    selector: str | None = None
    blocks: str | bool | int = "auto"
    n_resamples: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_values(seed=self.seed)
        if self.selector is not None:
            check_choice("selector", self.selector, all_selectors())


@dataclass(frozen=True)
class MethodsSettings(Section):
    """The keywords of `compare_methods`, then the `method` shown, and whether `held_out`."""

    task: str | None = None
    bounds: Any = None
    holdout: Any = None
    methods: Any = None
    blocks: str | bool | int = "auto"
    n_folds: int | None = None
    tune: bool = True
    alpha_enter: float = 1.0
    alpha_remove: float = 1.0
    epochs: int | None = None
    seed: int = 0
    time_limit: float | None = None
    method: str | None = None
    held_out: bool = True

    def after(self, old: Table, new: Table) -> Self:
        if old.data is not new.data:
            return replace(self, task=None, bounds=None, holdout=None)
        same = old.spec.response == new.spec.response
        return self if same else replace(self, task=None, bounds=None)


@dataclass(frozen=True)
class PredictSettings(Section):
    """`values` are those that were typed or chosen, by column."""

    choices: ClassVar = {"source": ("typed", "file", "table")}

    source: str = "typed"
    values: FrozenDict = field(default_factory=FrozenDict)

    def after(self, old: Table, new: Table) -> Self:
        same = old.data.columns.equals(new.data.columns)
        return self if same else replace(self, values=FrozenDict())


TABS: dict[str, type[Section]] = {
    "subsets": SubsetsSettings,
    "collinearity": CollinearitySettings,
    "stepwise": StepwiseSettings,
    "shrinkage": ShrinkageSettings,
    "validation": ValidationSettings,
    "six_methods": MethodsSettings,
    "predict": PredictSettings,
}
SHARED_KEYWORDS = (*TABLE_KEYWORDS, "include", *SearchSettings.names(), "picked")


@dataclass(frozen=True)
class Settings:
    """`picked` is a subset that the user chose in place of the rule's. `tab` is the one in front.

    `tabs` has a Section under each name in `TABS`, and one for each panel outside the tabs.
    """

    table: TableSpec = field(default_factory=TableSpec)
    include: tuple[Name, ...] = ()
    search: SearchSettings = field(default_factory=SearchSettings)
    picked: tuple[Name, ...] | None = None
    tab: str = "subsets"
    tabs: FrozenDict = field(default_factory=lambda: FrozenDict({k: v() for k, v in TABS.items()}))

    @classmethod
    def of(cls, response: Name = None, predictors: Names = None, **keywords: Any) -> Self:
        """From what `keywords()` gives, or any part of that."""
        check_keywords("explore", keywords, [*SHARED_KEYWORDS, "tab", *TABS])
        table = TableSpec(response, predictors, **take_table_keywords(keywords))
        tabs = {name: kind().edit(**keywords.pop(name, {})) for name, kind in TABS.items()}
        include, picked = names(keywords.pop("include", None)), keywords.pop("picked", None)
        check_choice("tab", tab := keywords.pop("tab", "subsets"), TABS)
        picked = None if picked is None else names(picked)
        return cls(table, include, SearchSettings(**keywords), picked, tab, FrozenDict(tabs))

    def keywords(self) -> dict[str, Any]:
        """As plain data, without the defaults."""
        own = without_none(
            predictors=self.table.predictors,
            include=self.include or None,
            picked=self.picked,
            tab=None if self.tab == "subsets" else self.tab,
            **{name: self.tabs[name].keywords() or None for name in TABS},
        )
        return (
            {"response": self.table.response} | own | self.table.keywords() | self.search.keywords()
        )

    def after(self, old: Table, new: Table) -> Self:
        tabs = FrozenDict({key: section.after(old, new) for key, section in self.tabs.items()})
        return replace(self, search=self.search.after(old, new), picked=None, tabs=tabs)
