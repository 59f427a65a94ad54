"""How sure a fit is: standard errors, intervals, bands, and the curve read backwards."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import progress, solver
from .arrays import Array
from .best_curve import BestCurve, shaped
from .errors import ArgumentError, InputError, listing
from .inputs.data import read_sigma, sigma_from_weights
from .inputs.problem import Problem
from .inputs.uncertain import nominal, own_error
from .inputs.values import as_column, numbers
from .maths import scores, uncertainty
from .propagation import Propagation, row_lengths

if TYPE_CHECKING:
    import pandas as pd

# ± misleads if an end of the 95% interval is out by more than this fraction of its distance.
MISLEADING = 0.15
SURELY_FAIR = 0.12  # the same for a quick estimate, below which the profile is not worked out
IMPLAUSIBLE = 1e-5  # a chance below which readings are not taken to be of one sample


class Estimate(BestCurve):
    """All of `Fit` but its display."""

    def __init__(self, problem: Problem, solution: solver.Solution) -> None:
        super().__init__(problem, solution)
        # Within its own error, a systematic error might lift a parameter off its bound.
        if self._at_bound and problem.systematics.sources:
            statistical, systematic = map(row_lengths, self._released_errors.to_parameters())
            if np.any((systematic > statistical)[solution.at_bound]):
                raise InputError(
                    f"A bound holds {listing(self._at_bound)}, but a shared error could move that "
                    "further than the noise can, so the errors would be wrong. Leave out the bound."
                )

    @property
    def _noise(self) -> float:
        """The size of the noise, in units of the working sigma."""
        if self._data.is_noise_known:
            return 1.0
        return float(scores.mean_square(self._loss, self.dof)) ** 0.5

    @cached_property
    def _errors(self) -> Propagation:
        """With each parameter that is at its bound held there."""
        return Propagation(self._problem, self._solution, self._working, self._noise)

    @cached_property
    def _released_errors(self) -> Propagation:
        """With none held, since the truth need not lie on a bound. Intervals use these."""
        if not self._at_bound:
            return self._errors
        solution = solver.released(self._solution, self._working)
        return Propagation(self._problem, solution, self._working, self._noise)

    # The parameters

    @cached_property
    def _effects(self) -> Array:
        """How each independent source of error moves each parameter, free or fixed, in order."""
        free = np.hstack(self._errors.to_parameters())
        free[self._solution.at_bound] = np.nan
        fixed = np.zeros((len(self._problem.fixed), free.shape[1]))
        systematics = self._problem.systematics
        fixed[:, free.shape[1] - len(systematics.sources) :] = systematics.effects.get("fixed", 0)
        return np.array([*self._by_name(free, dict(zip(self._problem.fixed, fixed))).values()])

    @property
    def stderr(self) -> dict[str, float]:
        """NaN where there is none: no points to spare, or a parameter at its bound."""
        errors = dict(zip(self._problem.order, row_lengths(self._effects).tolist()))
        return errors | dict.fromkeys(self._at_bound, np.nan)

    @property
    def covariance(self) -> "pd.DataFrame":
        """By parameter name. To propagate errors use `uncertain`, which keeps more digits."""
        import pandas as pd

        order = self._problem.order
        matrix = pd.DataFrame(self._effects @ self._effects.T, order, order)
        matrix.loc[self._at_bound] = matrix[self._at_bound] = np.nan
        return matrix

    @property
    def uncertain(self) -> dict[str, Any]:
        """The parameters as correlated numbers, so that ordinary arithmetic propagates errors."""
        from uncertainties import ufloat

        errors = dict(zip(self._problem.order, self._errors.as_numbers(self._effects)))
        errors |= {name: ufloat(0, np.nan) for name in self._at_bound}
        return {name: value + errors[name] for name, value in self.params.items()}

    def conf_int(self, level: float = 0.95) -> dict[str, tuple[float, float]]:
        """(low, high) for each parameter, from the profile of the loss.

        Unlike ±, it can be lopsided, and it respects the bounds. An end that the data do not fix
        is infinite.
        """
        profile = self._profile(level)
        with progress.shown():
            free = [self._ends(profile, j, level) for j in range(self.p)]
        half = {k: v * uncertainty.multiplier(level, None) for k, v in self.stderr.items()}
        fixed = {k: (v - half[k], v + half[k]) for k, v in self._problem.fixed.items()}
        return self._by_name(free, fixed)

    def _multiplier(self, level: Any) -> float:
        """How many standard errors of the noise an interval takes."""
        if not (isinstance(level, float) and 0 < level < 1):
            raise InputError(f"level is {level!r}, but must lie between 0 and 1, as in 0.95.")
        self._check_noise_is_known()
        return uncertainty.multiplier(level, None if self._data.is_noise_known else self.dof)

    def _check_noise_is_known(self) -> None:
        if np.isnan(self._noise):
            raise InputError("No points are left to measure the noise. Add some, or give sigma.")

    def _profile(self, level: float) -> solver.Profile:
        threshold = (self._multiplier(level) * self._noise) ** 2
        return solver.Profile(self._problem, self._released_errors.solution, threshold)

    def _ends(self, profile: solver.Profile, j: int, level: float) -> tuple[float, float]:
        """Parameter j's profile interval, with each side widened by any systematic error."""
        ends = profile.interval(j)
        if self._problem.systematics.sources:
            value = self._solution.theta[j]
            systematic = row_lengths(self._released_errors.to_parameters()[1])[j]
            reach = np.hypot(ends - value, systematic * uncertainty.multiplier(level, None))
            ends = (value + reach * [-1, 1]).clip(*self._problem.limits[:, j])
        return float(ends[0]), float(ends[1])

    @cached_property
    def _lopsided(self) -> dict[str, tuple[float, float]]:
        """The 95% interval of each parameter whose ± would mislead."""
        is_exact = self._model.is_linear and self._data.is_ordinary and not self._problem.bounds
        if is_exact or not self._noise > 0:
            return {}
        profile = self._profile(0.95)
        half_widths = self._half_widths(self._errors.to_parameters(), 0.95)
        found = {}
        with progress.shown():
            for j in profile.suspects(SURELY_FAIR):
                value = self._solution.theta[j]
                low, high = self._ends(profile, j, 0.95)
                misses = np.abs([value - low - half_widths[j], high - value - half_widths[j]])
                meets_bound = np.isin([low, high], self._problem.limits[:, j]).any()
                if meets_bound or misses.max() > MISLEADING * half_widths[j]:
                    found[self._model.names[j]] = low, high
        return found

    def _half_widths(self, effects: tuple[Array, Array], level: float, noise: Any = 0) -> Array:
        """Of symmetric intervals. The systematic errors are known, so they need no Student's t."""
        statistical, systematic = map(row_lengths, effects)
        return np.hypot(
            self._multiplier(level) * np.hypot(statistical, noise),
            uncertainty.multiplier(level, None) * systematic,
        )

    # The curve

    def interval(
        self,
        x: Any,
        kind: str = "confidence",
        level: float = 0.95,
        sigma: Any = None,
        *,
        weights: Any = None,
        group: Any = None,
    ) -> tuple[Any, Any]:
        """(low, high) for the true curve at x, or with kind="prediction" for one new point.

        After a fit with unequal errors, a prediction needs the new point's `sigma` or `weights`.
        """
        if kind not in ("confidence", "prediction"):
            raise InputError(f"kind is {kind!r}, but must be 'confidence' or 'prediction'.")
        columns, shape = self._read_new(x, group)
        middle = self._solution.predict(columns)
        noise = self._new_noise(middle, sigma, weights) if kind == "prediction" else 0
        half = self._half_widths(self._released_errors.to_curve(columns), level, noise)
        low = np.maximum(middle - half, 0) if self._data.counts else middle - half
        return shaped(low, shape), shaped(middle + half, shape)

    def inverse(
        self,
        readings: Any,
        sigma: Any = None,
        within: Any = None,
        *,
        weights: Any = None,
        group: Any = None,
    ) -> Any:
        """The x that gave these new readings of one sample, with their errors and the curve's.

        It is sought in the range of the data, or `within` (low, high). After a fit with unequal
        errors, the readings need their own `sigma` or `weights`. sigma=0 is for an exact level.
        """
        if len(self._data.predictors.names) > 1:
            raise InputError("A curve can be read backwards only if it has one predictor.")
        self._check_noise_is_known()
        level = self._mean_reading(readings, sigma, weights)
        if within is not None:  # it may hold dates
            (within,) = self._data.predictors.read_new(within)[0].values()
        x = solver.crossing(partial(self, group=group), level.n, self._data.first_x, within)
        columns, _ = self._read_new(x, group)
        (slope,) = self._solution.derivative(columns)
        if not slope:
            raise InputError(f"The curve is flat at {level.n:.6g}, so that reading fixes no x.")
        # An error in the level, or in the curve's height, moves x by that error over the slope.
        errors = self._released_errors
        (height_error,) = errors.as_numbers(np.hstack(errors.to_curve(columns)))
        return x + (level - level.n - height_error) / slope

    def _mean_reading(self, readings: Any, sigma: Any, weights: Any) -> Any:
        """The weighted mean, as a number with its error."""
        from uncertainties import ufloat

        given = np.array(as_column(readings if np.iterable(readings) else [readings], "readings"))
        y = numbers([*map(nominal, given)], "readings")
        if not len(y):
            raise InputError("Give at least one reading.")
        noise = np.array([own_error(value, self._problem.systematics) for value in given])
        carries_noise = noise.any()
        if carries_noise and (sigma is not None or weights is not None):
            raise InputError("The readings carry their own errors, so leave out sigma and weights.")
        if not carries_noise and not np.array_equal(sigma, 0):
            noise += self._new_noise(np.full(len(y), y.mean()), sigma, weights)
        mean, error = uncertainty.weighted_mean(given if given.dtype == "O" else y, noise)
        is_estimated = not (carries_noise or sigma is not None or self._data.is_noise_known)
        self._check_one_sample(y - nominal(mean), noise, self.dof if is_estimated else 10**9)
        return mean + (0 if carries_noise else error) * ufloat(0, 1)

    def _check_one_sample(self, deviations: Array, noise: Array, dof: int) -> None:
        """An F test of the readings' scatter, against noise that is known to `dof` degrees."""
        with np.errstate(all="ignore"):
            chi2 = np.nansum((deviations / noise) ** 2)
        if len(noise) > 1 and scores.f_test(chi2, len(noise) - 1, dof, dof)[1] < IMPLAUSIBLE:
            raise ArgumentError(
                "several samples",
                f"These readings span {np.ptp(deviations):.3g}, far more than noise of about "
                f"{noise.mean():.2g} explains, so they cannot be of one sample.",
                "To read each by itself, use [fit.inverse(y) for y in readings]. "
                "If they are of one noisy sample, pass their sigma.",
            )

    def _new_noise(self, expected: Array, sigma: Any, weights: Any) -> Array | float:
        """The standard deviation of new readings with these expected values."""
        data = self._data
        if weights is not None:
            if sigma is not None or data.is_noise_known:
                raise InputError("weights need a fit whose noise is unknown. Give only sigma=.")
            return self._noise * sigma_from_weights(weights, len(expected))
        if sigma is not None:
            return read_sigma(sigma, len(expected))
        if data.counts:
            return np.sqrt(np.maximum(expected, 0))
        if data.sigma is None:
            return self._noise
        if np.ptp(data.sigma):
            what, argument = ("weights",) * 2 if data.is_relative else ("error bars", "sigma")
            raise ArgumentError(
                "unequal bars", f"The {what} differ,", f"so give the new point's as {argument}=."
            )
        return self._noise * data.sigma[0]
