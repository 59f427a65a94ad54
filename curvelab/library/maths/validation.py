"""Judge a model on points that it has not seen, as in lesson 05."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from curvelab.library.arrays import Array

Split = tuple[Array, Array]  # the rows to train on, and the rows to test on


@dataclass(frozen=True, repr=False)
class HeldOut:
    """Errors on points that the fit did not see: `errors[i]` belongs to row `rows[i]`."""

    rows: Array
    errors: Array

    @property
    def mspe(self) -> float:
        """Mean squared prediction error. Unlike `mse`, it divides by the plain count."""
        return float(np.mean(self.errors**2))

    @property
    def rmspe(self) -> float:
        return self.mspe**0.5

    @property
    def mae(self) -> float:
        return float(np.mean(np.abs(self.errors)))

    def __repr__(self) -> str:
        return (
            f"Held-out error on {len(self.rows)} points: RMSPE {self.rmspe:.4g}, MAE {self.mae:.4g}"
        )


def deal(n: int, folds: int, seed: int) -> list[Split]:
    """Deal n rows at random into folds, and hide each fold in turn."""
    fold_of = np.random.default_rng(seed).permutation(n) % folds
    return [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds)]


def cross_validate(
    y: Array, predict: Callable[[Array, Array], Array], splits: Iterable[Split]
) -> HeldOut:
    """`predict(train, test)` fits the training rows, and predicts y at the test rows."""
    errors, tested = np.zeros(len(y)), np.zeros(len(y), dtype=bool)
    for train, test in splits:
        errors[test] = y[test] - predict(train, test)
        tested[test] = True
    return HeldOut(np.flatnonzero(tested), errors[tested])
