"""Lesson 09."""

from functools import lru_cache
from typing import Any

from curvelab import datasets
from curvelab.errors import InputError
from curvelab.explore.explorer import Explorer, Scene
from curvelab.maths.estimate import Estimate
from curvelab.maths.inputs import named_columns
from curvelab.maths.problem import pose
from curvelab.maths.subsets import all_subsets
from curvelab.pictures import draw, plots, text

MOST_TICKS = 10
SCENES = [
    Scene(
        "One more predictor",
        "We are about to add x3. Will R² go up or down? And the MSE?",
        "R² rises a little; it can never fall. The MSE rises too: x3 does not earn its place.",
        {"x1": True, "x2": True, "x4": True},
        {"x3": True},
    ),
    Scene(
        "The best single predictor",
        "Alone, x4 is the best predictor. Must the best pair include it?",
        "No: the best pair is x1 and x2. Adding one at a time can miss it.",
        {"x1": False, "x4": True},
        {"x4": False, "x1": True, "x2": True},
    ),
]


def choose_predictors(table: Any = None, y: Any = None) -> Explorer:
    """Tick predictors, and see that model among all the others. By default, the cement data."""
    cement = table is None and y is None
    if cement:
        table = datasets.load("cement")
        y = table.pop("heat")
    columns = named_columns(table)
    if len(columns) > MOST_TICKS:
        raise InputError(f"There is room for {MOST_TICKS} predictors. Use cl.all_subsets for more.")
    subsets = all_subsets(columns, y)
    scores = {
        row["predictors"]: row
        for row in subsets.assign(rank=subsets["mse"].rank(method="min")).to_dict("records")
    }
    ex = Explorer(
        "R² and MSE of every subset of predictors against its size, with yours ringed.", (6.4, 3.4)
    )
    rings = {}
    for ax, score in zip(ex.figure.subplots(1, 2), ("r2", "mse")):
        plots.draw_subsets(ax, subsets, score)
        rings[score] = draw.unseen(
            ax, color=draw.INK, markersize=13, markeredgewidth=2, label="yours"
        )
    draw.legend(ex.figure.axes[0], loc="lower right")
    ticks = {name: ex.tick(name, k == 0) for k, name in enumerate(columns)}

    @lru_cache(maxsize=2**MOST_TICKS)
    def equation(chosen: tuple[str, ...]) -> str:
        if not chosen:
            return "With no predictors, the model is the mean of y."
        return text.equation(Estimate(pose({name: columns[name] for name in chosen}, y)))

    def update() -> list[str]:
        chosen = tuple(name for name, tick in ticks.items() if tick.value)
        words, row = equation(chosen), scores[chosen]
        for score, ring in rings.items():
            ring.set_data([len(chosen)], [row[score]])
        rank = f"number {text.number(row['rank'])} of {len(subsets)} by MSE"
        return [words, f"R² = {row['r2']:z.4f},  MSE = {text.number(row['mse'])}:  {rank}"]

    return ex.start(update, SCENES if cement else ())
