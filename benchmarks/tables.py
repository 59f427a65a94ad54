"""`read_table` beside `pandas.read_csv`, which is told the layout: time on 200,000 rows, and
the peak memory of a fresh process on a million."""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

from curvelab.library.tables import read_table

FOOTER = {"skiprows": 2, "comment": "#"}
# The lines above the data, a row, the lines below, and what pandas must be told.
FORMS = {
    "plain": ("t,a,b\n", "{t:.3f},{a:.6f},{b:.6f}\n", "", {}),
    "17 digits": ("t,a\n", "{a!r},{b!r}\n", "", {}),
    "decimal commas": ("t;a;b\n", "{t:.3f};{a:.6f};{b:.6f}\n", "", {"sep": ";", "decimal": ","}),
    "title, footer": ("Run 3\n\nt,a,b\n", "{t:.3f},{a:.6f},{b:.6f}\n", "# End\n", FOOTER),
    "spaces": ("t a b\n", "{t:9.3f} {a:10.6f} {b:10.6f}\n", "", {"sep": r"\s+"}),
    "tabs, gaps": ("t\ta\tb\n", "{t:.3f}\t{a:.6f}\t{gap}\n", "", {"sep": "\t"}),
    "quoted": ("t,a,b\n", '"{t:.3f}","{a:.6f}","{b:.6f}"\n', "", {}),
    "labels": ("run,a,b\n", "run {run},{a:.6f},{b:.6f}\n", "", {}),
    "ISO dates": ("when,a,b\n", "{when:%Y-%m-%d %H:%M:%S},{a:.6f},{b:.6f}\n", "", {}),
    "day-first dates": ("when,a,b\n", "{when:%d/%m/%Y %H:%M:%S},{a:.6f},{b:.6f}\n", "", {}),
    "units in cells": ("t,a,b\n", "{t:.3f}s,{a:.4f}V,{b:.4f}V\n", "", {}),
    "named readings": ("", "t:{t:.3f},a:{a:.4f},b:{b:.4f}\n", "", {}),
}
# VmHWM, unlike getrusage, does not inherit the peak of the parent process.
PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def write(path, form, size):
    above, row, below, arguments = FORMS[form]
    values = np.random.default_rng(0).normal(size=(size, 2)).tolist()
    moments = pd.date_range("2024-01-13", periods=size, freq="10s").to_pydatetime()
    body = "".join(
        row.format(t=n / 1000, a=a, b=b, when=when, run=n % 7, gap=f"{b:.6f}" if n % 9 else "")
        for n, ((a, b), when) in enumerate(zip(values, moments))
    )
    path.write_text(above + body.replace(".", arguments.get("decimal", ".")) + below)
    return arguments


def time_ratio(path, form):
    arguments = write(path, form, 200_000)
    ours = min(timeit.repeat(lambda: read_table(path), number=1, repeat=5))
    return ours / min(timeit.repeat(lambda: pd.read_csv(path, **arguments), number=1, repeat=5))


def memory_ratio(path, form):
    arguments = write(path, form, 1_000_000)
    programs = (
        f"from curvelab.library.tables import read_table; read_table({str(path)!r})",
        f"import pandas; pandas.read_csv({str(path)!r}, **{arguments})",
    )
    ours, theirs = (
        int(subprocess.check_output([sys.executable, "-c", f"{program}; {PEAK}"]))
        for program in programs
    )
    return ours / theirs


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for form in sys.argv[1:] or FORMS:
            memory = f", memory {memory_ratio(path, form):.2f}×" if sys.platform == "linux" else ""
            print(f"{form}: time {time_ratio(path, form):.1f}×{memory}", flush=True)
