"""Several runs of one experiment, fitted together, with some parameters shared among them."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from curvelab.library.arrays import Array, Columns
from curvelab.library.errors import InputError, listing

from .data import Data
from .values import as_column, check_same_index, check_same_length

if TYPE_CHECKING:
    from .formula import Formula

RUN = "the run"  # the key of one more column in x, which holds the number of each point's run
MAX_RUNS = 100


class Grouped:
    """A model that applies one formula to each run. A[2] is the parameter A of the run labelled 2.

    `indices[k]` lists where run k's values of the formula's parameters are found in theta.
    """

    def __init__(self, base: "Formula", labels: list[Any], shared: Collection[str]) -> None:
        self.formula = base
        self.labels = labels
        self.shared = [j for j, name in enumerate(base.names) if name in shared]
        # For each of the formula's parameters, its name in each run.
        self.names_of = {
            name: [name if name in shared else f"{name}[{label}]" for label in labels]
            for name in base.names
        }
        self.names = tuple(dict.fromkeys(sum(self.names_of.values(), [])))
        self.indices = np.array([[*map(self.names.index, row)] for row in self.names_of.values()]).T
        self.nonlinear = np.unique(self.indices[:, base.nonlinear]).tolist()
        self.constants = np.unique(self.indices[:, base.constants]).tolist()
        self.variables = base.variables
        self.is_linear = base.is_linear
        self.has_kinks = base.has_kinks
        self.powers = [None] * len(self.names)

    def _at_each_point(self, x: Columns, theta: Any) -> list[Array]:
        """The formula's parameters, each with a value for every point."""
        indices = self.indices[x[RUN]].T
        return list(theta[indices] if theta.ndim == 1 else theta[indices, :, 0].mT)

    def __call__(self, x: Columns, theta: Any) -> Array:
        return self.formula(x, self._at_each_point(x, theta))

    def derivative(self, x: Columns, theta: Any, order: int = 1) -> Array:
        return self.formula.derivative(x, self._at_each_point(x, theta), order)

    def offset(self, x: Columns) -> Array:
        return self.formula.offset(x)

    def jacobian(self, x: Columns, theta: Any) -> Array:
        # Put each point's derivatives in the columns of its own run.
        terms = self.formula.jacobian(x, self._at_each_point(x, theta))
        J = np.zeros((*terms.shape[:-1], len(self.names)))
        J[..., np.arange(len(x[RUN]))[:, None], self.indices[x[RUN]]] = terms
        return J

    def run(self, data: Data, k: int) -> Data:
        """Run k's points alone."""
        data = data.rows(data.x[RUN] == k)
        return replace(data, x={name: data.x[name] for name in data.predictors.names})

    def number_of(self, label: Any) -> int:
        label = _plain(label)
        if label not in self.labels:
            labels = listing(map(repr, self.labels), "or")
            raise InputError(f"This fit has a curve for each run. Choose one with group={labels}.")
        return self.labels.index(label)


def _plain(label: Any) -> Any:
    """A label as it reads: numpy's numbers become Python's, and a date becomes its text."""
    if hasattr(label, "to_datetime64"):  # pandas' Timestamp
        label = label.to_datetime64()
    if isinstance(label, np.datetime64):
        return None if np.isnat(label) else str(np.datetime_as_string(label, "auto"))
    if isinstance(label, np.floating):
        return float(str(label))
    return label.item() if isinstance(label, np.generic) else label


def read_groups(groups: Any, y: Any, n: int) -> list[Any]:
    """The label of each point's run."""
    if isinstance(groups, str):
        raise InputError(f"groups must have a label for each point, as in table[{groups!r}].")
    groups = as_column(groups, "groups")
    check_same_length({"y": np.empty(n), "groups": groups})
    check_same_index({"the response y": y, "groups": groups})
    labels = [*map(_plain, np.asarray(groups))]
    for i, label in enumerate(labels):
        if not isinstance(label, str) and str(label) in ("None", "nan", "<NA>", "NaT"):
            raise InputError(f"groups[{i}] is missing. Give each point the label of its run.")
    count = len(set(labels))
    if count > MAX_RUNS:
        raise InputError(f"The runs have {count} different labels; the limit is {MAX_RUNS} runs.")
    if count != len(set(map(str, labels))):
        raise InputError("The runs' labels mix numbers and text that read the same. Use one kind.")
    return labels


def with_runs(data: Data, model: Grouped, labels: list[Any]) -> Data:
    if set(labels) != set(model.labels):
        raise InputError(
            f"This fit's runs are {listing(model.labels)}. For others, call fit again."
        )
    return replace(data, x=data.x | {RUN: np.array([*map(model.labels.index, labels)])})
