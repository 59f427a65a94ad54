import base64
import io

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_output

from tests.outputs import ROUNDING, differences


def printed(text, tags=()):
    outputs = [new_output("stream", text=text)]
    return new_code_cell(outputs=outputs, metadata={"tags": list(tags)})


def drawn(height=1.0, colour="red", label="distance (Mpc)", settings=None):
    x, png = np.linspace(0, 6, 100), io.BytesIO()
    with matplotlib.rc_context(settings):
        figure = Figure((6.4, 3.4), layout="constrained")
        ax = figure.add_subplot(xlabel=label, ylabel="velocity (km/s)", ylim=(-1.5, 1.5))
        ax.plot(x[::10], np.sin(x[::10]), "o")
        ax.plot(x, height * np.sin(x), color=colour)
        figure.savefig(png, dpi=110)
    data = {"image/png": base64.b64encode(png.getvalue()).decode()}
    return new_code_cell(outputs=[new_output("display_data", data)])


@pytest.mark.parametrize(
    "fresh",
    ["a = 1.3, T = 0.0", "a = −1.2, T = 0.0", "b = 1.2, T = 0.0", "a = 1.2, T = 0.001", "a = 1.2"],
)
def test_other_text_is_caught(fresh):
    assert differences(printed("a = 1.2, T = 0.0"), printed(fresh))


def test_the_last_bits_of_a_number_are_free():
    assert not differences(printed("1.2  0.0"), printed("1.1999999999999997 -2e-16"))


def test_only_a_tagged_cell_may_differ_in_its_rounding():
    assert differences(printed("QR 10"), printed("QR 9"))
    assert not differences(printed("QR 10", [ROUNDING]), printed("QR 9"))
    assert differences(printed("QR 10", [ROUNDING]), printed("QR 5"))


def test_a_missing_output_is_caught():
    assert differences(printed("1"), new_code_cell())


@pytest.mark.parametrize("change", [{"height": 1.05}, {"colour": "green"}, {"label": "time (s)"}])
def test_another_picture_is_caught(change):
    assert differences(drawn(), drawn(**change))


@pytest.mark.parametrize("settings", [{"text.hinting": "no_hinting"}, {"path.snap": False}])
def test_another_rendering_of_the_same_picture_passes(settings):
    saved, fresh = drawn(), drawn(settings=settings)
    assert saved.outputs != fresh.outputs
    assert not differences(saved, fresh)
