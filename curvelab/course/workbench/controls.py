"""The workbench's controls, and what each does."""

from functools import partial
from typing import Any, NoReturn

import ipywidgets as widgets

from curvelab.course.live.explorer import Explorer, Scene
from curvelab.course.live.figure import Readout
from curvelab.library.errors import InputError
from curvelab.library.inputs.families import FAMILIES
from curvelab.library.tables.sources import TOO_LARGE

from . import exports, figure, matching, readouts, view, work
from .analysis import Result, Selection, read_rows, write_rows
from .files import Files
from .opening import opening
from .persistence import Keeper
from .quantities import read_fixed
from .questions import Questions
from .reading import Asked, Upload
from .sample import SCENES
from .work import COLUMNS, COUNTS, FRESH, NO_BARS, NO_FITS, Desk, Work

BLANK = "curvelab-blank"
PASTED = "Pasted text"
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


class Workbench(Explorer):
    def __init__(self, table: Any = None, x: str | None = None, y: str | None = None) -> None:
        self.opening = opening(table, x, y)
        super().__init__("Your data with the chosen models, over their residuals.", (6.4, 3.3))
        self.add_class("curvelab-workbench")
        self.view = view.View(self.figure)
        self.results: list[Result] = []
        self._selection: Selection | None = None
        self._too_large = ""
        self._keeper: Keeper | None = None

        pages = {"Data": self._data_page(), "Fit": self._fit_page(), "Save": self._save_page()}
        self.tabs = widgets.Tab(list(pages.values()), titles=list(pages))
        self.panel.children = (self.tabs,)
        self.tab = self.setting("Tab", 0)
        widgets.link((self.tab, "value"), (self.tabs, "selected_index"))
        self.live.on_click = self._clicked

        # What was done in the cell's last run stands only if the cell still opens the same table.
        given = self.opening.reading.upload, x, y
        if self.memory.get("given") != given:
            self.memory.update(given=given, desk=Desk(self.opening, self.opening))
        self.desk: Desk = self.memory["desk"]
        self._load(self.desk.current)
        self.start(self._refresh, SCENES if table is None else ())

    def close(self) -> None:
        """Let go of the table too, since the notebook's Out history may keep this object."""
        super().close()
        self.pasted.value = ""
        for name in ("opening", "desk", "reading", "results", "view", "_selection", "_keeper"):
            self.__dict__.pop(name, None)

    # The three pages

    def _data_page(self) -> Any:
        self.files = self.add("File", Files(self._restore), self._uploaded)
        box = widgets.Textarea(description="Or paste a table", rows=2)
        self.pasted = self.add("Paste", box, self._pasted)
        self.questions = Questions(self._answered)
        self.panel.children += (self.questions,)
        self.x, self.y, self.sigma, self.sigma_x = (self.choice(name, []) for name in COLUMNS)
        self.button("Start afresh", self._start_afresh)
        self.back = self.button("Back to my data", self._go_back)
        return self._page()

    def _fit_page(self) -> Any:
        self.model = self.choice("Model", MODELS)
        self.formula = self.text("Or type a formula", then=self._typed, placeholder="a*x^n + c")
        self.formula.on_msg(self._entered)
        self.kept = self.setting("Kept", ())
        self.button("Keep, to compare", self._keep)
        self.button("Drop those kept", partial(self.set, {"Kept": ()}))
        self.left_out = self.text("Points left out", placeholder="click a point, or type 3, 7-9")
        self.fixed = self.text("Fixed values", placeholder="c = 21")
        self.derived = self.text("Derived quantity", placeholder="g = 4*pi^2/a")
        self.logs = [self.tick(f"Log {axis}") for axis in "xy"]
        self.panel.children = (*self.panel.children[:-2], widgets.HBox(self.logs))
        return self._page()

    def _save_page(self) -> Any:
        self.wanted = self.setting("Save", "")
        self.labels = [
            self.text(f"Label for {axis}", placeholder="the column's name") for axis in "xy"
        ]
        for name, ending in SAVES.items():
            self.button(name, partial(self.set, {"Save": ending}))
        return self._page()

    def _page(self) -> Any:
        page, self.panel.children = widgets.VBox(self.panel.children), ()
        return page

    # Changing the table

    def _load(self, new: Work) -> None:
        reading = self.reading = new.reading
        ys = reading.columns(dates=False)
        with self.quietly():
            self.x.options, self.y.options = reading.columns(dates=True), ys
            columns = [(c, c) for c in ys]
            self.sigma.options = [("none", NO_BARS), ("counts (Poisson)", COUNTS), *columns]
            self.sigma_x.options = [("none", NO_BARS), *columns]
            self.set(work.with_columns(new))
            self.pasted.value = reading.upload.content if self._is_pasted() else ""
        self.scene = None  # its words were about another table

    def _is_pasted(self) -> bool:
        return self.reading.upload.name == PASTED and isinstance(self.reading.upload.content, str)

    def _is_opening(self) -> bool:
        return self.reading.upload == self.opening.reading.upload

    def _work(self) -> Work:
        return Work(self.reading, {name: self.controls[name].value for name in (*FRESH, *COLUMNS)})

    def _uploaded(self) -> None:
        if self.files.value is None:
            return
        (name, content), self.files.value = self.files.value, None  # the same file may come again
        if content is None:
            self._too_large = f"{name} {TOO_LARGE}"
        else:
            self._load(work.receive(self.desk.settled, Upload(name, content)))

    def _pasted(self) -> None:
        text = self.pasted.value
        if text.strip() and text != self.reading.upload.content:
            self._load(work.receive(self.desk.settled, Upload(PASTED, text)))

    def _answered(self, asked: Asked, label: str) -> None:
        if asked not in self.reading.asked:  # the second click of a double one
            return
        with self._one_frame():
            reading = self.reading.answering(asked, label)
            settings = work.carried_over(self.desk.settled, reading)
            if asked.column:  # it was asked because these columns are wanted
                settings |= {k: self.controls[k].value for k in COLUMNS if self.controls[k].value}
            self._load(Work(reading, settings))

    def _restore(self, kept: str) -> None:
        """The page's copy of the work stands only in a Python that has none of its own."""
        self._keeper = Keeper(self.opening, lambda fields: self.files.send({"keep": fields}))
        with self._one_frame():
            if not self.memory.get("restored") and (earlier := self._keeper.restored(kept)):
                self._load(earlier)
            self.memory["restored"] = True

    def _start_afresh(self) -> None:
        """Go back to the first table. The learner's own is put aside, in case that was a slip."""
        if not self._is_opening():
            self.desk.aside = self._work()
        self._load(self.opening)

    def _go_back(self) -> None:
        if self.desk.aside:
            self._load(self.desk.aside)
            self.desk.aside = None

    def set_up(self, scene: Scene) -> None:
        """Every scene is about the table that the workbench opened with."""
        with self._one_frame():
            self._start_afresh()
            super().set_up(scene)

    def reset(self) -> None:
        """Clear the models and all that was typed about them, and leave the table alone."""
        self.set(NO_FITS)

    # Changing the fit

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
        if self._selection and (row := self.view.row_at(x, y)):
            self.left_out.value = write_rows(self._selection.left_out ^ {row})

    # Drawing

    def _redraw(self) -> None:
        super()._redraw()
        if self._keeper:  # after the frame, which should not wait for it
            self._keeper.keep(self.desk.current)

    def _refresh(self) -> Readout:
        self.desk.current = self._work()
        self.results, self._selection = [], None
        try:
            self._selection = selection = self._select()
        except InputError:
            self.wanted.value = ""
            raise
        self.remove_class(BLANK)
        self.desk.settled = self.desk.current
        labels = [
            box.value.strip() or self.reading.label(column)
            for box, column in zip(self.labels, (selection.x, selection.y))
        ]
        self.view.show_data(selection, labels)
        self._fit(selection)
        self.view.show_fits(selection, self.results)
        self._save(selection, labels)
        describe = readouts.of_data if self.tab.value == 0 else readouts.of_fits
        return describe(selection, self.results)

    def _select(self) -> Selection:
        reading, refusal, self._too_large = self.reading, self._too_large, ""
        wanted = (None, self.x.value, self.y.value, self.sigma.value, self.sigma_x.value)
        doubts = [reading.doubts[column] for column in wanted if column in reading.doubts][:1]
        self.questions.show([a for a in reading.asked if a.chosen is not None or a in doubts])
        self.back.layout.display = None if self.desk.aside and self._is_opening() else "none"
        if problem := refusal or self._obstacle(doubts):
            self._refuse(problem)
        selection = Selection(
            reading,
            self.x.value,
            self.y.value,
            sigma=None if self.sigma.value in (NO_BARS, COUNTS) else self.sigma.value,
            sigma_x=self.sigma_x.value or None,
            counts=self.sigma.value == COUNTS,
            left_out=read_rows(self.left_out.value, len(reading.table)),
            fixed=read_fixed(self.fixed.value),
            wanted_logs=(self.logs[0].value, self.logs[1].value),
        )
        if not selection.complete.any():
            self._refuse("Every row has a gap in one of these columns. Choose others.")
        return selection

    def _refuse(self, problem: str) -> NoReturn:
        """Show the words in the figure's place, beside the controls that answer them."""
        self.view.clear()
        self.add_class(BLANK)
        raise InputError(problem)

    def _obstacle(self, doubts: list[Asked]) -> str:
        if doubts:
            return f"{doubts[0].problem} Choose how to read it, on the Data tab."
        if self.reading.problem:
            return self.reading.problem
        if self.x.value is None or self.y.value is None:
            return "The table needs two columns of numbers, or dates and numbers."
        return ""

    def _fit(self, selection: Selection) -> None:
        if obstacle := selection.obstacle():
            self.problem = obstacle
            return
        models = list(dict.fromkeys([self._current(), *self.kept.value]))
        outcomes = self.desk.fits.of(selection, models)
        self.results = [each for each in outcomes.values() if isinstance(each, Result)]
        problems = [
            f"{readouts.short(name, 40) or TYPED}: {outcome}"
            for name, outcome in outcomes.items()
            if isinstance(outcome, str)
        ]
        if self.results:
            self.results, underived = matching.with_derived(self.derived.value, self.results)
            problems += [*matching.unmatched(selection.fixed, self.results), *underived]
        for axis, wanted, log in zip("xy", selection.wanted_logs, selection.logs):
            if wanted and not log:
                problems.append(f"Log {axis} needs numbers above zero, so that axis stays linear.")
        self.problem = " ".join(problems)

    def _save(self, selection: Selection, labels: list[str]) -> None:
        ending, self.wanted.value = self.wanted.value, ""
        if ending in exports.WRITERS and self.results:
            content = exports.WRITERS[ending](selection, self.results, labels).encode()
            self.files.hand_over(f"curvelab_fit.{ending}", content)
        elif ending in figure.KINDS and selection.used.any():
            content = figure.saved(selection, self.results, labels, ending)
            self.files.hand_over(f"curvelab_fit.{ending}", content)
