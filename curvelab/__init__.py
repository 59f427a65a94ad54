"""Curve fitting, for the curvelab lessons: `import curvelab as cl`, then `cl.fit(x, y)`."""

from importlib import import_module
from typing import Any

# Each name loads on first use, so the Jupyter server and the command never pay for sympy or pandas.
_HOMES = {
    "fit": "fitting",
    "Fit": "fitting",
    "normal_equations": "maths.derivation",
    "interpolate": "maths.interpolation",
    "gauss_newton": "maths.gauss_newton",
    "all_subsets": "maths.subsets",
    "best_of_each_size": "maths.subsets",
    "lowest_mse": "maths.subsets",
    "random_folds": "maths.estimate",
    "remarks": "maths.remarks",
    "plot": "pictures.plots",
    "plot_subsets": "pictures.plots",
    "Explorer": "explore.explorer",
    "read_table": "tables",
    "check": "course.checks",
    "practice": "course.practice",
    "InputError": "errors",
    "FitError": "errors",
}
_MODULES = {"datasets": "datasets", "draw": "pictures.draw", "explore": "explore"}
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"curvelab.{_MODULES[name]}")
    if name in _HOMES:
        return getattr(import_module(f"curvelab.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'curvelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
