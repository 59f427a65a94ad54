"""Every public call beside its peer in numpy, scipy, pandas or statsmodels, small and large.

A peer that needs a start is given a good one. Each time is the best of several.
"""

import io
import itertools
import timeit
import warnings

import matplotlib
import numpy as np
import pandas as pd
import statsmodels.api as sm
import sympy as sp
from matplotlib.figure import Figure
from scipy import interpolate, optimize
from statsmodels.formula.api import ols
from statsmodels.stats.outliers_influence import OLSInfluence

import curvelab as cl

DECAY, START = "A*exp(-k*x) + c", {"A": 1.5, "k": 2, "c": 0.8}


def decay(x, A, k, c):
    return A * np.exp(-k * x) + c


def seconds(work):
    once = timeit.timeit(work, number=1)
    number = max(1, int(0.03 / once))
    return min(timeit.repeat(work, number=number, repeat=5 if once < 0.5 else 2)) / number


def calls(n):
    """For each job, the peer's name, then our way and the peer's."""
    rng = np.random.default_rng(n)
    x = np.sort(rng.uniform(0, 2, n))
    y, sigma = decay(x, 2, 3, 1) + rng.normal(0, 0.02, n), rng.uniform(0.01, 0.03, n)
    table = pd.DataFrame(rng.normal(size=(n, 6)), columns=list("abcdef"))
    named, X, start = table.assign(y=y), sm.add_constant(table).to_numpy(), [*START.values()]
    V = np.vander(x, 4)
    cubic, peer, plane = cl.fit(x, y, degree=3), sm.OLS(y, V).fit(), cl.fit(table, y)
    by_formula = ols("y ~ a + b + c + d + e + f", named).fit()
    text = pd.DataFrame({"x": x, "y": y}).round(6).to_csv(index=False)
    nodes = np.cos(np.linspace(0, np.pi, min(n, 200)))
    values = np.exp(nodes)

    def folds():
        for train, test in cl.random_folds(n):
            np.polyval(np.polyfit(x[train], y[train], 3), x[test])

    def subsets():
        for chosen in itertools.product([False, True], repeat=6):
            _ = sm.OLS(y, X[:, [True, *chosen]]).fit().aic

    def picture():
        figure = Figure(layout="constrained")
        top, bottom = figure.subplots(2, sharex=True)
        top.plot(x, y, "o", x, peer.fittedvalues)
        bottom.plot(x, peer.resid, "o")
        cl.draw.render(figure, "png")

    def ours_drawn():
        cl.draw.render(figure := cubic.plot(), "png")
        matplotlib.pyplot.close(figure)

    # fmt: off
    return {
        "line": ("numpy", lambda: cl.fit(x, y).stderr, lambda: np.polyfit(x, y, 1, cov=True)),
        "weighted cubic": ("statsmodels", lambda: cl.fit(x, y, degree=3, sigma=sigma).stderr,
                           lambda: sm.WLS(y, np.vander(x, 4), sigma**-2).fit().bse),
        "six columns": ("statsmodels", lambda: cl.fit(table, y).stderr,
                        lambda: sm.OLS(y, sm.add_constant(table)).fit().bse),
        "decay, from a start": ("scipy", lambda: cl.fit(x, y, DECAY, start=START).stderr,
                                lambda: optimize.curve_fit(decay, x, y, start)),
        "decay, with no start": ("scipy", lambda: cl.fit(x, y, DECAY).stderr,
                                 lambda: optimize.curve_fit(decay, x, y, start)),
        "gauss_newton": ("scipy", lambda: cl.gauss_newton(x, y, DECAY, START),
                         lambda: optimize.least_squares(lambda t: decay(x, *t) - y, start)),
        "report": ("statsmodels", lambda: repr(cl.fit(table, y)),
                   lambda: str(sm.OLS(y, X).fit().summary())),
        "predict": ("numpy", lambda: cubic(x), lambda: np.polyval(peer.params, x)),
        "interval": ("statsmodels", lambda: cubic.interval(x),
                     lambda: peer.get_prediction(np.vander(x, 4)).conf_int()),
        "anova": ("statsmodels", plane.anova, lambda: sm.stats.anova_lm(by_formula)),
        "held_out": ("numpy", cubic.held_out, folds),
        "remarks": ("statsmodels", lambda: cl.remarks(cubic),
                    lambda: (sm.stats.linear_reset(peer),
                             OLSInfluence(peer).resid_studentized_internal)),
        "all_subsets": ("statsmodels", lambda: cl.all_subsets(table, y), subsets),
        "spline": ("scipy", lambda: cl.interpolate(x, y, "cubic")(x),
                   lambda: interpolate.CubicSpline(x, y)(x)),
        "spline's roots": ("scipy", lambda: cl.interpolate(x, y - 1.01, "cubic").roots(),
                           lambda: interpolate.CubicSpline(x, y - 1.01).roots()),
        "one polynomial": ("scipy", lambda: cl.interpolate(nodes, values)(x - 1),
                           lambda: interpolate.BarycentricInterpolator(nodes, values)(x - 1)),
        "plot": ("matplotlib", ours_drawn, picture),
        "read_table": ("pandas", lambda: cl.read_table(text),
                       lambda: pd.read_csv(io.StringIO(text))),
    }
    # fmt: on


def derivation():
    a, b, c = sp.symbols("a b c")
    x, y = range(12), [k * k % 7 for k in range(12)]

    def by_sympy():
        T = sum((v - a * u**2 - b * u - c) ** 2 for u, v in zip(x, y))
        return sp.solve([T.diff(p) for p in (a, b, c)])

    return "sympy", lambda: cl.normal_equations("a*x^2 + b*x + c", x, y).solution, by_sympy


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    matplotlib.use("agg")
    for n in (30, 200_000):
        jobs = calls(n) | ({"normal_equations": derivation()} if n == 30 else {})
        print(f"\n{n:,} points")
        for job, (name, ours, theirs) in jobs.items():
            own, other = seconds(ours), seconds(theirs)
            print(f"{job:22}{own * 1000:9.2f} ms {own / other:7.2f}× {name}")
