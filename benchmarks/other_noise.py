"""Seeded experiments for the search beyond ordinary fits, each with an independent judge.

Each maker takes a seed, and returns a name, a function that gives the loss that curvelab reaches,
and the loss that scipy or odrpack reaches from the truth.
"""

import numpy as np
import odrpack
from scipy import optimize, special

import curvelab as cl
from benchmarks import textbook
from benchmarks.textbook import peak

# A formula, the same in numpy, and the range of each true value, for x from 0 to 1.
COUNTS = {
    "weak peak": ("gaussian", lambda x, A, m, s, c: peak(x, A, m, s) + c,
                  (2, 6), (0.3, 0.7), (0.05, 0.12), (0.1, 1)),
    "histogram": ("A*exp(-(x - m)^2/(2*s^2))", peak, (3, 20), (0.3, 0.7), (0.06, 0.2)),
    "decay": ("A*exp(-k*x)", lambda x, A, k: A * np.exp(-k * x), (3, 20), (2, 8)),
    "decay on a background": ("A*exp(-k*x) + c", lambda x, A, k, c: A * np.exp(-k * x) + c,
                              (8, 30), (4, 10), (0.1, 2)),
    "resonance": ("A/(1 + ((x - m)/g)^2) + c",
                  lambda x, A, m, g, c: textbook.lorentz(x, A, m, g) + c,
                  (4, 12), (0.3, 0.7), (0.04, 0.12), (0.2, 2)),
    "peak on a slope": ("A*exp(-(x - m)^2/(2*s^2)) + b*x + c",
                        lambda x, A, m, s, b, c: peak(x, A, m, s) + b * x + c,
                        (6, 15), (0.3, 0.7), (0.04, 0.08), (-1, 1), (1.2, 3)),
    "fringes": ("sine", textbook.wave, (1.5, 2), (10, 40), (-3, 3), (2, 4)),
    "line": ("a*x + b", lambda x, a, b: a * x + b, (0.5, 5), (0.05, 1)),
}  # fmt: skip
X_ERROR_MODELS = ["decay", "cooling", "Michaelis", "logistic", "Gaussian", "sine", "low-pass"]
# Models whose parameters all keep their meaning when one is pressed against a bound.
BOUNDED_MODELS = [
    *("decay", "cooling", "charging", "Michaelis", "Hill", "logistic", "Gaussian", "Lorentzian"),
    *("two peaks", "sine", "ringing", "knife edge", "resonance"),
]


def low_counts(seed):
    """30 to 120 bins, most of which expect under five counts."""
    rng = np.random.default_rng([seed, 200])
    name = list(COUNTS)[seed % len(COUNTS)]
    formula, f, *ranges = COUNTS[name]
    x = np.linspace(0, 1, rng.integers(30, 120))
    truth = [rng.uniform(*pair) for pair in ranges]
    y = rng.poisson(f(x, *truth))

    def deviance(theta):
        mu = f(x, *theta)
        return 2 * special.kl_div(y, mu).sum() if mu.min() >= 0 else 1e9

    best = optimize.minimize(deviance, truth, method="Nelder-Mead", tol=1e-5).fun
    return name, lambda: cl.fit(x, y, formula, counts=True).chi2, best


def errors_in_x(seed):
    """Half are weak lines with wide, unequal bars, and half are curves."""
    rng = np.random.default_rng([seed, 201])
    if seed % 2:
        return _weak_line(rng)
    case = textbook.textbook(X_ERROR_MODELS[seed // 2 % len(X_ERROR_MODELS)], seed)
    true_x = np.linspace(0.15, 1, rng.integers(20, 50)) * case.x.max()
    clean = case.f(true_x, *case.truth)
    sigma_x = np.ptp(true_x) * rng.uniform(0.003, 0.015, len(true_x))
    sigma = np.ptp(clean) * rng.uniform(0.01, 0.05, len(true_x))
    x, y = rng.normal(true_x, sigma_x), rng.normal(clean, sigma)
    unit = np.abs(case.truth)
    judged = odrpack.odr_fit(
        lambda u, z: case.f(u * x.max(), *(z * unit)) / sigma.max(),
        x / x.max(),
        y / sigma.max(),
        case.truth / unit,
        weight_x=(x.max() / sigma_x) ** 2,
        weight_y=(sigma.max() / sigma) ** 2,
        maxit=200,
    )
    arguments = {"sigma": sigma, "sigma_x": sigma_x}
    return case.name, lambda: cl.fit(x, y, case.formula, **arguments).chi2, judged.sum_square


def _weak_line(rng):
    """The judge scans the slope's angle. For each slope, the best intercept is a weighted mean."""
    n = rng.integers(3, 15)
    true_x = rng.uniform(0, 1, n)
    sigma_x, sigma = 10 ** rng.uniform(-1.3, 0, (2, n))
    x, y = rng.normal(true_x, sigma_x), rng.normal(rng.normal(0, 0.5) * true_x, sigma)
    slopes = np.tan(np.linspace(-1.57, 1.57, 5000))[:, None]
    weights = 1 / (sigma**2 + (slopes * sigma_x) ** 2)
    r = y - slopes * x
    r -= np.average(r, axis=1, weights=weights, keepdims=True)
    best = np.sum(weights * r**2, axis=1).min()
    return "weak line", lambda: cl.fit(x, y, sigma=sigma, sigma_x=sigma_x).chi2, best


def bounds(seed):
    """Each parameter is free, boxed in, or bounded on one side. One bound shuts out the truth."""
    rng = np.random.default_rng([seed, 202])
    case = textbook.textbook(BOUNDED_MODELS[seed % len(BOUNDED_MODELS)], seed)
    truth = np.array(case.truth)
    low, high = truth + np.abs(truth) * rng.uniform(0.1, 0.9, (2, len(truth))) * [[-1], [1]]
    low[rng.random(len(truth)) < 0.4] = -np.inf
    high[rng.random(len(truth)) < 0.4] = np.inf
    j = rng.integers(len(truth))
    low[j] = truth[j] + abs(truth[j]) * rng.uniform(0, 0.05)
    names = cl.sketch(case.x, case.y, case.formula).names
    limits = dict(zip(names, zip(low, high)))
    best = least_squares(case, low, high)
    return case.name, lambda: cl.fit(case.x, case.y, case.formula, bounds=limits).sse, best


def refits(seed):
    """From the fit to another draw of the same model, in the same units."""
    names = list(textbook.MODELS)
    first = textbook.textbook(names[seed % len(names)], seed)
    case = textbook.textbook(first.name, seed, redraw=True)
    earlier = cl.fit(first.x, first.y, first.formula)
    return case.name, lambda: earlier.refit(case.x, case.y).sse, least_squares(case)


def least_squares(case, low=-np.inf, high=np.inf):
    """The sum of squares that scipy reaches from the truth, in units that suit it."""
    unit = np.where(case.truth, np.abs(case.truth), 1)
    height = np.std(case.y)
    found = optimize.least_squares(
        lambda z: (case.f(case.x, *(z * unit)) - case.y) / height,
        np.clip(case.truth, low, high) / unit,
        bounds=(low / unit, high / unit),
        xtol=1e-12,
    )
    return 2 * found.cost * height**2


KINDS = [low_counts, errors_in_x, bounds, refits]
