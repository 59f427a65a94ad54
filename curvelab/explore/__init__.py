"""The explorers: one function for each, in the order of the course."""

from curvelab.explore.anscombe import anscombe
from curvelab.explore.best_line import best_line
from curvelab.explore.bias_and_variance import bias_and_variance
from curvelab.explore.choose_predictors import choose_predictors
from curvelab.explore.degree_and_noise import degree_and_noise
from curvelab.explore.derivation import derivation
from curvelab.explore.exact_or_best import exact_or_best
from curvelab.explore.first_fit import first_fit
from curvelab.explore.forecasts import epidemic, extrapolation
from curvelab.explore.gauss_newton_steps import gauss_newton_steps
from curvelab.explore.humidity_window import humidity_window
from curvelab.explore.lab.workbench import workbench
from curvelab.explore.parameter_sliders import parameter_sliders
from curvelab.explore.penalty_paths import penalty_paths
from curvelab.explore.response_surface import response_surface
from curvelab.explore.runge import runge
from curvelab.explore.worked_example import worked_example

__all__ = [
    "first_fit",
    "best_line",
    "derivation",
    "worked_example",
    "exact_or_best",
    "runge",
    "degree_and_noise",
    "bias_and_variance",
    "parameter_sliders",
    "gauss_newton_steps",
    "anscombe",
    "extrapolation",
    "response_surface",
    "choose_predictors",
    "penalty_paths",
    "humidity_window",
    "epidemic",
    "workbench",
]
