"""NIST's certified problems, for the tests and the benchmark."""

import json
from pathlib import Path

import numpy as np

PATH = Path(__file__).parents[2] / "shared" / "nist" / "problems.json"
PROBLEMS = {p["name"]: p for p in json.loads(PATH.read_text())} if PATH.exists() else {}


def data(problem):
    x = problem["x"]
    return (x if len(x) > 1 else x["x"]), problem["y"]


def digits(found, certified):
    """Correct digits at the worst parameter. A certified zero is judged by absolute error."""
    errors = [abs(found[k] - v) / (abs(v) or 1) for k, v in certified.items()]
    return float(-np.log10(np.clip(np.nan_to_num(np.max(errors), nan=1), 1e-15, 1)))


def at_minimum(sse, problem):
    return sse <= problem["sse"] * (1 + 1e-6) + 1e-24
