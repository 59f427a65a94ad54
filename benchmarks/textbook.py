"""Seeded experiments for the search: textbook models, and long, uneven or faint records.

Each model is written twice, as a learner would type it and as numpy, so that the truth owes nothing
to curvelab. Its true values are drawn for x and y of about size 1, and then both get random units.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt, tanh
from scipy.special import erf


class Case(NamedTuple):
    name: str
    formula: str
    f: Callable
    x: np.ndarray
    y: np.ndarray
    truth: list[float]


def peak(x, A, m, s):
    return A * exp(-((x - m) ** 2) / (2 * s**2))


def lorentz(x, A, m, g):
    return A / (1 + ((x - m) / g) ** 2)


def wave(x, A, w, p, c=0):
    return A * sin(w * x + p) + c


def ringing(x, A, k, w, p):
    return A * exp(-k * x) * cos(w * x + p)


PEAK = "A{0}*exp(-(x - m{0})^2/(2*s{0}^2))"
# A true value is (low, high, its power of the unit of x, its power of the unit of y).
HEIGHT, LEVEL, SLOPE = (0.5, 2, 0, 1), (-1, 1, 0, 1), (-1, 1, -1, 1)
CENTRE, WIDTH, LENGTH = (0.25, 0.75, 1, 0), (0.04, 0.2, 1, 0), (0.1, 0.6, 1, 0)
LEFT, RIGHT, NARROW = (0.2, 0.4, 1, 0), (0.55, 0.8, 1, 0), (0.03, 0.08, 1, 0)
RATE, STEEP, OMEGA, PHASE = (1.5, 8, -1, 0), (8, 30, -1, 0), (8, 60, -1, 0), (-3, 3, 0, 0)
EXPONENT, SHARE = (1.3, 3.5, 0, 0), (0.3, 0.8, 0, 0)

# fmt: off
MODELS = {
    "decay": ("A*exp(-k*x)", lambda x, A, k: A * exp(-k * x), HEIGHT, RATE),
    "cooling": ("A*exp(-x/tau) + c", lambda x, A, t, c: A * exp(-x / t) + c, HEIGHT, LENGTH, LEVEL),
    "charging": ("V*(1 - exp(-x/tau))", lambda x, V, t: V * (1 - exp(-x / t)), HEIGHT, LENGTH),
    "half-life": ("N*2^(-x/h) + c", lambda x, N, h, c: N * 2 ** (-x / h) + c,
                  HEIGHT, LENGTH, LEVEL),
    "growth": ("exponential", lambda x, A, k, c: A * exp(k * x) + c, HEIGHT, RATE, LEVEL),
    "two decays": ("A*exp(-a*x) + B*exp(-b*x)",
                   lambda x, A, a, B, b: A * exp(-a * x) + B * exp(-b * x),
                   HEIGHT, (1, 3, -1, 0), HEIGHT, (12, 25, -1, 0)),
    "dose": ("A*(exp(-a*x) - exp(-b*x))", lambda x, A, a, b: A * (exp(-a * x) - exp(-b * x)),
             HEIGHT, (1, 4, -1, 0), (12, 30, -1, 0)),
    "stretched": ("A*exp(-(x/t)^b)", lambda x, A, t, b: A * exp(-((x / t) ** b)),
                  HEIGHT, LENGTH, SHARE),
    "Weibull": ("A*(1 - exp(-(x/t)^b))", lambda x, A, t, b: A * (1 - exp(-((x / t) ** b))),
                HEIGHT, LENGTH, EXPONENT),
    "power": ("A*(x/{unit})^n + c", None, HEIGHT, EXPONENT, LEVEL),
    "Arrhenius": ("A*exp(-E/x)", lambda x, A, E: A * exp(-E / x), HEIGHT, (0.3, 3, 1, 0)),
    "Michaelis": ("V*x/(K + x)", lambda x, V, K: V * x / (K + x), HEIGHT, WIDTH),
    "inhibition": ("V*x/(K + x + x^2/Ki)", lambda x, V, K, Ki: V * x / (K + x + x**2 / Ki),
                   HEIGHT, WIDTH, (0.2, 0.8, 1, 0)),
    "Hill": ("V*x^n/(K^n + x^n)", lambda x, V, n, K: V / (1 + (K / x) ** n),
             HEIGHT, EXPONENT, LENGTH),
    "four-parameter": ("d + (a - d)/(1 + (x/c)^b)",
                       lambda x, d, a, c, b: d + (a - d) / (1 + (x / c) ** b),
                       (-0.3, 0.2, 0, 1), HEIGHT, LEFT, EXPONENT),
    "logistic": ("sigmoid", lambda x, A, k, m, c: A / (1 + exp(-k * (x - m))) + c,
                 HEIGHT, STEEP, CENTRE, LEVEL),
    "Gompertz": ("A*exp(-b*exp(-k*x))", lambda x, A, b, k: A * exp(-b * exp(-k * x)),
                 HEIGHT, (3, 15, 0, 0), (4, 10, -1, 0)),
    "Fermi": ("A/(exp((x - m)/T) + 1)", lambda x, A, m, T: A / (exp((x - m) / T) + 1),
              HEIGHT, CENTRE, NARROW),
    "tanh step": ("A*tanh((x - m)/w) + b*x + c",
                  lambda x, A, m, w, b, c: A * tanh((x - m) / w) + b * x + c,
                  HEIGHT, CENTRE, NARROW, SLOPE, LEVEL),
    "knife edge": ("A*erf((x - m)/w) + c", lambda x, A, m, w, c: A * erf((x - m) / w) + c,
                   HEIGHT, CENTRE, WIDTH, LEVEL),
    "Gaussian": ("gaussian", lambda x, *t: peak(x, *t[:3]) + t[3], HEIGHT, CENTRE, WIDTH, LEVEL),
    "peak on a decay": (f"{PEAK.format('')} + B*exp(-k*x)",
                        lambda x, *t: peak(x, *t[:3]) + t[3] * exp(-t[4] * x),
                        HEIGHT, CENTRE, NARROW, HEIGHT, RATE),
    "two peaks": (f"{PEAK.format(1)} + {PEAK.format(2)} + c",
                  lambda x, *t: peak(x, *t[:3]) + peak(x, *t[3:6]) + t[6],
                  HEIGHT, LEFT, NARROW, HEIGHT, RIGHT, NARROW, LEVEL),
    "Lorentzian": ("A/(1 + ((x - m)/g)^2) + c", lambda x, *t: lorentz(x, *t[:3]) + t[3],
                   HEIGHT, CENTRE, WIDTH, LEVEL),
    "doublet": ("A/(1 + ((x - m)/g)^2) + B/(1 + ((x - n)/g)^2)",
                lambda x, A, m, g, B, n: lorentz(x, A, m, g) + lorentz(x, B, n, g),
                HEIGHT, LEFT, NARROW, HEIGHT, RIGHT),
    "Fano": ("A*(q + (x - m)/g)^2/(1 + ((x - m)/g)^2)",
             lambda x, A, q, m, g: (q + (x - m) / g) ** 2 * lorentz(x, A, m, g),
             HEIGHT, (0.7, 3, 0, 0), CENTRE, NARROW),
    "log-normal": ("A/x*exp(-ln(x/m)^2/(2*s^2))", lambda x, A, m, s: peak(log(x / m), A, 0, s) / x,
                   (0.5, 2, 1, 1), LEFT, SHARE),
    "resonance": ("A/sqrt((w^2 - x^2)^2 + (g*x)^2)",
                  lambda x, A, w, g: A / sqrt((w**2 - x**2) ** 2 + (g * x) ** 2),
                  (0.5, 2, 2, 1), CENTRE, WIDTH),
    "low-pass": ("A/sqrt(1 + (x/f)^2)", lambda x, A, f: A / sqrt(1 + (x / f) ** 2), HEIGHT, WIDTH),
    "Planck": ("A*x^3/(exp(x/T) - 1)", lambda x, A, T: A * x**3 / (exp(x / T) - 1),
               (0.5, 2, -3, 1), WIDTH),
    "Maxwell": ("A*x^2*exp(-b*x^2)", lambda x, A, b: A * x**2 * exp(-b * x**2),
                (0.5, 2, -2, 1), (4, 30, -2, 0)),
    "Morse": ("D*(1 - exp(-a*(x - r)))^2 + c",
              lambda x, D, a, r, c: D * (1 - exp(-a * (x - r))) ** 2 + c,
              HEIGHT, (3, 6, -1, 0), (0.15, 0.3, 1, 0), LEVEL),
    "inverse square": ("A/(x + d)^2 + c", lambda x, A, d, c: A / (x + d) ** 2 + c,
                       (0.5, 2, 2, 1), LENGTH, LEVEL),
    "sine": ("sine", wave, HEIGHT, OMEGA, PHASE, LEVEL),
    "season": ("A*sin(2*pi*x/P + p) + b*x + c",
               lambda x, A, P, p, b, c: wave(x, A, 2 * pi / P, p, c) + b * x,
               HEIGHT, (0.1, 0.5, 1, 0), PHASE, SLOPE, LEVEL),
    "ringing": ("A*exp(-k*x)*cos(w*x + p)", ringing, HEIGHT, (1, 4, -1, 0), OMEGA, PHASE),
    "Malus": ("A*cos(w*x + p)^2 + c", lambda x, A, w, p, c: A * cos(w * x + p) ** 2 + c,
              HEIGHT, (4, 25, -1, 0), PHASE, LEVEL),
    "beats": ("A*cos(a*x + p) + B*cos(b*x + q)",
              lambda x, A, a, p, B, b, q: A * cos(a * x + p) + B * cos(b * x + q),
              HEIGHT, (35, 40, -1, 0), PHASE, HEIGHT, (46, 55, -1, 0), PHASE),
    "modulated": ("A*cos(a*x + p)*cos(b*x + q)",
                  lambda x, A, a, p, b, q: A * cos(a * x + p) * cos(b * x + q),
                  HEIGHT, (4, 9, -1, 0), PHASE, (30, 50, -1, 0), PHASE),
    "slit": ("A*sinc(b*(x - m))^2 + c",
             lambda x, A, b, m, c: A * np.sinc(b * (x - m) / pi) ** 2 + c,
             HEIGHT, STEEP, CENTRE, LEVEL),
    "wave packet": ("A*exp(-((x - m)/s)^2)*cos(w*x + p)",
                    lambda x, A, m, s, w, p: A * exp(-(((x - m) / s) ** 2)) * cos(w * x + p),
                    HEIGHT, CENTRE, (0.12, 0.25, 1, 0), (25, 60, -1, 0), PHASE),
    "two lines": ("a + b*x + c*max(x - k, 0)",
                  lambda x, a, b, c, k: a + b * x + c * np.maximum(x - k, 0),
                  LEVEL, SLOPE, (2, 5, -1, 1), CENTRE),
}
# fmt: on


def textbook(name, seed, redraw=False):
    """30 to 1,000 points, even or not, with noise of 0.3% to 6% of the curve's range.

    With `redraw`, the units stay and all else is new.
    """
    rng = np.random.default_rng([seed, list(MODELS).index(name)])
    formula, f, *ranges = MODELS[name]
    unit, height = (float(f"{10 ** rng.uniform(-6, 6):.3g}") for _ in range(2))
    if redraw:
        (rng,) = rng.spawn(1)
    n = round(10 ** rng.uniform(1.5, 3))
    x = unit * np.sort(rng.uniform(0.01, 1, n) if rng.random() < 0.4 else np.linspace(0.01, 1, n))
    truth = [rng.uniform(low, high) * unit**i * height**j for low, high, i, j in ranges]
    f = f or (lambda x, A, n, c: A * (x / unit) ** n + c)
    clean = f(x, *truth)
    y = clean + np.ptp(clean) * 10 ** rng.uniform(-2.5, -1.2) * rng.normal(size=n)
    return Case(name, formula.format(unit=unit), f, x, y, truth)


def _long(rng):
    return np.linspace(0, 1, round(10 ** rng.uniform(3.3, 4.7)))


def faint_wave(rng):
    x = _long(rng)
    truth = [rng.uniform(12, 25) / sqrt(len(x)), 10 ** rng.uniform(1.5, np.log10(2 * len(x))), 1, 0]
    return "sine", wave, x, truth, 1


def faint_peak(rng):
    x, rows = _long(rng), rng.uniform(3, 40)
    truth = [rng.uniform(8, 14) / sqrt(rows), rng.uniform(0.1, 0.9), rows / len(x), 5]
    return "gaussian", MODELS["Gaussian"][1], x, truth, 1


def spectrum(rng):
    x = np.arange(rng.choice([1024, 2048, 8192]))
    centres = np.sort(rng.choice(np.arange(50, len(x) - 50, 40), 3, replace=False))
    truth = [v for m in centres for v in (rng.uniform(5, 40), m + 0.3, rng.uniform(1.5, 6))]
    formula = " + ".join(PEAK.format(k) for k in (1, 2, 3)) + " + b*x + c"

    def f(x, *t):
        return sum(peak(x, *t[k : k + 3]) for k in (0, 3, 6)) + t[9] * x + t[10]

    return formula, f, x, [*truth, -0.002, 20], 1


def variable_star(rng):
    x = np.sort(rng.uniform(0, 100, rng.integers(30, 150)))
    return "sine", wave, x, [1, 2 * pi / 10 ** rng.uniform(-0.6, 1), 1, 12], rng.uniform(0.03, 0.2)


def nights_and_seasons(rng):
    nights = rng.choice(np.r_[0:120, 365:485, 730:850], 90, replace=False)
    x = np.sort(nights + rng.uniform(-0.15, 0.15, 90))
    return "sine", wave, x, [1, 2 * pi / 10 ** rng.uniform(-0.4, 1.5), 1, 12], 0.1


def long_ringing(rng):
    x = _long(rng)
    truth = [rng.uniform(1, 5), rng.uniform(2, 12), len(x) * 10 ** rng.uniform(-1.5, 0), 0.5]
    return MODELS["ringing"][0], ringing, x, truth, 0.5


def two_tones(rng):
    x = _long(rng)
    a = len(x) * 10 ** rng.uniform(-1.5, 0)
    return *MODELS["beats"][:2], x, [1, a, 0.3, 0.4, a + rng.uniform(8, 200), 2], 1


def brief_transient(rng):
    x = _long(rng)
    return *MODELS["two decays"][:2], x, [1, 3, 2, len(x) / rng.uniform(5, 50)], 0.1


RECORDS = [
    faint_wave,
    faint_peak,
    spectrum,
    variable_star,
    nights_and_seasons,
    long_ringing,
    two_tones,
    brief_transient,
]


def record(make, seed):
    rng = np.random.default_rng([seed, 100 + RECORDS.index(make)])
    formula, f, x, truth, noise = make(rng)
    return Case(make.__name__, formula, f, x, f(x, *truth) + rng.normal(0, noise, len(x)), truth)
