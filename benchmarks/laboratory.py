"""Three standard lab reports, each repeated: how often the 95% interval catches the truth.

`python -m benchmarks.laboratory [EXPERIMENTS]`. kafe2 and iminuit get a good start, and fit the
first 100 of the same experiments, for agreement and for time.
"""

import logging
import sys
import time
import warnings

import numpy as np
from scipy import stats

import curvelab as cl

G, HALF_LIFE, UNKNOWN = 9.81, 153, 0.4
LENGTHS, SIGMA_LENGTH, SIGMA_PERIOD = np.linspace(0.2, 1.2, 8), 0.01, 0.005
BIN = 15
TIMES = BIN * np.arange(40)
STANDARDS = np.repeat([0.1, 0.3, 0.5, 0.7, 0.9], 3)


def period(x, g=9.0):
    return 2 * np.pi * np.sqrt(x / g)


def decay(x, A=35.0, h=130.0):
    return A * 2 ** (-x / h)


def line(x, a=0.2, b=0.0):
    return a * x + b


def pendulum(rng):
    x = LENGTHS + rng.normal(0, SIGMA_LENGTH, len(LENGTHS))
    return x, period(LENGTHS, G) + rng.normal(0, SIGMA_PERIOD, len(x))


def counting(rng):
    return TIMES, rng.poisson(decay(TIMES, 40, HALF_LIFE))


def calibration(rng):
    readings = line(np.r_[STANDARDS, UNKNOWN, UNKNOWN], 0.24, 0.01) + rng.normal(0, 0.005, 17)
    return readings[:-2], readings[-2:]


def parts(fit, name):
    return fit.params[name], fit.stderr[name]


def our_pendulum(x, y, start=None):
    errors = {"sigma": SIGMA_PERIOD, "sigma_x": SIGMA_LENGTH}
    return parts(cl.fit(x, y, "2*pi*sqrt(x/g)", start=start, **errors), "g")


def our_decay(x, n, start=None):
    return parts(cl.fit(x, n, "A*2^(-x/h)", counts=True, start=start), "h")


def our_calibration(y, new, start=None):
    found = cl.fit(STANDARDS, y).inverse(new)
    return found.nominal_value, found.std_dev


def by_kafe2(job, x, y):
    import kafe2

    if job is calibration:  # the unknown is one more parameter, and the scatter sets the errors

        def model(a=0.2, b=0.0, u=0.5):
            return a * np.r_[STANDARDS, u, u] + b

        fit = kafe2.IndexedFit(np.r_[x, y], model)
        fit.add_error(_scatter(x))
    elif job is pendulum:
        fit = kafe2.XYFit([x, y], period)
        fit.add_error("x", SIGMA_LENGTH)
        fit.add_error("y", SIGMA_PERIOD)
    else:
        fit = kafe2.XYFit([x, y], decay, cost_function="nll-poisson")
    fit.do_fit()
    return fit.parameter_values[-1], fit.parameter_errors[-1]


def _scatter(y):
    return np.sqrt(np.polyfit(STANDARDS, y, 1, full=True)[1][0] / (len(y) - 2))


def by_iminuit(job, x, y):
    from iminuit import Minuit, cost

    def effective(g):
        slope = period(x, g) / (2 * x)
        return np.sum((y - period(x, g)) ** 2 / (SIGMA_PERIOD**2 + (slope * SIGMA_LENGTH) ** 2))

    def backwards(a, b, u):
        return np.sum((np.r_[x, y] - line(np.r_[STANDARDS, u, u], a, b)) ** 2) / scatter**2

    if job is calibration:
        scatter, minuit = _scatter(x), Minuit(backwards, 0.2, 0, 0.5)
    elif job is pendulum:
        minuit = Minuit(effective, 9)
    else:
        minuit = Minuit(lambda A, h: cost.poisson_chi2(y, decay(x, A, h)), 35, 130)
    minuit.migrad().hesse()
    return minuit.values[-1], minuit.errors[-1]


# Each job's fit, the same start as the peers', the truth, and the multiplier for 95%.
JOBS = {
    pendulum: (our_pendulum, {"g": 9}, G, stats.norm.ppf(0.975)),
    counting: (our_decay, {"A": 35, "h": 130}, HALF_LIFE, stats.norm.ppf(0.975)),
    calibration: (our_calibration, None, UNKNOWN, stats.t.ppf(0.975, len(STANDARDS) - 2)),
}


def experiments(job, count):
    rng = np.random.default_rng(0)
    return [job(rng) for _ in range(count)]


def coverage(job, count):
    ours, _, truth, multiplier = JOBS[job]
    values, errors = np.array([ours(*data) for data in experiments(job, count)]).T
    return np.mean(np.abs(values - truth) < multiplier * errors)


def compare(job):
    ours, start, *_ = JOBS[job]
    tools = {
        "curvelab, no start": ours,
        "curvelab, same start": lambda *data: ours(*data, start),
        "kafe2": lambda *data: by_kafe2(job, *data),
        "iminuit": lambda *data: by_iminuit(job, *data),
    }
    found, seconds = {name: [] for name in tools}, {name: [] for name in tools}
    for data in experiments(job, 100):
        for name, tool in tools.items():
            began = time.perf_counter()
            found[name].append(tool(*data))
            seconds[name].append(time.perf_counter() - began)
    values, errors = np.transpose(found["curvelab, no start"])
    for name in tools:
        theirs, their_errors = np.transpose(found[name])
        taken = np.median(seconds[name])
        print(
            f"  {name:21}{taken * 1000:6.2f} ms, {taken / np.median(seconds['kafe2']):.2f}× kafe2;"
            f" at worst {np.max(np.abs(theirs - values) / errors):.3f} standard errors away,"
            f" with an error {np.max(np.abs(their_errors / errors - 1)):.1%} different"
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    for job in JOBS:
        print(f"{job.__name__}: caught in {coverage(job, count):.1%} of {count:,}")
        compare(job)
