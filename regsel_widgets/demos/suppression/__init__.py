"""Suppression between two predictors."""
