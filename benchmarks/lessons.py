"""Each lesson's time from a cold kernel on one core, and the kernel's peak memory. Linux only."""

import os
import time

import nbformat

from curvelab.course import lessons
from curvelab.course.refresh import executed

# ru_maxrss would start from the size of the process that launched the kernel.
PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"

if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    for path in lessons.paths():
        notebook = nbformat.read(path, as_version=4)
        notebook.cells.append(nbformat.v4.new_code_cell(PEAK))
        began = time.perf_counter()
        kilobytes = int(executed(notebook).cells[-1].outputs[0].text)
        print(f"{path.stem:32} {time.perf_counter() - began:4.1f} s {kilobytes / 1e3:4.0f} MB")
