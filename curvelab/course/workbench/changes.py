"""What each of the learner's actions does to the work. Each function returns a new one."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

from curvelab.library.errors import InputError
from curvelab.library.inputs.families import FAMILIES
from curvelab.library.inputs.parser import parse
from curvelab.library.inputs.tokens import NAME, NEEDS_QUOTING, NUMBER, PLUS_MINUS, QUOTED
from curvelab.library.inputs.units import split_unit
from curvelab.library.methods.readings import error_of

from .points import Memo, Tables, tables_of
from .typed import as_name, read_cell, read_formulas, read_rows, write_rows
from .work import COUNTS, NO_BARS, OWN, TYPED, Work, with_pair

# A word in a column's name that makes it the error of the column before it.
ERROR_WORD = re.compile(
    rf"(?<![a-z])(err(or)?s?|unc(ertainty)?|sigma|σ|{PLUS_MINUS}|sd|std|sem)(?![a-z])",
    re.IGNORECASE,
)
COLUMN_FIELDS = ("x", "y", "runs", "average_by", "histogram")
MOST_CELLS = 20_000  # that are typed or pasted into the table


def with_defaults(work: Work, memo: Memo) -> Work:
    """With a choice of x and y, wherever the present one cannot be used."""
    tables = tables_of(work, memo)
    if tables.problem:  # the column may come back once the formula is mended
        return work
    errors = {*dict(work.errors).values(), *map(error_of, tables.raw)}
    xs, ys = ([c for c in tables.columns(dates) if c not in errors] for dates in (True, False))
    x, y = work.x, work.y
    if x not in tables.columns(dates=True):
        x = next((c for c in xs if c != y and ys != [c]), "")
    if y not in tables.columns():
        y = next((c for c in ys if c != x), "")
    return replace(work, x=x, y=y)


def first_look(work: Work, memo: Memo) -> Work:
    """The choices for a new table: which columns are errors, and a histogram for a lone one."""
    raw = tables_of(work, memo).raw
    numbers = list(raw.select_dtypes("number").columns)
    if len(raw.columns) == len(numbers) == 1 and len(raw) > 2:
        return with_histogram(work, numbers[0])
    errors: dict[str, str] = {}
    for before, name in zip(numbers, numbers[1:]):
        bare = split_unit(name)[0]
        is_named = ERROR_WORD.search(name) or re.fullmatch(
            rf"[dΔδu]_?{re.escape(split_unit(before)[0])}", bare
        )
        if is_named and before not in errors.values() and (raw[name].dropna() > 0).all():
            errors[before] = name
    if len(raw.columns) - len(errors) < 2:  # then it must be y itself
        return work
    return replace(work, errors=tuple(p for p in errors.items() if p[1] != error_of(p[0])))


def with_histogram(work: Work, column: str) -> Work:
    """A histogram is counts, and is first fitted by a normal curve with no background."""
    if not column:
        return replace(work, histogram="", left_out="", bars=OWN, model="line", fixed="")
    fit: Any = {"bars": COUNTS, "model": "gaussian", "fixed": "c = 0"}
    return replace(work, histogram=column, x="", y="", left_out="", **fit)


def averages(tables: Tables, work: Work) -> list[tuple[str, Any]]:
    """The menu of ways to average: by a column whose values repeat, or across like columns."""
    raw = tables.raw
    errors = {*dict(work.errors).values(), *map(error_of, raw)}
    names = [name for name in raw.columns[:30] if name not in errors]
    repeating = [n for n in names if n == work.average_by or raw[n].dropna().duplicated().any()]
    # Like columns differ only in a number, as t1, t2 and t3 do. Or else try all but the first.
    like = defaultdict(list)
    numbers = [name for name in names if raw[name].dtype.kind in "fi"]
    for name in numbers:
        like[re.sub(r"[\d_# ]+", "", split_unit(name)[0])].append(name)
    sets = {stem: tuple(group) for stem, group in like.items() if len(group) > 1}
    sets = sets or ({"mean": tuple(numbers[1:])} if len(numbers) > 2 else {})
    return [
        ("none", ""),
        *((f"rows with the same {name}", name) for name in repeating),
        *((f"columns {', '.join(group)}", (stem, group)) for stem, group in sets.items()),
    ]


def with_average(work: Work, tables: Tables, choice: Any) -> Work:
    """An average of columns becomes a formula, where the learner can see and change it."""
    if isinstance(choice, str):
        x = choice if choice in tables.columns(dates=True) and choice != work.y else work.x
        return replace(work, average_by=choice, x=x, left_out="")
    stem, group = choice
    name = stem if stem and stem not in tables.raw and stem != "mean" else "average"
    bare = [split_unit(column)[0] for column in group]
    names = bare if len(set(bare)) == len(bare) and not set(bare) & set(tables.raw) else group
    quoted = map(_quoted, names)
    x = "" if work.x in group else work.x
    return replace(_with_formula(work, name, f"mean({', '.join(quoted)})"), x=x, y=name)


def _quoted(column: str) -> str:
    return column if column.isidentifier() else f"`{column}`"


def _with_formula(work: Work, name: str, formula: str) -> Work:
    formulas = read_formulas(work.formulas) | {name: formula}
    typed = (
        name if name == formula else f"{name} = {formula}" for name, formula in formulas.items()
    )
    return replace(work, formulas="; ".join(typed))


def with_same_left_out(work: Work, earlier: Work, memo: Memo) -> Work:
    """An edit can renumber means or bins. Those that were left out stay so, if they still exist."""
    if not (work.left_out and work.left_out == earlier.left_out):
        return work
    if not (work.average_by or work.histogram):
        return work
    old, new = (_identities(each, tables_of(each, memo)) for each in (earlier, work))
    if old and new and old != new:
        with suppress(InputError):
            out = {old[row - 1] for row in read_rows(earlier.left_out, len(old))}
            rows = frozenset(row for row, key in enumerate(new, start=1) if key in out)
            return replace(work, left_out=write_rows(rows))
    return work


def _identities(work: Work, tables: Tables) -> list[tuple[Any, ...]]:
    """What tells each mean or bin from the others."""
    keys = tables.final.columns[:1] if work.histogram else (work.runs, work.average_by)
    return list(zip(*(tables.series[key] for key in keys if key in tables.series)))


def with_model(work: Work, tables: Tables, typed: str) -> Work:
    """A typed model. Where it names columns, as `T^2 = 4*pi^2*L/g` does, they become y and x."""
    work = replace(work, formula=typed, model=TYPED if typed.strip() else work.model)
    left, _, right = (side.strip() for side in typed.rpartition("="))
    columns = {split_unit(c)[0]: c for c in tables.columns(dates=True)}
    columns |= {c: c for c in columns.values()}
    try:
        names = parse(right, columns).names
    except InputError:  # the fit will say why
        return work
    y = columns.get(left, work.y)
    if left not in columns and _is_formula_of(left, columns):
        y = columns[left] = as_name(left)
        work = _with_formula(work, y, y)
    if left in columns and not left.isidentifier():  # the library takes only a name there
        work = replace(work, formula=right)
    named = {columns[name] for name in names if name in columns} - {y}
    keeps_x = work.x in named or "x" in names or len(named) != 1
    return replace(work, x=work.x if keeps_x else named.pop(), y=y)


def _is_formula_of(typed: str, columns: dict[str, str]) -> bool:
    try:
        names = parse(typed, columns).names
    except InputError:
        return False
    return bool(names) and set(names) <= set(columns)


def with_bars(work: Work, axis: str, choice: Any) -> Work:
    """To choose a column of errors is to give it to the column on that axis."""
    field = "bars" if axis == "y" else "x_bars"
    column = getattr(work, axis)
    if isinstance(choice, str) and choice != error_of(column):
        work = replace(work, errors=with_pair(work.errors, column, choice))
    return replace(work, **{field: choice if choice in (NO_BARS, COUNTS) else OWN})  # type: ignore[arg-type]


def with_cells(work: Work, tables: Tables, typed: list[tuple[str, int, str]]) -> Work:
    """Each is a column, a row and what was typed there. A new column's first cell makes it."""
    cells = {(column, row): value for column, row, value in work.cells}
    if len(cells) + len(typed) > MOST_CELLS:
        raise InputError(f"The table takes {MOST_CELLS:,} typed cells. Upload more as a file.")
    # A slip in the first cell of a typed column must not make labels of the numbers after it.
    as_read = tables.reading.table.rename(columns=dict(work.names)).dropna(axis=1, how="all")
    kinds = {n: c for n, c in tables.raw.items() if n in as_read or c.dtype.kind in "fi"}
    for column, row, text in typed:
        cells[column, row] = read_cell(text, kinds.get(column))
    return replace(work, cells=tuple((*place, value) for place, value in cells.items()))


