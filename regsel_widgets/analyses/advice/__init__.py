"""Checks on the nature of the data, and the selector that they call for."""
