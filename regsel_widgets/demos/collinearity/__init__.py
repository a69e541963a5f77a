"""What collinearity does to coefficients and to the chosen subset."""
