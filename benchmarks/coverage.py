"""How often the intervals that a user is shown catch the truth, and how often p is below 0.05.

`python -m benchmarks.coverage [DRAWS]`. Each fit has no start. Where the report shows a ±, the
interval is that times Student's t, or 1.96 if the noise is known. Elsewhere it is the one shown.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import stats
from uncertainties import ufloat, unumpy

import curvelab as cl


class Design(NamedTuple):
    """`noise` is the true standard deviation of y, or "counts". `told` is what the fit is given."""

    formula: str
    truth: dict[str, float]
    x: np.ndarray
    noise: object
    told: tuple[str, ...] = ()
    sigma_x: float = 0
    bounds: dict | None = None


def grid(low, high, n):
    return np.linspace(low, high, n)


LINE = "a*x + b"
COOLING = "A*exp(-x/tau) + c"
PEAK = "A*exp(-(x - m)^2/(2*s^2))"
STANDARDS = np.repeat([1, 2, 5, 10, 20, 50], 2)
DOSES = np.geomspace(0.01, 100, 9)
# fmt: off
DESIGNS = {
    "A line through 4 points": Design(LINE, {"a": 2, "b": 1}, grid(0, 3, 4), 0.5),
    "A calibration with weights": Design(
        LINE, {"a": 3, "b": 0.2}, STANDARDS, 0.05 * STANDARDS, ("weights",)),
    "An intercept near its bound": Design(
        LINE, {"a": 2, "b": 0.3}, grid(0, 10, 11), 1, ("sigma",), bounds={"b": (0, None)}),
    "An intercept on its bound": Design(
        LINE, {"a": 2, "b": 0}, grid(0, 10, 11), 1, bounds={"b": (0, None)}),
    "Cooling, to the end": Design(COOLING, {"A": 60, "tau": 25, "c": 20}, grid(0, 100, 20), 0.5),
    "Cooling, stopped too soon": Design(
        COOLING, {"A": 60, "tau": 25, "c": 20}, grid(0, 10, 11), 0.5),
    "Cooling, with hardly any bend": Design(
        COOLING, {"A": 60, "tau": 80, "c": 20}, grid(0, 10, 11), 0.5),
    "A decay through 5 points": Design(COOLING, {"A": 5, "tau": 1.5, "c": 1}, grid(0, 4, 5), 0.1),
    "A background near its bound": Design(
        COOLING, {"A": 5, "tau": 2, "c": 0.05}, grid(0, 6, 15), 0.1, bounds={"c": (0, None)}),
    "A logistic, seen early": Design(
        "K/(1 + exp(-k*(x - m)))", {"K": 100, "k": 0.8, "m": 7}, grid(0, 6, 13), 0.5),
    "Michaelis-Menten, unsaturated": Design(
        "V*x/(K + x)", {"V": 10, "K": 8}, grid(0.5, 5, 8), 0.12),
    "A dose and its response": Design(
        "T/(1 + (E/x)^h)", {"T": 100, "E": 2, "h": 1.2}, DOSES, 5),
    "Arrhenius, over 40 K": Design(
        "A*exp(-E/x)", {"A": 1e8, "E": 6000}, grid(290, 330, 9), 0.03, ("sigma",)),
    "A weak peak": Design(PEAK, {"A": 1, "m": 0.2, "s": 1}, grid(-5, 5, 41), 0.25, ("sigma",)),
    "Counts: a decay from 5": Design(
        "A*exp(-x/tau)", {"A": 5, "tau": 8}, grid(0, 29, 30), "counts"),
    "Counts: a decay on a background": Design(
        COOLING, {"A": 20, "tau": 5, "c": 0.5}, grid(0, 29, 30), "counts"),
    "Counts: a histogram of 50": Design(
        PEAK, {"A": 10, "m": 10, "s": 2}, grid(0, 20, 21), "counts"),
    "Counts: a weak peak": Design(
        f"{PEAK} + c", {"A": 2, "m": 30, "s": 4, "c": 0.3}, grid(0, 59, 60), "counts"),
    "Counts: a line from near zero": Design(LINE, {"a": 0.5, "b": 0.2}, grid(0, 10, 40), "counts"),
    "Errors in x: a pendulum": Design(
        "2*pi*sqrt(x/g)", {"g": 9.81}, grid(0.2, 1.2, 8), 0.005, ("sigma", "sigma_x"), 0.01),
    "Errors in x: wide bars": Design(
        LINE, {"a": 1, "b": 0}, grid(0, 4, 6), 0.5, ("sigma", "sigma_x"), 0.8),
    "Errors in x: a bend, 300 points": Design(
        "b0 + b1*x + b2*x^2", {"b0": 0, "b1": 0, "b2": 1}, grid(-3, 3, 300), 0.3,
        ("sigma", "sigma_x"), 0.3),
}
# fmt: on
# Flat counts, fitted by a line: the number of bins, and the mean count.
SPECTRA = [(10, 2.5), (10, 20), (100, 0.4), (100, 5), (1000, 0.1), (1000, 2.5), (10_000, 1)]


def simulate(design, rng):
    """One experiment's fit, and the truth."""
    x = design.x
    clean = cl.sketch(x, x, design.formula)(x, design.truth)
    if isinstance(design.noise, str):
        return cl.fit(x, rng.poisson(clean), design.formula, counts=True), design.truth
    known = {"sigma": design.noise, "sigma_x": design.sigma_x, "weights": 7 / design.noise**2}
    told = {name: known[name] for name in design.told}
    x, y = rng.normal(x, design.sigma_x), rng.normal(clean, design.noise)
    return cl.fit(x, y, design.formula, bounds=design.bounds, **told), design.truth


