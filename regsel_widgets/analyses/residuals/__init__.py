"""The checks on the residuals, which the advice reports and the intervals allow for."""
