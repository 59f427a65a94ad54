"""The workbench's controls, and what each does."""

import re
from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np

from curvelab.errors import InputError
from curvelab.inputs.families import FAMILIES
from curvelab.pictures.explorer import Explorer, Scene
from curvelab.pictures.live import Readout
from curvelab.tables.sources import TOO_LARGE
from curvelab.workbench import exports, readouts, view
from curvelab.workbench.analysis import Result, Selection, Upload, read_rows, write_rows
from curvelab.workbench.files import Files

SAMPLE = "Simulated sample: cooling tea"
TYPED = "my formula"
MODELS = ["line", *(f"degree {d}" for d in (0, *range(2, 10))), *FAMILIES, TYPED]
SAVES = {
    "Figure (PNG)": "png",
    "Figure (SVG)": "svg",
    "Figure (PDF)": "pdf",
    "Results (CSV)": "csv",
    "Results (LaTeX)": "tex",
    "Code (Python)": "py",
}
SCENES = [
    Scene(
        "A line, or a decay?",
        "The line's residuals make a curve. Which family will flatten them?",
        "The exponential. Its AIC and held-out error are both far lower.",
        {"Tab": 1},
        {"Kept": ("line",), "Model": "exponential"},
    ),
    Scene(
        "One bad reading",
        "One reading is suspect. Which, and how much does it move the decay rate?",
        "Point 9. Without it, χ² is healthy. Leave a point out only with a reason, and say so.",
        {"Tab": 1, "Model": "exponential"},
        {"Points left out": "9"},
    ),
]


def _sample() -> Upload:
    t = np.arange(0, 40, 2)
    temperature = 21 + 64 * np.exp(-t / 14) + np.random.default_rng(4).normal(0, 0.6, len(t))
    temperature[8] += 6
    rows = "".join(f"{a},{b:.1f},0.6\n" for a, b in zip(t, temperature))
    return Upload(SAMPLE, "time (min),temperature (°C),error (°C)\n" + rows)


