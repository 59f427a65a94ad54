"""Runs inside a lesson's kernel, to fill in phrases without disturbing the lesson."""

import json

import numpy as np

import curvelab as cl

WORDS = """zero one two three four five six seven eight nine ten
eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"""


def words(number):
    """The nearest whole number, spelled out."""
    return WORDS.split()[round(number)]


def signed(number, form="g"):
    """With a true minus sign, as the prose has it."""
    return format(number, form).replace("-", "−")


def report(jobs, lesson_names):
    filled = {}
    for key, setup, source in jobs:
        names = {"cl": cl, "np": np, "words": words, "signed": signed} | lesson_names
        try:
            exec(setup, names)
            filled[key] = eval(source, names)
        except Exception as error:  # reported with its phrase, so the other phrases still run
            filled[key] = repr(error)
    print(json.dumps(filled))
