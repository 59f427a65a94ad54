"""The workbench's controls, and what each does."""

from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np

from curvelab.errors import InputError
from curvelab.explore.explorer import Explorer, Scene
from curvelab.explore.lab import exports, view
from curvelab.explore.lab.analysis import Result, Selection, Source, read_rows, write_rows
from curvelab.explore.lab.files import Files
from curvelab.maths.families import FAMILIES
from curvelab.pictures import text
from curvelab.pictures.live import Readout

MODELS = ["line", *(f"degree {d}" for d in (0, *range(2, 11))), *FAMILIES]
SCENES = [
    Scene(
        "A line, or a decay?",
        "The line's residuals make an arch. Which family will flatten them?",
        "The exponential. Its AIC and held-out error are both far lower.",
        {"Tab": 1},
        {"Kept": ("line",), "Model": "exponential"},
    ),
    Scene(
        "One bad reading",
        "One reading is suspect. Which, and how much does it move the decay rate?",
        "Row 9. Without it, χ² falls into line. Leave a point out only with a reason, and say so.",
        {"Tab": 1, "Model": "exponential"},
        {"Rows left out": "9"},
    ),
]


def _sample() -> Source:
    t = np.arange(0, 40, 2)
    temperature = 21 + 64 * np.exp(-t / 14) + np.random.default_rng(4).normal(0, 0.6, len(t))
    temperature[8] += 6
    rows = "".join(f"{a},{b:.1f},0.6\n" for a, b in zip(t, temperature))
    return Source(
        "Simulated sample: cooling tea", "time (min),temperature (°C),error (°C)\n" + rows
    )


