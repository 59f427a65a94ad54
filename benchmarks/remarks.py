"""How often a remark is made on data that deserve none: the right model, and honest noise."""

import numpy as np

import curvelab as cl

MODELS = {"a*x + b": [2, 1], "a*x^2 + b*x + c": [3, -2, 1], "A*exp(-k*x) + c": [2, 4, 1]}


def false_alarms(runs):
    rng, rates = np.random.default_rng(0), {}
    for formula, truth in MODELS.items():
        grid = np.linspace(0, 1, 9)
        model = cl.sketch(grid, grid, formula)
        exact = cl.fit(grid, model(grid, dict(zip(model.names, truth))), formula)
        for n in (8, 30, 300):
            for sigma in (None, 0.05):
                alarms = 0
                for _ in range(runs):
                    x = (np.arange(n) + rng.random(n)) / n
                    y = exact(x) + rng.normal(0, 0.05, n)
                    fit = exact.refit(x, y, sigma)
                    alarms += bool(cl.remarks(fit))
                rates[formula, n, sigma] = alarms / runs
    return rates


if __name__ == "__main__":
    rates = false_alarms(runs=500)
    for (formula, n, sigma), rate in rates.items():
        print(f"{formula:18} n = {n:<4} {'error bars' if sigma else '':10} {rate:.1%}")
    print(f"overall {np.mean(list(rates.values())):.1%}, worst {max(rates.values()):.1%}")
