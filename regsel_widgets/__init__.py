"""Choose the variables of a regression, and see why that is hard."""

from importlib import import_module
from typing import Any

# Each public name and its module. They load on first use, so that importing is quick.
_MODULES = {
    "InputError": "errors",
    "read_table": "data.read",
    "load_sample": "data.samples",
    "best_subsets": "analyses.subsets",
    "best_model": "analyses.selection",
    "select": "analyses.selection",
    "fit": "analyses.selection",
    "collinearity": "analyses.collinearity",
    "prune_vif": "analyses.pruning",
    "stepwise": "analyses.stepwise",
    "advise": "analyses.advice.advice",
    "compare_selectors": "analyses.validation.comparison",
    "apparent_mape": "analyses.validation.apparent",
    "stability": "analyses.validation.stability",
    "noise_check": "analyses.validation.noise",
    "SubsetRegressor": "analyses.validation.regressor",
    "compare_methods": "analyses.six_methods.comparison",
    "reduce_dimension": "analyses.six_methods.dimension",
    "SuccessiveRegressor": "analyses.six_methods.successive",
    "SuccessiveDiscriminant": "analyses.six_methods.successive",
    "BackPropagationRegressor": "analyses.six_methods.network",
    "predictions": "analyses.prediction",
    "code": "export.code",
    "check_data": "export.code",
    "report": "export.report",
    "lords_paradox": "analyses.lord",
    "suppression": "analyses.suppression",
    "find_suppressors": "analyses.suppression",
    "explore": "widgets.workbench",
    "Workbench": "widgets.workbench",
    "DataSelector": "widgets.data_selector",
    "CriterionChooser": "widgets.criterion_chooser",
    "CpPlot": "widgets.cp_plot",
    "ModelView": "widgets.model_view",
    "SubsetsPanel": "widgets.panels.subsets",
    "CollinearityPanel": "widgets.panels.collinearity",
    "StepwisePanel": "widgets.panels.stepwise",
    "ShrinkagePanel": "widgets.panels.shrinkage",
    "ValidationPanel": "widgets.panels.validation",
    "MethodsPanel": "widgets.panels.methods",
    "PredictPanel": "widgets.panels.predict",
    "CollinearityDemo": "demos.collinearity.widget",
    "LordsParadoxDemo": "demos.lord.widget",
    "SuppressionDemo": "demos.suppression.widget",
    "Exercise": "course.exercises",
}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
