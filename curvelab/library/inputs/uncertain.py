"""Numbers that carry errors, from the `uncertainties` package, as x, y and fixed values.

Each depends on independent sources of error. A source that belongs to one point is part of that
point's error bar. One that points share, or a constant's, is a systematic error: it takes no part
in the weights, and is carried to the result afterwards.
"""

import math
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError

from .values import is_pandas, materialise

Places = list[tuple[str, int, float]]  # a column, a row, and the effect of a source there
MAX_ENTRIES = 10**7  # systematic errors times points


@dataclass(frozen=True)
class Systematics:
    """`effects["x"][i, k]` is how far x[i] moves when source k moves by its standard deviation.

    The key "y" is the same for y, and "fixed" has a row for each fixed value.
    """

    sources: list[Any] = field(default_factory=list)
    effects: dict[str, Array] = field(default_factory=dict)


def carries_errors(values: Any) -> bool:
    """Whether it is one column, with any such number in it."""
    if "uncertainties" not in sys.modules or getattr(values, "ndim", 1) != 1:
        return False
    is_objects = isinstance(values, list | tuple) or getattr(values, "dtype", None) == "O"
    return is_objects and any(hasattr(value, "std_dev") for value in values)


def nominal(value: Any) -> Any:
    return getattr(value, "nominal_value", value)


def own_error(value: Any, systematics: Systematics) -> float:
    """A number's standard deviation, without the part that it shares with the fitted points."""
    shared = set(map(id, systematics.sources))
    slopes = getattr(value, "derivatives", {}).items()
    return math.hypot(*(slope * s.std_dev for s, slope in slopes if id(s) not in shared))


def split_errors(
    x: Any, y: Any, fixed: tuple[Any, ...], sigma: Any, sigma_x: Any
) -> tuple[Any, Any, Any, Any, Systematics]:
    """x and y as plain values, sigma and sigma_x from their own errors, and the systematics."""
    plain, uses = _find_sources({"x": x, "y": y, "fixed": fixed})
    sizes = {name: len(plain[name]) for places in uses.values() for name, _, _ in places}
    bars = {"x": sigma_x, "y": sigma}
    own: dict[str, Array] = {}
    shared = {}
    for source, places in uses.items():
        (name, i, effect), *others = places
        if not np.isfinite(effect):
            raise InputError(f"The error of {name}[{i}] is not a finite number.")
        if places[-1][0] == "fixed" or any(row != i for _, row, _ in others):
            shared[source] = places
        elif others:
            raise InputError(
                f"x[{i}] and y[{i}] come from the same measurement, so their errors are "
                "correlated. Fit the measured quantities themselves."
            )
        elif bars[name] is not None:
            raise InputError(f"{name} carries its own errors, so give no other error bars for it.")
        else:
            if name not in own:
                own[name] = np.zeros(sizes[name])
            own[name][i] = np.hypot(own[name][i], effect)
    bars |= own
    systematics = _systematics(shared, sizes)
    for name, effects in systematics.effects.items():
        # Each source of noise has then spread to other points, and none is left to be a bar.
        if name != "fixed" and effects.any(axis=0).sum() >= max(len(effects) - 1, 3):
            raise InputError(
                f"The errors of {name} are all correlated, as they are after dividing by their sum "
                "or subtracting their mean. Fit the values as measured, with that step in the "
                "formula."
            )
    if "y" in own and not own["y"].all():
        raise InputError(
            f"y[{own['y'].argmin()}] has no error of its own, though other points do. If the "
            "others were scaled or shifted by it, fit the values as measured."
        )
    return plain["x"], plain["y"], bars["y"], bars["x"], systematics


def _find_sources(given: dict[str, Any]) -> tuple[dict[str, Any], dict[Any, Places]]:
    """The columns as plain values, and the places at which each source of error acts."""
    plain = {}
    uses = defaultdict(list)
    for name, values in given.items():
        plain[name] = values = materialise(values)
        if carries_errors(values):
            plain[name] = values.map(nominal) if is_pandas(values) else [*map(nominal, values)]
            for i, value in enumerate(values):
                for source, slope in getattr(value, "derivatives", {}).items():
                    if slope * source.std_dev:
                        uses[source].append((name, i, slope * source.std_dev))
    return plain, uses


def _systematics(shared: dict[Any, Places], sizes: dict[str, int]) -> Systematics:
    if len(shared) * sum(sizes.values()) > MAX_ENTRIES:
        raise InputError(f"The points share {len(shared):,} errors, which is too many to carry.")
    effects: dict[str, Array] = {}
    for k, places in enumerate(shared.values()):
        for name, i, effect in places:
            if name not in effects:
                effects[name] = np.zeros((sizes[name], len(shared)))
            effects[name][i, k] = effect
    return Systematics(list(shared), effects)
