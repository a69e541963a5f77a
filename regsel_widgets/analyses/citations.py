"""The works that a report cites, and the methods that call for each."""

MALLOWS = "Mallows, C. L. (1973). Some comments on Cp. Technometrics 15, 661–675."
MILLER = "Miller, A. J. (2002). Subset Selection in Regression. Chapman and Hall."
DESAI = (
    "Desai, S. S. (2013). On identification of relevant variables to predict output of oilfield "
    "using support vector regression. IJERT 2(9). doi:10.17577/IJERTV2IS90310."
)
BERK = (
    "Berk, R., Brown, L., Buja, A., Zhang, K. and Zhao, L. (2013). Valid post-selection "
    "inference. Annals of Statistics 41, 802–837."
)
RIDGE = (
    "Hoerl, A. E. and Kennard, R. W. (1970). Ridge regression: biased estimation for nonorthogonal "
    "problems. Technometrics 12, 55–67."
)
RP = (
    "Dorugade, A. V. and Kashid, D. N. (2010). Variable selection in linear regression based on "
    "ridge estimator. Journal of Statistical Computation and Simulation 80, 1211–1224."
)
RGP = (
    "Dorugade, A. V. and Kashid, D. N. (2010). Subset selection in linear regression using "
    "generalized ridge estimator. Journal of Statistical Theory and Practice 4, 375–389."
)
SP = (
    "Kashid, D. N. and Kulkarni, S. R. (2002). A more general criterion for subset selection in "
    "multiple linear regression. Communications in Statistics: Theory and Methods 31, 795–811."
)
SVR = (
    "Smola, A. J. and Schölkopf, B. (2004). A tutorial on support vector regression. Statistics "
    "and Computing 14, 199–222."
)
DRAPER = "Draper, N. R. and Smith, H. Applied Regression Analysis, third edition. Wiley."
SHI = "Shi, G. (2014), comparing six regression and classification methods in petroleum geology."
MA = "Ma, Y. Z. Regression-Based Predictive Analytics, appendices 6.1 and 6.2."

# By the name of a selector or an estimator.
BY_METHOD = {
    "cp": (MALLOWS, DESAI),
    "vif": (MALLOWS, DESAI),
    "rp": (RP, DESAI),
    "rgp": (RGP, DESAI),
    "sp": (SP, DESAI),
    "sp_huber": (SP,),
    "ols": (DRAPER,),
    "ridge": (RIDGE,),
    "generalized_ridge": (RIDGE,),
    "svr": (SVR,),
    "pcr": (MA,),
}
