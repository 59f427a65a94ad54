"""The demo, or one explorer, at lab/index.html?show=NAME. This runs in the browser's Python."""

import json
import re
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from comm import create_comm

from curvelab.course import explorers
from curvelab.course.live.explorer import Explorer
from curvelab.library.errors import InputError
from curvelab.tools.demo import Demo

from .published import published_copy


def show(query: str, index: str) -> Demo:
    """`query` is the page's. `index` is the text of course.json, which `build.py` writes."""
    asked = dict(parse_qsl(query, keep_blank_values=True))
    course = json.loads(index)
    figures = course["figures"]
    name = asked["show"]
    is_alone = name in figures and "demo" not in asked

    # Each explorer's name, by its title in the menu.
    listed = [n for n in figures if n == name or (figures[n]["title"] and not is_alone)]
    names = {figures[n]["title"] or n: n for n in listed}
    makers = {title: partial(_make, n, figures[n], course["files"]) for title, n in names.items()}
    demo = Demo(makers, first=next((title for title in names if names[title] == name), None))

    scenes = {_letters(scene.name): scene for scene in getattr(demo.explorer, "scenes", ())}
    if name not in (*figures, "demo"):
        demo.words.value = f"This course has no figure called “{name}”. Choose one from the menu."
    elif scene := scenes.get(_letters(asked.get("scene", ""))):
        demo.set_up_scene(scene)
    elif asked.get("scene") and demo.explorer:
        demo.words.value = f"This figure has no scene called “{asked['scene']}”."

    # Tell the page what is shown, so that its address can follow.
    def on_change(scene: str) -> None:
        shown = {"show": names[demo.menu.value], "scene": scene, "demo": "" if is_alone else "1"}
        query = urlencode({key: value for key, value in shown.items() if value})
        create_comm(target_name="curvelab-shown", data={"query": query}).close()

    demo.on_change = on_change
    return demo


def _letters(name: str) -> str:
    """So that "one-outlier" is the scene "One outlier"."""
    return re.sub(r"[\W_]", "", name.lower()) or name


def _make(name: str, figure: dict[str, Any], files: str) -> Explorer:
    if not figure["file"]:
        return getattr(explorers, name)()
    from curvelab.tools.demo.user_file import explorers_of

    # A cell that fails, such as an exercise with a blank in it, need not stop the explorer.
    failures: list[str] = []
    started = explorers_of(published_copy(files, figure["file"]), figure["cells"], failures)
    wanted = [each for each in started if each.live.description == figure["description"]][-1:]
    for other in set(started) - set(wanted):
        other.close()
    if not wanted:
        raise InputError(
            " ".join([f"{figure['file']} did not start this explorer.", *failures[:1]])
        )
    return wanted[0]