def three_runs(rng):
    x, runs = np.tile(grid(0, 3, 5), 3), np.repeat([1, 2, 3], 5)
    y = rng.normal(2 * runs * np.exp(-x / 2), 0.3)
    fit = cl.fit(x, y, "A*exp(-x/tau)", groups=runs, shared=["tau"])
    return fit, {"tau": 2, "A[1]": 2, "A[2]": 4, "A[3]": 6}


def a_meter_and_a_constant(rng):
    x = grid(0, 6, 12)
    y = rng.normal(5 * np.exp(-x / 2) + 0.25, 0.03) * rng.normal(1, 0.02)
    measured = unumpy.uarray(y, 0.03) * ufloat(1, 0.02)
    fit = cl.fit(x, measured, COOLING, fixed={"c": ufloat(rng.normal(0.25, 0.02), 0.02)})
    return fit, {"A": 5, "tau": 2}


EXPERIMENTS = {name: partial(simulate, design) for name, design in DESIGNS.items()} | {
    "Three runs that share τ": three_runs,
    "A meter's 2%, and a measured constant": a_meter_and_a_constant,
}


def shown_intervals(fit):
    multiplier = stats.t.ppf(0.975, fit.dof) if fit.chi2 is None else stats.norm.ppf(0.975)
    return {
        name: value + multiplier * fit.stderr[name] * np.array([-1, 1])
        for name, value in fit.params.items()
    } | fit._lopsided  # the intervals that the report shows


def coverage(name, draws):
    """For the worst parameter, the fractions caught by what is shown and by ± alone.

    Then the fraction of p-values below 0.05, and the number of refusals, which count in none.
    """
    shown, symmetric, pvalues = [], [], []
    for seed in range(draws):
        try:
            fit, truth = EXPERIMENTS[name](np.random.default_rng([seed, 300]))
        except cl.FitError:
            continue
        intervals = shown_intervals(fit)
        shown.append([intervals[k][0] <= v <= intervals[k][1] for k, v in truth.items()])
        t = stats.t.ppf(0.975, fit.dof if fit.chi2 is None else np.inf)
        symmetric.append([abs(fit.params[k] - v) <= t * fit.stderr[k] for k, v in truth.items()])
        pvalues.append(np.nan if fit.pvalue is None else fit.pvalue < 0.05)
    worst = (np.mean(caught, axis=0).min() for caught in (shown, symmetric))
    return *worst, np.mean(pvalues), draws - len(shown)


def false_alarms(spectrum, draws):
    bins, mean = spectrum
    counts = np.random.default_rng([bins, 301]).poisson(mean, (draws, bins))
    return np.mean([cl.fit(np.arange(bins), y, counts=True).pvalue < 0.05 for y in counts])


if __name__ == "__main__":
    draws = int(sys.argv[1]) if sys.argv[1:] else 1000
    with ProcessPoolExecutor() as pool:
        print("| Design | As shown | ± alone | p < 0.05 | Refused |")
        for name, row in zip(EXPERIMENTS, pool.map(partial(coverage, draws=draws), EXPERIMENTS)):
            cells = "| {:.1%} | {:.1%} | {:.1%} | {} |".format(*row).replace("nan%", "")
            print(f"| {name} {cells}", flush=True)
        for spectrum, rate in zip(SPECTRA, pool.map(partial(false_alarms, draws=draws), SPECTRA)):
            print("{:,} bins of mean {}:".format(*spectrum), f"p < 0.05 in {rate:.1%}", flush=True)
