"""The workbench's controls. Each changes the work, and all that is shown then follows from that."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as widgets

from curvelab.course.live.explorer import Explorer, Scene, Value, close_all
from curvelab.course.live.figure import Readout
from curvelab.library.errors import InputError
from curvelab.library.inputs.families import FAMILIES
from curvelab.library.tables.sources import TOO_LARGE

from . import changes, exports, loading, menus, persistence, readouts, script, view
from .analysis import Analysis, Result
from .files import Files
from .grid import Grid
from .opening import EMPTY, opening
from .points import Memo, Points, Tables, tables_of
from .questions import Questions
from .reading import Asked, Upload
from .sample import SCENES
from .typed import write_rows
from .work import TYPED, History, Work, with_pair

PASTED = "Pasted text"
MODELS = ["line", *(f"degree {d}" for d in (0, *range(2, 10))), *FAMILIES, TYPED]
SAVES = {
    "Figure (PNG)": "png",
    "Figure (SVG)": "svg",
    "Figure (PDF)": "pdf",
    "Results (CSV)": "csv",
    "Results (LaTeX)": "tex",
    "Code (Python)": "py",
    "Work, to upload later": "json",
}
FIT_FIELDS = ("model", "formula", "kept", "left_out", "fixed", "shared", "readings", "derived")
DATA_TABS = (0, 1)  # those that show the table
CLASH = "Another tab has changed this workbench too. Nothing is lost: Undo shows that tab's work."


class Workbench(Explorer):
    def __init__(self, table: Any = None, x: str | None = None, y: str | None = None) -> None:
        self.memo = Memo()
        self.opening = opening(table, x, y, self.memo)
        super().__init__("Your data with the chosen models, over their residuals.", (6.4, 3.3))
        self.add_class("curvelab-workbench")
        self.view = view.View(self.figure)
        self.grid = Grid(self._edited)
        self.children = [self.panel, widgets.VBox([self.live, self.grid])]
        self.live.on_click = self._clicked
        self.analysis: Analysis | None = None
        self._fields: dict[str, Any] = {}  # the controls that show a field of the work, by its name
        self._is_showing = False  # whether the controls are being set from the work
        self._is_typing = False  # whether the last step was a key in the paste box
        self._notice = self._refusal = ""  # for the next frame, and for the table
        self._writer: persistence.Writer | None = None
        self._kept: Work | None = None  # the work as the page last stored it

        self.undo = self.button("Undo", lambda: self._travel(History.undo))
        self.redo = self.button("Redo", lambda: self._travel(History.redo))
        travel = self._page(widgets.HBox)
        pages = []
        for fill in (
            self._data_page,
            self._table_page,
            self._fit_page,
            self._use_page,
            self._save_page,
        ):
            fill()
            pages.append(self._page())
        self.tabs = widgets.Tab(pages, titles=["Data", "Table", "Fit", "Use", "Save"])
        self.tab = self.setting("Tab", 0)
        widgets.link((self.tab, "value"), (self.tabs, "selected_index"))

        # The work of the cell's last run stands. If the cell now opens other data, that is a step.
        self.history: History = self.memory.setdefault("history", History([self.opening]))
        if self.memory.setdefault("opening", self.opening) != self.opening:
            self.memory["opening"] = self.opening
            self.history.do(self.opening)
        self._show_work()
        self.start(self._refresh, SCENES if table is None else ())
        reset, stop = self.panel.children
        pages[2].children += (reset,)  # beside the choices that it clears
        self.panel.children = (self.tabs, travel, stop)

    def close(self) -> None:
        """Let go of the table too, since the notebook's Out history may keep this object."""
        super().close()
        close_all(self.children[1])
        self.pasted.value = ""
        for name in ("opening", "history", "memo", "analysis", "view", "_writer", "_kept"):
            self.__dict__.pop(name, None)

    @property
    def work(self) -> Work:
        return self.history.current

    @property
    def tables(self) -> Tables:
        return tables_of(self.work, self.memo)

    @property
    def results(self) -> list[Result]:
        return self.analysis.results if self.analysis else []

    # The pages

    def _page(self, box: Any = widgets.VBox) -> Any:
        page = box(self.panel.children)
        self.panel.children = ()
        return page

    def _bind(
        self, name: str, field: str, control: Any, change: Callable[[Any], Work] | None = None
    ) -> Any:
        """Show a field of the work in a control. `change` gives the work for a new value."""

        def changed() -> None:
            if not self._is_showing:
                value = control.value
                self._edit(change(value) if change else replace(self.work, **{field: value}))

        if isinstance(control, widgets.Widget):
            control.description = name
        self._fields[field] = control
        return self.add(name, control, changed)

    def _box(self, name: str, field: str, example: str, change: Any = None) -> Any:
        box = widgets.Text(placeholder=example, continuous_update=False)
        return self._bind(name, field, box, change)

    def _menu(self, name: str, field: str, change: Any = None) -> Any:
        return self._bind(name, field, widgets.Dropdown(), change)

    def _in_pairs(self, count: int) -> None:
        """Set the last few controls side by side, two to a row."""
        others, last = self.panel.children[:-count], self.panel.children[-count:]
        self.panel.children = (
            *others,
            *(widgets.HBox(last[k : k + 2]) for k in range(0, count, 2)),
        )

    def _data_page(self) -> None:
        self.files = self.add("File", Files(self._restore), self._uploaded)
        box = widgets.Textarea(description="Or paste a table", rows=2)
        self.pasted = self.add("Paste", box, self._pasted)
        self.questions = Questions(self._answered)
        self.panel.children += (self.questions,)
        self._box(
            "Or pick the first and last row",
            "rows",
            "3-20",
            lambda rows: self._reread(self.work.answers, rows),
        )
        for axis in "xy":
            self._menu(axis, axis).add_class("curvelab-axis")
        self._menu("Error bars", "bars", lambda choice: changes.with_bars(self.work, "y", choice))
        self._menu(
            "Errors in x", "x_bars", lambda choice: changes.with_bars(self.work, "x", choice)
        )
        self.button("Empty table", lambda: self._do(EMPTY))
        self.button("Start afresh", lambda: self._do(self.opening))
        self._in_pairs(2)
        self.back = self.button("Back to my data", lambda: self._do(self._own_work() or self.work))

    def _table_page(self) -> None:
        self._menu(
            "Average",
            "average_by",
            lambda choice: changes.with_average(self.work, self.tables, choice),
        )
        self._box("New columns", "formulas", "T2 = T^2; 1/T; ln(k)")
        self._menu(
            "Histogram of", "histogram", lambda column: changes.with_histogram(self.work, column)
        )
        self._box(
            "Bins", "bins", "automatic", lambda bins: replace(self.work, bins=bins, left_out="")
        )
        self._menu("Runs", "runs")
        self._box("Shared by the runs", "shared", "tau, c")

    def _fit_page(self) -> None:
        self._bind("Model", "model", widgets.Dropdown(options=MODELS))

        def typed(formula: str) -> Work:
            return changes.with_model(self.work, self.tables, formula)

        box = self._box("Or type a formula", "formula", "T = 2*pi*sqrt(L/g)", typed)
        # Enter chooses the formula again, even if it has not changed.
        box.on_msg(lambda _, message, buffers: self._respond(lambda: self._do(typed(box.value))))
        self._box("Fixed values", "fixed", "c = 21 ± 0.5")
        self._box("Points left out", "left_out", "click a point, or type 3, 7-9")
        for axis in "xy":
            self._bind(f"Log {axis}", f"log_{axis}", widgets.Checkbox(indent=False))
        self._in_pairs(2)
        self._bind("Kept", "kept", Value(value=()))
        self.button("Keep, to compare", self._keep)
        self.button("Drop those kept", partial(self.set, {"Kept": ()}))

    def _use_page(self) -> None:
        self._box("New readings of y, to find x", "readings", "0.452, 0.455")
        self._box("Derived quantity", "derived", "g = 4*pi^2/a")
        self._box("Units of the results", "result_units", "g = m/s²; tau = s")

    def _save_page(self) -> None:
        for axis in "xy":
            self._box(f"Label for {axis}", f"{axis}_label", "its name")
        self._box("Data legend", "data_legend", "data")
        self._box("Curve legend", "curve_legend", "its equation")
        self._in_pairs(4)
        self._bind("Results in the legend", "legend_has_results", widgets.Checkbox(indent=False))
        self.wanted = self.setting("Save", "")
        for name, ending in SAVES.items():
            self.button(name, partial(self.set, {"Save": ending}))

    # Changing the work

    def _do(self, work: Work, is_typing: bool = False) -> None:
        """Take a step. Keys in the paste box make one step, for one Undo to take back."""
        if work.upload != self.work.upload:
            self.scene = None  # its words were about another table
        self.history.do(changes.with_defaults(work, self.memo), is_typing and self._is_typing)
        self._is_typing = is_typing
        self._show_work()

    def _edit(self, work: Work) -> None:
        self._do(changes.with_same_left_out(work, self.work, self.memo))

    def _travel(self, move: Callable[[History], None]) -> None:
        move(self.history)
        self._do(self.work)

    def _uploaded(self) -> None:
        if self.files.value is None:
            return
        (name, content), self.files.value = self.files.value, None  # the same file may come again
        try:
            if content is None:
                raise InputError(f"{name} {TOO_LARGE}")
            if persistence.is_saved_work(content):
                self._do([self.work, *persistence.read(content)[0]][-1])
            else:
                self._do(loading.for_upload(self.history, Upload(name, content), self.memo))
        except InputError as error:
            self._notice = str(error)

    def _pasted(self) -> None:
        """A stray key in the box is no table, and replaces nothing."""
        text = self.pasted.value
        if not self._is_showing and len(text.strip().splitlines()) > 1:
            is_key = _differ_by_a_key(text, self.work.upload.content)
            self._do(loading.for_upload(self.history, Upload(PASTED, text), self.memo), is_key)

    def _reread(self, answers: tuple[str, ...], rows: str) -> Work:
        return loading.for_answers(self.history, answers, rows, self.memo)

    def _answered(self, asked: Asked, label: str) -> None:
        reading = self.tables.reading
        if asked in reading.asked:  # or else it is the second click of a double one
            answers = reading.answers_with(asked, label)
            self._respond(lambda: self._do(self._reread(answers, self.work.rows)))

    def _edited(self, message: dict[str, Any]) -> None:
        """Something was typed in the table, or another page of it is wanted."""
        ((kind, content),) = message.items()
        work = self.work
        with self._one_frame():
            try:
                if kind == "first":
                    self.grid.first = content
                elif kind == "cells":
                    work = changes.with_cells(work, self.tables, content)
                elif kind == "name":
                    work = changes.with_name(work, self.tables, content[0], content[1].strip())
                else:
                    field = f"{kind}s"  # units or errors
                    pairs = with_pair(getattr(work, field), content[0], content[1].strip())
                    work = replace(work, **{field: pairs})  # type: ignore[arg-type]
            except InputError as error:
                self._refusal = str(error)
            self._edit(work)

    def _own_work(self) -> Work | None:
        """The learner's last table, while the one that the cell opens on stands in its place."""
        if self.work.upload != self.opening.upload:
            return None
        return next((w for w in reversed(self.history.past) if w.upload != self.work.upload), None)

    def _keep(self) -> None:
        current, *kept = self.work.models
        if self.results and self.results[0].fitted.name == current:
            self._do(replace(self.work, kept=(*kept, current)[1 - view.MOST_MODELS :]))

    def _clicked(self, x: float, y: float) -> None:
        if self.analysis and (row := self.view.row_at(x, y)):
            self._do(replace(self.work, left_out=write_rows(self.analysis.points.left_out ^ {row})))

    def set_up(self, scene: Scene) -> None:
        """Every scene is about the table that the workbench opened with."""
        with self._one_frame():
            self._do(self.opening)
            super().set_up(scene)

    def reset(self) -> None:
        """Clear the models and all that was typed about them, and leave the table alone."""
        fresh = {field: getattr(Work, field) for field in FIT_FIELDS}
        self._respond(lambda: self._do(replace(self.work, **fresh)))

    def _restore(self, kept: str, is_clash: bool) -> None:
        """Take in what the page has stored: an earlier visit's work, or another tab's."""
        with self._one_frame():
            try:
                works, opened = persistence.read(kept)
            except InputError as error:  # then nothing is stored over it
                self._notice = str(error)
                return
            self._writer = persistence.Writer(self.opening)
            if is_clash:
                self.history.past[-1:] = [*works[-1:], self.work]
                self._notice = CLASH
            elif works and not self.memory.get("restored"):
                self.history.past = works
                if opened != self._writer.opened:
                    self.history.do(self.opening)
            self.memory["restored"] = True
            self._do(self.work)
            self._kept = None if is_clash else self.work  # so that merely opening replaces nothing

    # Showing the work

    def _show_work(self) -> None:
        work, tables = self.work, self.tables
        options = menus.options(work, tables, self.memo)
        values = vars(work) | menus.shown_bars(work, tables)
        self._is_showing = True
        try:
            with self.quietly():
                for field, control in self._fields.items():
                    _set_control(control, values[field], options.get(field))
                self.pasted.value = work.upload.content if work.upload.name == PASTED else ""
        finally:
            self._is_showing = False
        self.undo.disabled = len(self.history.past) < 2
        self.redo.disabled = not self.history.future
        reading = tables.reading
        wanted = None, work.x, work.y, work.runs, *dict(work.errors).values()
        self.doubts = [reading.doubts[column] for column in wanted if column in reading.doubts][:1]
        self.questions.show([a for a in reading.asked if a.chosen is not None or a in self.doubts])
        is_unread = None in reading.doubts or not len(reading.table.columns)
        shown = {
            self.back: self._own_work(),
            self._fields["rows"]: work.rows or is_unread,
            self._fields["bins"]: work.histogram,
            self._fields["shared"]: work.runs,
        }
        for control, is_shown in shown.items():
            control.layout.display = None if is_shown else "none"

    def _redraw(self) -> None:
        super()._redraw()
        if self._writer and self._kept != self.work:  # after the frame, which should not wait
            self._kept = self.work
            self.files.send({"keep": self._writer.write(self.history.past)})

    def _refresh(self) -> Readout:
        work, tables = self.work, self.tables
        has_grid = self.tab.value in DATA_TABS
        (self.add_class if has_grid else self.remove_class)("curvelab-with-grid")
        self.analysis = None
        try:
            points = self._points(work, tables)
            self.analysis = analysis = Analysis(points, self.memo)
        except InputError as error:  # its words take the figure's place
            self.view.clear()
            self.add_class("curvelab-blank")
            self._finish(has_grid, [str(error)])
            return []
        self.remove_class("curvelab-blank")
        self.view.show(points, analysis.results)
        problems = list(analysis.problems)
        for axis, wanted, log in zip("xy", (work.log_x, work.log_y), points.logs):
            if wanted and not log:
                problems.append(f"Log {axis} needs numbers above zero, so that axis stays linear.")
        readout = readouts.of_analysis(analysis, in_full=not has_grid)
        self._finish(has_grid, problems)
        return readout

    def _finish(self, has_grid: bool, problems: list[str]) -> None:
        """The end of a frame. A slow export starts the frame again, so forgetting comes last."""
        if content := self._file(self.wanted.value):
            self.files.hand_over(f"curvelab_fit.{self.wanted.value}", content)
        if has_grid:
            self.grid.show(self.work, self.tables, self._refusal)
        self.problem = " ".join([self._notice, *problems]).strip()
        self._notice = self._refusal = self.wanted.value = ""

    def _points(self, work: Work, tables: Tables) -> Points:
        if self.doubts:
            raise InputError(f"{self.doubts[0].problem} Choose how to read it, on the Data tab.")
        if tables.reading.problem or tables.problem:
            raise InputError(tables.reading.problem or tables.problem)
        if not (work.x and work.y):
            raise InputError("The table needs two columns of numbers, or dates and numbers.")
        points = Points(work, tables)
        if not points.complete.any():
            raise InputError(
                "No row has all of these columns. Type in the table, or choose others."
            )
        return points

    def _file(self, ending: str) -> bytes:
        if ending == "json":
            return persistence.Writer(self.opening).write([self.work]).encode()
        if not (ending and self.analysis and self.results):
            return b""
        if ending in script.FIGURE_KINDS:
            return script.as_figure(self.analysis, ending)
        return exports.WRITERS[ending](self.analysis).encode()


def _differ_by_a_key(text: str, other: str | bytes) -> bool:
    """Whether one text is the other with a character put in."""
    shorter, longer = sorted([text, str(other)], key=len)
    place = len(os.path.commonprefix([shorter, longer]))
    return shorter == longer[:place] + longer[place + 1 :]


def _set_control(control: Any, value: Any, options: list[tuple[str, Any]] | None) -> None:
    if options is not None:
        if tuple(options) != control.options:
            control.options = options
        value = value if value in dict(options).values() else None
    control.value = value