def with_name(work: Work, tables: Tables, old: str, new: str) -> Work:
    """Rename a column wherever it was chosen, or with no `old` name add one."""
    if not new or new in tables.final:
        raise InputError("Give each column a name of its own.")
    if not old:
        return replace(work, cells=(*work.cells, (new, 0, None)))
    renamed = {old: new, error_of(old): error_of(new)}
    current = {name: name for name in tables.reading.table.columns} | dict(work.names)
    names = {first: renamed.get(name, name) for first, name in current.items()}
    return replace(
        with_renamed(work, renamed),
        names=tuple(pair for pair in names.items() if pair[0] != pair[1]),
    )


def with_renamed(work: Work, names: dict[Any, str]) -> Work:
    """Its choices and formulas, with these new names for columns."""
    if not names:
        return work
    formulas = _respelled(work.formulas, names)
    # In a model, any other name is a parameter's, and x and y need no column.
    on_axes = {c: names[c] for c in (work.x, work.y) if c in names and c not in ("x", "y")}
    with suppress(InputError):  # a column that is called by its formula changes its name too
        names = dict(zip(read_formulas(work.formulas), read_formulas(formulas))) | names
    chosen: Any = {f: names.get(getattr(work, f), getattr(work, f)) for f in COLUMN_FIELDS}
    errors = ((names.get(c, c), names.get(e) or _respelled(e, names)) for c, e in work.errors)
    return replace(
        work,
        cells=tuple((names.get(c, c), row, value) for c, row, value in work.cells),
        units=tuple((names.get(column, column), unit) for column, unit in work.units),
        errors=tuple(errors),
        formulas=formulas,
        formula=_respelled(work.formula, on_axes),
        kept=tuple(k if k in FAMILIES else _respelled(k, on_axes) for k in work.kept),
        **chosen,
    )


def _respelled(formula: str, names: dict[Any, str]) -> str:
    """The formula with new names for its columns, whether it gave their units or not."""
    spellings = dict(names)
    for old, new in names.items():
        bare = split_unit(new)[0]
        spellings.setdefault(split_unit(old)[0], bare if bare.isidentifier() else new)
    spaced = sorted((old for old in spellings if re.match(NEEDS_QUOTING, old)), key=len)
    columns = (re.escape(old) + r"(?!\w)" for old in reversed(spaced))

    def respell(match: re.Match[str]) -> str:
        old = match[0].strip("`")
        is_a_number = re.fullmatch(NUMBER, match[0])
        if is_a_number or spellings.get(old, old) == old:
            return match[0]
        return _quoted(spellings[old])

    return re.sub("|".join([QUOTED, *columns, NUMBER, NAME]), respell, formula)
