"""10 Penalties"""

import numpy as np

import curvelab as cl
from curvelab import draw, text

MIXES = {"lasso": 1.0, "ridge": 0.0, "elastic net": 0.5}
LOGS = np.linspace(-3, 3, 121)
SCENES = [
    cl.Scene(
        "The last to go",
        "As the lasso's penalty grows, which of the four coefficients reaches zero last?",
        "x4 holds out longest, though x1 began far larger. On the way, the lasso drops predictors.",
        reveal={"log₁₀ α": 1.05},
    ),
    cl.Scene(
        "Ridge and x3",
        "At this penalty the lasso has dropped x3. What will ridge do with it?",
        "Ridge keeps all four. x3 even grows, as similar predictors share the work.",
        {"log₁₀ α": 0},
        {"Penalty": "ridge"},
    ),
]


def penalty_paths() -> cl.Explorer:
    """A penalty slider over the coefficient paths of the standardised cement data."""
    from sklearn.linear_model import Ridge, enet_path

    table = cl.datasets.load("cement")
    y = table.pop("heat").to_numpy()
    X, y, alphas = ((table - table.mean()) / table.std(ddof=0)).to_numpy(), y - y.mean(), 10**LOGS
    paths = {}
    for name, mix in MIXES.items():
        if mix:
            paths[name] = enet_path(X, y, l1_ratio=mix, alphas=alphas, tol=1e-8, max_iter=100_000)[
                1
            ].T[::-1]
        else:  # Ridge's alpha is n times ElasticNet's
            paths[name] = Ridge(len(y) * alphas).fit(X, np.tile(y[:, None], len(alphas))).coef_

    ex = cl.Explorer(
        "The four cement coefficients against the strength of the penalty.", (6.4, 3.6)
    )
    ax = draw.axes(
        "log₁₀ α (strength of the penalty)",
        "coefficient (cal/g per s.d.)",
        ex.figure.subplots(),
        xlim=(-3.15, 3.15),
        ylim=(-7, 10),
    )
    ax.axhline(0, color=draw.GREY, linewidth=1)
    curves = [draw.curve(ax, nth=k, label=name) for k, name in enumerate(table)]
    dots = [draw.data(ax, color=curve.get_color(), markersize=7, zorder=5) for curve in curves]
    marker = draw.residuals(ax)
    draw.legend(ax, above=True)
    kind, strength = ex.choice("Penalty", MIXES), ex.slider("log₁₀ α", -3, -3, 3, 0.05)
    furthest = ex.setting("Traced", dict.fromkeys(MIXES, 0))

    def update() -> cl.Readout:
        path, k = paths[kind.value], np.abs(LOGS - strength.value).argmin()
        end = max(furthest.value[kind.value], k + 1)
        furthest.value = furthest.value | {kind.value: end}
        for curve, dot, values in zip(curves, dots, path.T):
            curve.set_data(LOGS[:end], values[:end])
            dot.set_data([LOGS[k]], [values[k]])
        marker.set_data([LOGS[k]] * 2, ax.get_ylim())
        r = y - X @ path[k]
        values = [f"{b:.2f}".replace("-", "−") if b else "0" for b in path[k]]
        return [
            [
                ["α", *table, "training R²"],
                [text.number(alphas[k], 3), *values, f"{1 - r @ r / (y @ y):z.3f}"],
            ]
        ]

    return ex.start(update, SCENES)
