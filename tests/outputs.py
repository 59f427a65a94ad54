"""Compare a cell's saved outputs with those of a fresh run, by what they show."""

import base64
import io
import math
import re

import numpy as np
from PIL import Image
from scipy import ndimage

NUMBER = re.compile(r"([-−]?\d+(?:,\d{3})*\.?\d*(?:e[-+−]?\d+)?)")
# The last of six digits may round the other way, and a zero may come out as 1e-16.
RELATIVE, ABSOLUTE = 2e-5, 1e-12
# A cell with this tag shows rounding error itself, which differs from processor to processor.
ROUNDING = "rounding"
# There, a count of correct digits may move by this many.
LOOSE = 2

# Pictures are compared at this width, so that the sizes below mean the same in all of them.
WIDTH = 600
# Other font hinting moves text, and the axes laid out around it, by up to this many pixels.
REACH = 3
# Another release of matplotlib lays the axes out up to this many pixels away.
OTHER_RELEASE = 8
# Once blurred by a pixel, two drawings of an edge differ by fewer of a colour's 255 levels.
SHADE = 40
# As many pixels as a word or a legend's key may shift. A curve that has moved has far more.
STRAY_PIXELS = 150


def same_text(saved, fresh, loose=False):
    """The same words, and nearly the same numbers. Spacing follows the digits, so it is free."""
    old, new = NUMBER.split(saved), NUMBER.split(fresh)
    if [part.split() for part in old[::2]] != [part.split() for part in new[::2]]:
        return False
    return all(
        math.isclose(_value(a), _value(b), rel_tol=RELATIVE, abs_tol=LOOSE if loose else ABSOLUTE)
        for a, b in zip(old[1::2], new[1::2], strict=True)
    )


def _value(number):
    return float(number.replace("−", "-").replace(",", ""))


def _strays(pixels, other, reach):
    """How many pixels have a colour that is nowhere near the same place in the other picture."""
    window = (2 * reach + 1, 2 * reach + 1, 1)
    darker = pixels < ndimage.minimum_filter(other, window) - SHADE
    lighter = pixels > ndimage.maximum_filter(other, window) + SHADE
    return np.sum((darker | lighter).any(axis=2))


def _blurred(image, height):
    pixels = np.asarray(image.resize((WIDTH, height)), float)
    return ndimage.gaussian_filter(pixels, (1, 1, 0))


def same_picture(saved, fresh, reach=REACH):
    if saved == fresh:  # as they are on the machine that saved them
        return True
    old, new = (Image.open(io.BytesIO(png)).convert("RGB") for png in (saved, fresh))
    height, new_height = (round(WIDTH * image.height / image.width) for image in (old, new))
    if abs(height - new_height) > reach:
        return False
    old, new = _blurred(old, height), _blurred(new, height)
    return _strays(old, new, reach) + _strays(new, old, reach) <= STRAY_PIXELS


def _contents(cell):
    """Everything that the cell shows, in order, as pairs of a kind and a content."""
    shown = []
    for output in cell.get("outputs", []):
        if output.output_type == "stream":
            shown.append((output.name, output.text))
        else:
            shown += sorted(output.data.items())
    return shown


def differences(saved, fresh, reach=REACH):
    """How a saved cell's outputs differ from the same cell's in a fresh run."""
    old, new = _contents(saved), _contents(fresh)
    if [kind for kind, _ in old] != [kind for kind, _ in new]:
        return [f"{saved.id} shows other kinds of output"]
    loose = ROUNDING in saved.metadata.get("tags", [])
    found = []
    for (kind, before), (_, now) in zip(old, new):
        if kind == "image/png":
            if not same_picture(base64.b64decode(before), base64.b64decode(now), reach):
                found.append(f"{saved.id} shows another picture")
        elif not same_text(before, now, loose):
            found.append(f"{saved.id} shows {now!r}, and not {before!r}")
    return found


def all_differences(saved, fresh, reach=REACH):
    """The same for two lists of cells."""
    return [fault for pair in zip(saved, fresh) for fault in differences(*pair, reach)]
