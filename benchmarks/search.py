"""How often a fit with no start finds the minimum that another minimiser finds from the truth.

`python -m benchmarks.search [KIND ...] [--draws N] [--first SEED]`. For ordinary fits, curve_fit
with no start stands beside it.
"""

import argparse
import time
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.optimize import curve_fit

import curvelab as cl
from benchmarks import other_noise, textbook

MARGIN = 1.001  # a loss this far above the judge's belongs to another minimum


def ordinary(case):
    return (
        case.name,
        lambda: cl.fit(case.x, case.y, case.formula).sse,
        other_noise.least_squares(case),
    )


def by_curve_fit(case):
    def sse():
        theta = curve_fit(case.f, case.x, case.y, np.ones(len(case.truth)))[0]  # its default start
        return np.sum((case.f(case.x, *theta) - case.y) ** 2)

    return case.name, sse, other_noise.least_squares(case)


def from_textbook(tool, seed):
    names = list(textbook.MODELS)
    return tool(textbook.textbook(names[seed % len(names)], 1000 + seed // len(names)))


def from_records(tool, seed):
    makers = textbook.RECORDS
    return tool(textbook.record(makers[seed % len(makers)], 1000 + seed // len(makers)))


# Each kind's maker of experiments, and how many to run.
KINDS = {
    "textbook": (partial(from_textbook, ordinary), 2100),
    "textbook_curve_fit": (partial(from_textbook, by_curve_fit), 2100),
    "records": (partial(from_records, ordinary), 400),
    "records_curve_fit": (partial(from_records, by_curve_fit), 400),
    **{make.__name__: (make, 1000) for make in other_noise.KINDS},
}


def attempt(make, seed):
    """The experiment's name, whether the fit was right, wrong or refused, and its seconds."""
    with warnings.catch_warnings(action="ignore"):
        name, loss, best = make(seed)
        began = time.perf_counter()
        try:
            outcome = "right" if loss() <= best * MARGIN else "wrong"
        except (cl.InputError, RuntimeError):
            outcome = "refused"
    return name, outcome, time.perf_counter() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--draws", type=int)
    parser.add_argument("--first", type=int, default=0)
    asked = parser.parse_args()
    for kind in asked.kinds:
        make, draws = KINDS[kind]
        seeds = range(asked.first, asked.first + (asked.draws or draws))
        with ProcessPoolExecutor() as pool:
            names, outcomes, seconds = zip(*pool.map(partial(attempt, make), seeds, chunksize=5))
        for seed, name, outcome, taken in zip(seeds, names, outcomes, seconds):
            if "curve_fit" not in kind and (outcome != "right" or taken > 2):
                print(f"  {name}, seed {seed}: {outcome}, {taken:.1f} s")
        counts = ", ".join(f"{Counter(outcomes)[k]} {k}" for k in ("right", "wrong", "refused"))
        print(f"{kind}: {counts}; median {np.median(seconds):.3f} s, slowest {max(seconds):.2f} s")
