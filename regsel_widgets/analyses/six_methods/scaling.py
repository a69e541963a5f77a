"""Shi's scaling of each column to a fixed range."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from regsel_widgets.core import Floats


class RangeScaler(TransformerMixin, BaseEstimator):
    """Maps each column onto [`low`, 1].

    MinMaxScaler takes a range under 2e-15 for a constant, and a permeability in m² is that small.
    """

    def __init__(self, low: float = -1.0) -> None:
        self.low = low

    def fit(self, X: Floats, y: object = None) -> Self:
        self.least_, ranges = np.min(X, axis=0), np.ptp(X, axis=0)
        self.unit_ = np.where(ranges, ranges, 1) / (1 - self.low)
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray((X - self.least_) / self.unit_ + self.low)

    def inverse_transform(self, X: Floats) -> Floats:
        return np.asarray((X - self.low) * self.unit_ + self.least_)
