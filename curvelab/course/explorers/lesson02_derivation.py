"""02 The derivation"""

import textwrap
from functools import lru_cache

import sympy as sp
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

import curvelab as cl
from curvelab import draw

from .common.lettering import outline_patch

MODELS = [
    "a*x + b",
    "c",
    "a*x^2 + b*x + c",
    "a*sin(x) + b*cos(x)",
    "a*ln(x) + b",
    "a*exp(b*x)",
]
CUSTOM = "your own"
WIDTH, HEIGHT = 460, 250
SCENES = [
    cl.Scene(
        "Fit a constant",
        "Which single number c lies closest to all the y, by least squares?",
        "Their mean. The mean is the simplest least-squares fit.",
        {"Model": "c"},
        {"Step": 4},
    ),
    cl.Scene(
        "A wave",
        "This curve is far from straight. Will its equations be linear in a and b?",
        "Yes. The sines and cosines are all inside sums, and the sums are just numbers.",
        {"Model": "a*sin(x) + b*cos(x)"},
        {"Step": 3},
    ),
]


@lru_cache(maxsize=32)
def _steps(model: str) -> list[tuple[str, list[str]]]:
    """The four steps of the model's derivation: for each, its words and its lines of LaTeX."""
    derived = cl.normal_equations(model)
    if len(derived.params) > 5:
        raise cl.InputError("This page has room for five parameters. Use cl.normal_equations.")
    steps = [(step.words, step.lines) for step in derived.steps]
    if len(steps) == 4:
        return steps
    # With three parameters or more, the answer written out in sums would fill pages.
    names = r",\ ".join(map(sp.latex, derived.params))
    row = r",\ ".join(sp.latex(derived.fitted.diff(p), ln_notation=True) for p in derived.params)
    lines = [
        rf"\theta = \left({names}\right), \quad \mathrm{{row}}\ i\ \mathrm{{of}}\ X "
        rf"= \left({row}\right)",
        r"X^\mathsf{T} X \, \theta = X^\mathsf{T} y",
        r"\theta = \left(X^\mathsf{T} X\right)^{-1} X^\mathsf{T} y",
    ]
    words = "Solve. The equations are linear, and matrices let us write them briefly."
    return [*steps, (words, lines)]


@lru_cache(maxsize=64)
def _typeset(lines: tuple[str, ...]) -> Path:
    """The lines as one outline, centred on the page and shrunk to fit if need be."""
    font = FontProperties(math_fontfamily="cm")
    paths = []
    top = width = 0.0
    for line in lines:
        latex = line.replace(r"\frac", r"\dfrac").replace(r"\sum", r"{\sum}")
        try:
            path = TextPath((0, 0), f"${latex}$", size=19, prop=font)
        except ValueError:
            raise cl.InputError(
                "This formula cannot be typeset here. Use cl.normal_equations."
            ) from None
        # Centre it on x = 0, and hang it under the line before.
        points = path.vertices[path.codes != Path.CLOSEPOLY]
        left, low = points.min(axis=0)
        right, high = points.max(axis=0)
        paths.append(path.transformed(Affine2D().translate(-(left + right) / 2, top - high)))
        width = max(width, right - left)
        top -= high - low + 16
    scale = min(1, (WIDTH - 20) / width, (HEIGHT - 50) / -top)
    to_page = Affine2D().translate(0, -top / 2 - 8).scale(scale)
    to_page.translate(WIDTH / 2, HEIGHT / 2 - 18)
    return Path.make_compound_path(*paths).transformed(to_page)


@lru_cache(maxsize=8)
def _heading(words: str, size: int) -> Path:
    rows = enumerate(textwrap.wrap(words, int(1.74 * WIDTH / size)))  # as many letters as fit
    return Path.make_compound_path(
        *(TextPath((8, HEIGHT - 18 - (size + 4) * k), row, size=size) for k, row in rows)
    )


def derivation() -> cl.Explorer:
    """Choose a model, and step through the derivation of its normal equations."""
    ex = cl.Explorer(
        "One step in the derivation of a model's normal equations.", (WIDTH / 72, HEIGHT / 72)
    )
    ax = ex.figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(0, HEIGHT))
    ax.set_axis_off()
    ex.figure.set_layout_engine("none")
    heading = outline_patch(ax, draw.BLUE)
    body = outline_patch(ax, draw.INK)

    def on_menu() -> None:
        if model.value != CUSTOM:
            typed.value = ""

    def on_typing() -> None:
        if typed.value.strip():
            model.value = CUSTOM

    model = ex.choice("Model", [*MODELS, CUSTOM], then=on_menu)
    typed = ex.text("Or type your own", then=on_typing, placeholder="a*sqrt(x) + b")
    number = ex.slider("Step", 1, 1, 4)

    def update() -> list[str]:
        formula = typed.value.strip() or model.value
        if formula == CUSTOM:
            raise cl.InputError("Type a model and press Enter, or choose one from the menu.")
        words, lines = _steps(formula)[number.value - 1]
        body.set(path=_typeset(tuple(lines)))
        heading.set(path=_heading(f"{number.value}. {words}", 16 if ex.is_narrow else 12))
        ex.speak(f"{words} In LaTeX: {'; '.join(lines)}")
        return [f"Model: {formula}.  Step {number.value} of 4."]

    return ex.start(update, SCENES)