class Workbench(Explorer):
    def __init__(self) -> None:
        super().__init__("Your data with the chosen models, over their residuals.", (6.4, 3.3))
        self.add_class("curvelab-workbench")
        self.view, self.source = view.View(self.figure), _sample()
        self.results: list[Result] = []
        self._read: Upload | None = None  # the source that the column menus describe
        self._selection: Selection | None = None
        self._fits: dict[str, tuple[Selection, Result | str]] = {}
        self._too_large = ""

        self.files = self.add("File", Files(), self._uploaded)
        box = widgets.Textarea(description="Or paste a table", rows=2)
        self.pasted = self.add("Paste", box, self._pasted)
        self.options = self.text("Reading options", placeholder="only if a message asks")
        self.x, self.y, self.sigma = (self.choice(name, []) for name in ("x", "y", "Error bars"))
        pages = {"Data": self._page()}

        self.model = self.choice("Model", MODELS)
        self.formula = self.text(
            "Or type a formula", then=self._typed, placeholder="A*exp(-x/tau) + c"
        )
        self.formula.on_msg(self._entered)
        self.kept = self.setting("Kept", ())
        self.button("Keep, to compare", self._keep)
        self.button("Drop those kept", partial(self.set, {"Kept": ()}))
        self.left_out = self.text("Points left out", placeholder="click a point, or type 3, 7-9")
        pages["Fit"] = self._page()

        self.wanted = self.setting("Save", "")
        self.labels = [
            self.text(f"Label for {axis}", placeholder="the column's name") for axis in "xy"
        ]
        for name, ending in SAVES.items():
            self.button(name, partial(self.set, {"Save": ending}))
        pages["Save"] = self._page()

        self.tabs = widgets.Tab(list(pages.values()), titles=list(pages))
        self.panel.children = (self.tabs,)
        self.tab = self.setting("Tab", 0)
        widgets.link((self.tab, "value"), (self.tabs, "selected_index"))
        self.live.on_click = self._clicked
        # Reset clears the models and the left-out rows, and leaves the learner's data alone.
        self._initial = {
            k: self._initial[k] for k in ("Or type a formula", "Model", "Kept", "Points left out")
        }
        self.start(self._refresh, SCENES)

    def _page(self) -> Any:
        page, self.panel.children = widgets.VBox(self.panel.children), ()
        return page

    def _uploaded(self) -> None:
        if self.files.value is None:
            return
        (name, content), self.files.value = self.files.value, None  # the same file may come again
        if content is None:
            self._too_large = f"{name} {TOO_LARGE}"
        else:
            self.set({"Paste": "", "Reading options": ""})
            self.source = Upload(name, content)

    def _pasted(self) -> None:
        if self.pasted.value.strip():
            self.source = Upload("Pasted text", self.pasted.value)

    def _typed(self) -> None:
        if self.formula.value.strip():
            self.model.value = TYPED

    def _entered(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        """Enter chooses the formula again, even if it has not changed."""
        if message.get("event") == "submit":
            self._typed()

    def _current(self) -> str:
        return self.formula.value.strip() if self.model.value == TYPED else self.model.value

    def _keep(self) -> None:
        if self.results and self.results[0].name == self._current():
            kept = [name for name in self.kept.value if name != self._current()]
            self.kept.value = (*kept, self._current())[1 - view.MOST_MODELS :]

    def _clicked(self, x: float, y: float) -> None:
        row = self.view.row_at(x, y)
        if row and self._selection:
            self.left_out.value = write_rows(self._selection.left_out ^ {row})

    def _adopt(self) -> None:
        """Fill the column menus. A table that was only corrected keeps the learner's choices."""
        table, before = self.source.table, self._read
        xs = [c for c in table.columns if table[c].dtype.kind in "fiM"]
        ys = [c for c in xs if table[c].dtype.kind != "M"]
        if len(xs) < 2 or not ys:
            raise InputError("The table needs two columns of numbers, or dates and numbers.")
        x, y, sigma = self.x.value, self.y.value, self.sigma.value
        if not (before and before.name == self.source.name and x in xs and y in ys):
            y = next((c for c in ys if c != xs[0]), ys[0])
            x, sigma = next(c for c in xs if c != y), 0 if before else ys[2]
            self.set({"Points left out": "", "Label for x": "", "Label for y": ""})
            if before and before.name == SAMPLE:
                self.set({"Model": "line", "Kept": ()})
        elif len(before.table) != len(table):  # the points have new numbers
            self.left_out.value = ""
        self.x.options, self.y.options = xs, ys
        self.sigma.options = [("none", 0), *((c, c) for c in ys)]
        self.set({"x": x, "y": y, "Error bars": sigma if sigma in ys else 0})
        self._read, self._fits = self.source, {}

    def _select(self) -> Selection:
        if self.source.options != self.options.value:
            self.source = Upload(self.source.name, self.source.content, self.options.value)
        table = self.source.table
        if self.source is not self._read:
            self._adopt()
        rows = read_rows(self.left_out.value, len(table))
        chosen = Selection(self.source, self.x.value, self.y.value, self.sigma.value or None, rows)
        if self._selection is None or chosen != self._selection:
            self._selection = chosen
        if not self._selection.complete.any():
            raise InputError("Every row has a gap in one of these columns. Choose others.")
        return self._selection

    def _fit(self, selection: Selection, name: str) -> Result | str:
        """The fit, or why there is none. After a click, it starts from its last answer."""
        before, result = self._fits.get(name, (None, ""))
        if before != selection:
            same_data = before and (before.x, before.y) == (selection.x, selection.y)
            try:
                result = selection.fit(
                    name, result.fit.params if same_data and isinstance(result, Result) else None
                )
            except InputError as error:
                cause = re.sub(
                    r"\bx\[\d+\]", "x", str(error)
                )  # an index would be one more numbering
                result = f"{readouts.short(name, 40) or TYPED}: {cause}"
            self._fits[name] = selection, result
        return result

    def _refresh(self) -> Readout:
        refusal, self._too_large, self.results = self._too_large, "", []
        try:
            if refusal:
                raise InputError(refusal)
            selection = self._select()
        except InputError:
            self.wanted.value = ""
            raise
        labels = [
            box.value.strip() or self.source.label(c)
            for box, c in zip(self.labels, (selection.x, selection.y))
        ]
        self.view.show_data(selection, labels)
        names = list(dict.fromkeys([self._current(), *self.kept.value]))
        outcomes = [self._fit(selection, name) for name in names]
        self._fits = {name: self._fits[name] for name in names}
        self.results = [o for o in outcomes if isinstance(o, Result)]
        self.problem = " ".join(o for o in outcomes if isinstance(o, str))
        self.view.show_fits(selection, self.results)
        ending, self.wanted.value = self.wanted.value, ""
        if ending in exports.WRITERS and self.results:
            content = exports.WRITERS[ending](selection, self.results, labels)
            self.files.hand_over(f"curvelab_fit.{ending}", content.encode())
        elif ending and ending not in exports.WRITERS:
            self.live.show(self.readout, self.problem)
            self.files.hand_over(f"curvelab_fit.{ending}", self.live.still(ending, dpi=300))
        return (
            readouts.of_data(selection, self.results)
            if self.tab.value == 0
            else readouts.of_fits(selection, self.results)
        )
