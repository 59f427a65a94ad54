"""`conf_int` against lmfit and iminuit, and bounds on 50 columns against scipy's BVLS.

`python -m benchmarks.intervals`. Each tool has fitted already, and only its intervals are timed.
"""

import time
import warnings

import lmfit
import numpy as np
from iminuit import Minuit, cost
from scipy import optimize

import curvelab as cl
from benchmarks.textbook import peak


def decay(x, A, tau, c):
    return A * np.exp(-x / tau) + c


def peak_on_a_level(x, A, m, s, c):
    return peak(x, A, m, s) + c


# A formula, the same in numpy, the truth, and the number of points.
CASES = [
    ("A*exp(-x/tau) + c", decay, [5, 3, 1], 20),
    ("A*exp(-x/tau) + c", decay, [5, 3, 1], 10_000),
    ("A*exp(-(x - m)^2/(2*s^2)) + c", peak_on_a_level, [2, 4, 1, 1], 100),
]


def median_seconds(prepare):
    """`prepare` returns the call to time."""
    times = []
    for _ in range(9):
        call = prepare()
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return np.median(times)


def intervals(formula, f, truth, n):
    x = np.linspace(0, 10, n)
    y = np.random.default_rng(0).normal(f(x, *truth), 0.2)
    fit = cl.fit(x, y, formula, sigma=0.2)

    def by_lmfit():
        result = lmfit.Model(f).fit(y, x=x, **fit.params)
        return lambda: result.conf_interval(sigmas=[0.95])

    def by_minos():
        minuit = Minuit(cost.LeastSquares(x, y, 0.2, f), **fit.params).migrad()
        return lambda: minuit.minos(cl=0.95)

    ours, theirs, minos = map(median_seconds, [lambda: fit.conf_int, by_lmfit, by_minos])
    print(
        f"{f.__name__}, {n:,} points: {ours * 1000:.1f} ms; lmfit {theirs * 1000:.1f} ms, "
        f"{theirs / ours:.1f} times that; minos {minos * 1000:.1f} ms, {minos / ours:.2f} times"
    )


def many_bounds(n, columns=50):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, columns)) + rng.normal(size=(n, 1))
    y = rng.normal(X @ rng.normal(size=columns))
    bounds = {f"x{j + 1}": (0, None) for j in range(columns)}
    limits = (np.r_[-np.inf, np.zeros(columns)], np.inf)
    design = np.c_[np.ones(n), X]
    ours = median_seconds(lambda: lambda: cl.fit(X, y, bounds=bounds))
    theirs = median_seconds(lambda: lambda: optimize.lsq_linear(design, y, limits, "bvls"))
    print(f"{columns} bounds, {n:,} points: {ours * 1000:.1f} ms, {ours / theirs:.1f} times BVLS")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for case in CASES:
        intervals(*case)
    for n in (100, 1000):
        many_bounds(n)
