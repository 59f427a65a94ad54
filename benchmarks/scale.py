"""Large inputs: all subsets against a loop over statsmodels, growth to a million points, and the
workbench at 100,000 rows."""

import itertools
import resource
import sys
import time
import tracemalloc

import numpy as np
import statsmodels.api as sm

import curvelab as cl


def seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def subsets():
    house = cl.datasets.load("appliances")
    y, X = house["RH_1"], house.drop(columns=["date", "RH_1"])
    twenty = seconds(lambda: cl.all_subsets(X.iloc[:, :20], y))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    print(f"all subsets of 20: {twenty:.2f} s; the process peaked at {peak:.0f} MB")
    A = np.c_[np.ones(len(y)), X.iloc[:, :10]]
    chosen = [[0, *c] for k in range(11) for c in itertools.combinations(range(1, 11), k)]
    loop = seconds(lambda: [sm.OLS(y.to_numpy(), A[:, c]).fit().ssr for c in chosen], 1)
    ours = seconds(lambda: cl.all_subsets(X.iloc[:, :10], y), 9)
    print(f"all subsets of 10: {ours * 1000:.1f} ms, statsmodels {loop:.2f} s: {loop / ours:.0f}×")


def growth():
    for name, work in {
        "cubic fit": lambda x, y: cl.fit(x, y, degree=3),
        "cubic spline": lambda x, y: cl.interpolate(x, y, "cubic"),
        "exponential fit": lambda x, y: cl.fit(x, y, "exponential"),
    }.items():
        costs = []
        for n in (100_000, 1_000_000):
            x = np.linspace(0, 5, n)
            y = np.exp(-x) + np.random.default_rng(0).normal(0, 0.01, n)
            spent = seconds(lambda work=work, x=x, y=y: work(x, y))
            tracemalloc.start()
            work(x, y)
            costs.append(np.array([spent, tracemalloc.get_traced_memory()[1] / 1e6]))
            tracemalloc.stop()
        print(name, "on a million points: {:.2f} s, {:.0f} MB;".format(*costs[1]), end=" ")
        print("{:.1f}× and {:.1f}× the cost of 100,000".format(*costs[1] / costs[0]))


def workbench():
    x = np.linspace(0, 5, 100_000)
    y = np.exp(-x) + np.random.default_rng(0).normal(0, 0.01, len(x))
    content = ("t,v\n" + "".join(f"{a:.6f},{b:.6f}\n" for a, b in zip(x, y))).encode()
    bench, numbers = cl.explore.workbench(), itertools.count(1)

    def change(settings):
        bench.set(settings)
        bench.wait()

    loading = seconds(lambda: change({"File": ("a.csv", content)}), 1)
    print(f"workbench, 100,000 rows: loads in {loading:.2f} s")
    for model in ("degree 3", "exponential"):
        first = seconds(lambda model=model: change({"Model": model}), 1)
        click = seconds(lambda: change({"Points left out": str(next(numbers))}))
        print(f"  {model}: {first:.2f} s, then {click:.2f} s for each point left out")


if __name__ == "__main__":
    subsets()
    growth()
    workbench()
