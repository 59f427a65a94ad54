"""An exercise as a notebook's cells: the question, and a place to answer."""

from typing import Any

from . import exercises
from .checking.exercise import Exercise

Cell = dict[str, Any]

BLANK = "answer = ..."
TAG = "exercise"


def _cell(kind: str, name: str, source: str) -> Cell:
    cell: Cell = {"cell_type": kind, "id": name, "metadata": {"tags": [TAG]}, "source": source}
    if kind == "code":
        cell.update(outputs=[], execution_count=None)
    return cell


def _answer_source(name: str, exercise: Exercise, solved: bool) -> str:
    """The cell to work in. A check in its last line shows the verdict, and the folded help."""
    solution = exercise.solution.strip()
    if exercise.right is None:
        return solution if solved else "# Investigate here."
    if exercise.is_function:
        blank = f"{solution.splitlines()[0]}\n    return ..."
        return f'{solution if solved else blank}\n\ncl.check("{name}", {exercise.right.__name__})'
    return f'{solution if solved else BLANK}\ncl.check("{name}", answer)'


def _cells(number: int, name: str, exercise: Exercise, solved: bool) -> list[Cell]:
    question = f"**Exercise {number}. {exercise.title}** {exercise.question.strip()}"
    cells = [
        _cell("markdown", f"{name}-question", question),
        _cell("code", f"{name}-answer", _answer_source(name, exercise, solved)),
    ]
    if exercise.right is None:  # apart, so that the learner's own last line is shown
        cells.append(_cell("code", f"{name}-model", f'cl.model_answer("{name}")'))
    if solved and exercise.remark:
        cells.append(_cell("markdown", f"{name}-remark", exercise.remark))
    return cells


def is_exercise(cell: Cell) -> bool:
    return TAG in cell["metadata"].get("tags", [])


def _solved(cell: Cell) -> Cell:
    """A cell with blanks of its own holds the filled-in source in its metadata, as "solved"."""
    if "solved" not in cell["metadata"]:
        return cell
    return {**cell, "source": cell["metadata"]["solved"], "outputs": [], "execution_count": None}


def with_exercises(notebook: dict[str, Any], lesson: str, solved: bool = False) -> dict[str, Any]:
    """The notebook, with the lesson's exercises in place of its cells that are tagged as such."""
    tagged = [k for k, cell in enumerate(notebook["cells"]) if is_exercise(cell)]
    if not tagged:
        raise ValueError(f"Tag a cell of {lesson} as {TAG!r}, to show where its exercises go.")
    exercise_cells = []
    for number, (name, exercise) in enumerate(exercises.of_lesson(lesson).items(), start=1):
        exercise_cells += _cells(number, name, exercise, solved)
    others = [cell for cell in notebook["cells"] if not is_exercise(cell)]
    if solved:
        others = [_solved(cell) for cell in others]
    first = tagged[0]
    return {**notebook, "cells": others[:first] + exercise_cells + others[first:]}
