"""What each criterion, selector and estimator does, in a sentence and as a formula."""

from typing import NamedTuple

from regsel_widgets.core.procedure import all_selectors


class Description(NamedTuple):
    help: str = ""
    formula: str = ""


def describe_selector(name: str | None) -> Description:
    """Empty for one that is not described."""
    return SELECTORS.get(name or "", Description())


def selector_method(name: str | None) -> str:
    if name is None:
        return ""
    help, formula = describe_selector(name)
    sentences = f"{all_selectors()[name].label}.", help, formula and f"{formula}."
    return " ".join(filter(None, sentences))


_PARTIAL_F = "F = ((RSS without − RSS with) / df) / (RSS with / (n − p))"
SELECTORS = {
    "cp": Description(
        "Mallows' Cp is about p for a model that leaves out nothing important.",
        "Cp = RSS / σ̂² − n + 2p, with σ̂² from the full model",
    ),
    "r2": Description(
        "The share of variance explained. It never falls, so it favours the largest model.",
        "R² = 1 − RSS / TSS",
    ),
    "adj_r2": Description(
        "R² with a light penalty for size: it keeps any term whose F exceeds 1.",
        "adjusted R² = 1 − (1 − R²)(n − 1) / (n − p)",
    ),
    "aic": Description(
        "Akaike's criterion aims at prediction, and often keeps a term too many.",
        "AIC = −2 log L + 2p",
    ),
    "aicc": Description(
        "AIC with a heavier penalty for size when there are few rows.",
        "AICc = AIC + 2(p + 1)(p + 2) / (n − p − 2)",
    ),
    "bic": Description(
        "Schwarz's criterion has a larger penalty for more rows, and aims at the true model.",
        "BIC = −2 log L + p log n",
    ),
    "press": Description(
        "The squared error of predicting each row from all the others.",
        "PRESS = Σ (eᵢ / (1 − hᵢᵢ))²",
    ),
    "rp": Description(
        "Cp with ridge fits, meant for collinear predictors.",
        "Rp = ‖ŷ(full) − ŷ(subset)‖² / σ̂² − tr(H′H) + tr(H₁′H₁) + p, where H and H₁ are the "
        "ridge hat matrices of the full model and the subset",
    ),
    "rgp": Description(
        "Rp with generalised ridge fits, which shrink each principal axis by its own amount.",
        "RGp = Rp with the ridge constant s² / α̂ᵢ² along each principal axis",
    ),
    "sp": Description(
        "Cp with support vector fits, which outlying responses hardly move.",
        "Sp = ‖ŷ(full) − ŷ(subset)‖² / σ̂² − (k − 2p), where the full model has k parameters and "
        "σ̂² is π/2 times the square of its residuals' robust scale",
    ),
    "sp_huber": Description(
        "Cp with Huber's fits, which give outlying responses less weight.",
        "Sp = ‖ŷ(full) − ŷ(subset)‖² / σ̂² − (k − 2p), where the full model has k parameters and "
        "σ̂ is its residuals' robust scale",
    ),
    "forward": Description(
        "Starts with nothing, and adds the most significant term until none is significant.",
        _PARTIAL_F,
    ),
    "backward": Description(
        "Starts with everything, and removes the least significant term until all are.", _PARTIAL_F
    ),
    "both": Description(
        "Goes forward, and removes any term that later ones have made redundant.", _PARTIAL_F
    ),
    "vif": Description(
        "Drops the most collinear terms, whatever their effect, then chooses by Cp.",
        "VIF = 1 / (1 − R²), with R² from regressing one predictor on the others",
    ),
    "pcr": Description(
        "Keeps every predictor, and drops the directions in which they hardly vary.",
        "least squares on the leading principal components of the standardised predictors",
    ),
    "lasso": Description(
        "Shrinks every coefficient, and some of them all the way to 0.",
        "minimise RSS / 2n + α Σ |βⱼ|, with α from cross-validation",
    ),
    "full": Description("No selection: the baseline.", "every predictor"),
}
ESTIMATORS = {
    "ridge": Description(
        "Ridge gives up a little fit for steadier coefficients when predictors are collinear.",
        "β = (Z′Z + rI)⁻¹Z′y. Z holds the predictors, centred and scaled to unit length. Hoerl, "
        "Kennard and Baldwin take r = (p − 1)s² / β̂′β̂ from least squares; GCV takes the r with "
        "the least n RSS / (n − df)².",
    ),
    "generalized_ridge": Description(
        "Each principal axis is shrunk by its own amount: the more, the weaker its signal.",
        "Ridge with rᵢ = s² / α̂ᵢ², where α̂ᵢ is least squares' coefficient on Z's axis i. Z "
        "holds the predictors, centred and scaled to unit length.",
    ),
    "pcr": Description(
        "It drops the directions in which the predictors hardly vary.",
        "Least squares on the first principal components of Z. Z holds the predictors, centred "
        "and scaled to unit length.",
    ),
    "svr": Description(
        "Errors inside a tube have no loss; beyond it the loss is their size, not their square.",
        "Minimise ½‖w‖² + C Σ max(|eᵢ| − ε, 0), where w holds the slopes of the standardised "
        "predictors. Desai's ε is C / 10⁶, here at most 0.001 standard deviations of y.",
    ),
    "huber": Description(
        "Rows with large residuals get less weight.",
        "Least squares with the weights min(1, 1.345 s / |eᵢ|), where s = median |e| / 0.6745, "
        "repeated until it settles.",
    ),
}
C_RULES = {
    "quartile": "max |median ± 3 quartile deviations|",
    "sigma": "max |mean ± 3 standard deviations|",
    "range": "max y − min y",
    "percentile": "the width of the middle γ% of y",
}
