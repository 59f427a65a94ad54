"""How often a fit with no start finds the valley that scipy finds from the truth.

`python -m benchmarks.search [DRAWS [FIRST_SEED]]`. curve_fit with no start stands beside it.
"""

import sys
import time
import warnings
from collections import Counter

import numpy as np
from scipy.optimize import curve_fit, least_squares

import curvelab as cl
from benchmarks import textbook

MARGIN = 1.001  # a sum of squares this far above the judge's belongs to another valley


def judge(case):
    """The sum of squares that scipy reaches from the truth, in units that suit it."""
    unit, height = np.where(case.truth, np.abs(case.truth), 1), np.std(case.y)
    found = least_squares(
        lambda z: (case.f(case.x, *(z * unit)) - case.y) / height, case.truth / unit, xtol=1e-12
    )
    return 2 * found.cost * height**2


def with_curvelab(case):
    return cl.fit(case.x, case.y, case.formula).sse


def with_curve_fit(case):
    theta = curve_fit(case.f, case.x, case.y, np.ones(len(case.truth)))[0]  # its default start
    return np.sum((case.f(case.x, *theta) - case.y) ** 2)


def attempt(tool, case, best):
    began = time.perf_counter()
    try:
        outcome = "right" if tool(case) <= best * MARGIN else "wrong"
    except (cl.InputError, RuntimeError):
        outcome = "refused"
    return outcome, time.perf_counter() - began


def run(title, cases):
    results = {with_curvelab: [], with_curve_fit: []}
    for seed, case in cases:
        best = judge(case)
        for tool, found in results.items():
            found.append(attempt(tool, case, best))
        outcome, seconds = results[with_curvelab][-1]
        if outcome != "right" or seconds > 2:
            print(f"  {case.name}, seed {seed}, {len(case.x)} points: {outcome}, {seconds:.1f} s")
    for tool, found in results.items():
        outcomes, seconds = zip(*found)
        counts = ", ".join(f"{Counter(outcomes)[k]} {k}" for k in ("right", "wrong", "refused"))
        times = f"median {np.median(seconds):.3f} s, slowest {max(seconds):.2f} s"
        print(f"{title}, {tool.__name__[5:]}: {counts}; {times}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    draws, first = map(int, [*sys.argv[1:], *["50", "1000"][len(sys.argv) - 1 :]])
    seeds = range(first, first + draws)
    run("Textbook", ((s, textbook.textbook(name, s)) for name in textbook.MODELS for s in seeds))
    run("Records", ((s, textbook.record(make, s)) for make in textbook.RECORDS for s in seeds))
