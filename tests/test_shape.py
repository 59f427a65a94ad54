"""The library's shape: its public names, and what a call imports and runs through.

The layers are import-linter's to check; see pyproject.toml.
"""

import ast
import json
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest
from mypy import api

import curvelab as cl
from curvelab.course import lessons

PACKAGE = Path(cl.__file__).parent
HEAVY = ["pandas", "scipy", "sklearn", "sympy"]
FIVE_POINTS = [1, 2, 3, 4, 5], [3, 4, 5, 6, 8]


def test_a_fit_shows_only_its_documented_names():
    reference = (PACKAGE.parent / "docs/reference.md").read_text("utf-8")
    table = reference.split("### The result")[1].split("###")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (.*?) \|", table))
    documented = set(re.findall(r"`(\w+)", first_cells)) - {"fit"}
    assert {name for name in dir(cl.fit(*FIVE_POINTS)) if name[0] != "_"} == documented


def test_the_documented_modules_keep_their_addresses():
    from curvelab.course.lessons import copy_to
    from curvelab.datasets import load
    from curvelab.explore import runge
    from curvelab.tables import Question

    assert (load, runge, copy_to) == (cl.datasets.load, cl.explore.runge, lessons.copy_to)
    assert issubclass(Question, cl.InputError)


def test_no_function_shadows_its_module():
    for found in pkgutil.walk_packages(cl.__path__, "curvelab."):
        parent, _, name = found.name.rpartition(".")
        if name != "__main__":
            assert name not in import_module(parent).__dict__.get("__all__", ()) or isinstance(
                getattr(import_module(parent), name), ModuleType
            )


def called_by(work):
    seen = set()
    sys.setprofile(
        lambda call, event, _: seen.add((call.f_globals["__name__"], call.f_code.co_name))
    )
    try:
        work()
    finally:
        sys.setprofile(None)
    return {
        f"{module[23:]}.{name}"
        for module, name in seen
        if module.startswith("curvelab.library.maths.")
    }


@pytest.mark.parametrize(
    "work, taught",
    [
        (lambda: cl.fit(*FIVE_POINTS), "least_squares.least_squares"),
        (lambda: cl.fit(*FIVE_POINTS, "exponential"), "gauss_newton.iterate"),
        (lambda: cl.fit(*FIVE_POINTS).stderr, "uncertainty.standard_errors"),
        (lambda: cl.fit(*FIVE_POINTS).held_out(), "validation.cross_validate"),
        (lambda: cl.interpolate(*FIVE_POINTS), "interpolation.divided_differences"),
        (lambda: cl.normal_equations().solution, "normal_equations.solve"),
    ],
)
def test_the_library_runs_through_what_is_taught(work, taught):
    assert taught in called_by(work)


def heavy_imports(code):
    code = f"import sys, curvelab as cl\n{code}\nprint([m for m in {HEAVY} if m in sys.modules])"
    printed = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")
    return ast.literal_eval(printed.splitlines()[-1])


@pytest.mark.parametrize(
    "names, needed",
    [
        ("first_fit best_line worked_example exact_or_best runge", []),
        ("degree_and_noise bias_and_variance", []),
        ("derivation gauss_newton_steps parameter_sliders", ["sympy"]),
        ("choose_predictors", ["pandas"]),
    ],
)
@pytest.mark.slow
def test_an_explorer_imports_only_what_it_needs(names, needed):
    code = "\n".join(f"cl.explore.{name}()._repr_mimebundle_()" for name in names.split())
    assert heavy_imports(code) == needed


def test_the_first_lesson_imports_nothing_heavy():
    cells = json.loads(lessons.paths()[0].read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert heavy_imports(f"{code}\nline._repr_html_()") == []


def test_editors_see_the_real_types(tmp_path, monkeypatch):
    monkeypatch.chdir(PACKAGE.parent)
    names = ["cl.fit([1, 2], [3, 4]).params", "cl.explore.runge()", "cl.draw.padded([1])"]
    code = "import curvelab as cl\n" + "".join(f"reveal_type({name})\n" for name in names)
    (tmp_path / "lesson.py").write_text(code)
    flags = ["--follow-imports=silent", "--no-site-packages", f"--cache-dir={tmp_path}"]
    said = api.run([str(tmp_path / "lesson.py"), *flags])[0]
    for expected in ("dict[str, float]", "explorer.Explorer", "tuple[float, float]"):
        assert expected in said.replace("builtins.", "")
    assert (PACKAGE / "py.typed").exists()