class Workbench(Explorer):
    def __init__(self) -> None:
        super().__init__("Your data with the chosen models, over their residuals.", (6.4, 3.3))
        self.add_class("curvelab-workbench")
        self.view, self.source = view.View(self.figure), _sample()
        self.results: list[Result] = []
        self._read: Source | None = None  # the source that the column menus describe
        self._selection: Selection | None = None
        self._fits: dict[str, tuple[Selection, Result | str]] = {}
        self._too_large = ""

        self.files = self.add("File", Files(), self._uploaded)
        box = widgets.Textarea(description="Or paste a table", rows=2)
        self.pasted = self.add("Paste", box, self._pasted)
        self.options = self.text("Reading options", placeholder="only if a message asks")
        self.x, self.y, self.sigma = (self.choice(name, []) for name in ("x", "y", "Error bars"))
        pages = {"Data": self._page()}

        self.model = self.choice("Model", MODELS, then=lambda: self.set({"Or type a formula": ""}))
        self.formula = self.text("Or type a formula", placeholder="A*exp(-x/tau) + c")
        self.kept = self.setting("Kept", ())
        self.button("Keep, to compare", self._keep)
        self.button("Drop the oldest kept", lambda: self.set({"Kept": self.kept.value[1:]}))
        self.left_out = self.text("Rows left out", placeholder="click a point, or type 3, 7-9")
        pages["Fit"] = self._page()

        self.wanted = self.setting("Save", "")
        for kind in (
            "Figure (PNG)",
            "Figure (SVG)",
            "Figure (PDF)",
            "Results (CSV)",
            "Results (LaTeX)",
            "Code (Python)",
        ):
            self.button(kind, partial(self.set, {"Save": kind}))
        pages["Save"] = self._page()

        self.tabs = widgets.Tab(list(pages.values()), titles=list(pages))
        self.panel.children = (self.tabs,)
        self.tab = self.setting("Tab", 0)
        widgets.link((self.tab, "value"), (self.tabs, "selected_index"))
        self.live.on_click = self._clicked
        # Reset clears the models and the left-out rows, and leaves the learner's data alone.
        for name in ("File", "Paste", "Reading options", "x", "y", "Error bars", "Tab"):
            del self._initial[name]
        self.start(self._refresh, SCENES)

    def _page(self) -> Any:
        page, self.panel.children = widgets.VBox(self.panel.children), ()
        return page

    def _uploaded(self) -> None:
        if self.files.value is None:
            return
        (name, content), self.files.value = self.files.value, None  # the same file may come again
        if content is None:
            self._too_large = f"{name} is over the limit of {self.files.limit // 10**6} MB. Save fewer rows or columns."
        else:
            self.set({"Paste": "", "Reading options": ""})
            self.source = Source(name, content)

    def _pasted(self) -> None:
        if self.pasted.value.strip():
            self.source = Source("Pasted text", self.pasted.value)

    def _current(self) -> str:
        return self.formula.value.strip() or self.model.value

    def _keep(self) -> None:
        kept = [name for name in self.kept.value if name != self._current()]
        self.kept.value = (*kept, self._current())[1 - view.MOST_MODELS :]

    def _clicked(self, x: float, y: float) -> None:
        row = self.view.row_at(x, y)
        if row and self._selection:
            self.left_out.value = write_rows(self._selection.left_out ^ {row})

    def _select(self) -> Selection:
        if self.source.options != self.options.value:
            self.source = Source(self.source.name, self.source.content, self.options.value)
        table = self.source.table
        if self.source is not self._read:
            xs = [c for c in table.columns if table[c].dtype.kind in "fiM"]
            ys = [c for c in xs if table[c].dtype.kind != "M"]
            if len(xs) < 2 or not ys:
                raise InputError(
                    "The table needs two columns of numbers, or one of dates and one of numbers."
                )
            self.x.options, self.y.options = xs, ys
            self.sigma.options = [("none", 0), *((c, c) for c in ys)]
            self.y.value = next((c for c in ys if c != xs[0]), ys[0])
            self.x.value = next(c for c in xs if c != self.y.value)
            self.sigma.value = 0 if self._read else ys[2]
            self.left_out.value, self._read, self._fits = "", self.source, {}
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
                result = f"No fit for {view.short(name, 40)}. {error}"
            self._fits[name] = selection, result
        return result

    def _refresh(self) -> Readout:
        refusal, self._too_large, self.results = self._too_large, "", []
        try:
            if refusal:
                raise InputError(refusal)
            selection = self._select()
            self.view.show_data(selection)
            names = list(dict.fromkeys([self._current(), *self.kept.value]))
            outcomes = [self._fit(selection, name) for name in names]
            self._fits = {name: self._fits[name] for name in names}
            self.results = [o for o in outcomes if isinstance(o, Result)]
            if self.results:
                self.view.show_fits(selection, self.results)
            if isinstance(outcomes[0], str):
                raise InputError(f"{outcomes[0]} ({selection.census()})")
        except InputError:
            self.wanted.value = ""
            raise
        if self.wanted.value:
            self._save(selection)
        return self._words(selection, [o for o in outcomes if isinstance(o, str)])

    def _words(self, selection: Selection, failures: list[str]) -> Readout:
        fit, census = (
            self.results[0].fit,
            f"{view.short(self.source.name, 40)}. {selection.census()}",
        )
        values = ",   ".join(f"{k} = {v}" for k, v in text.parameters(fit).items())
        if self.tab.value == 0:
            skipped = self.source.table.attrs.get("skipped", [])
            aside = [f"Not data: {view.short(' | '.join(skipped), 120)}"] if skipped else []
            return [
                census,
                view.preview(self.source),
                *aside,
                " ".join([f"{self._current()}:  {values}", *text.notes(fit)]),
            ]
        head = " ".join(
            [f"y = {text.formula(fit.problem.model.expr, 15)}:   {values}", *text.notes(fit)]
        )
        return [
            census,
            view.comparison(self.results),
            head,
            *(f"⚠ {r}" for r in [*self.results[0].remarks, *failures]),
        ]

    def _save(self, selection: Selection) -> None:
        kind, self.wanted.value = self.wanted.value.split("(")[1][:-1].lower(), ""
        writers = {
            "csv": ("csv", exports.as_csv),
            "latex": ("tex", exports.as_latex),
            "python": ("py", exports.as_code),
        }
        if kind in writers:
            ending, write = writers[kind]
            content = write(selection, self.results).encode(
                "utf-8-sig" if kind == "csv" else "utf-8"
            )
        else:
            self.live.show(self.readout)
            ending, content = kind, self.live.still(kind, dpi=300)
        self.files.hand_over(f"curvelab_fit.{ending}", content)


def workbench() -> Workbench:
    """Upload or paste a table, compare models, and take away the figure, results and code."""
    return Workbench()
