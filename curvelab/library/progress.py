"""How long work says what it is doing, and how it is stopped."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

QUIET_SECONDS = 2  # a shorter wait needs no explanation
# A browser's Python cannot be interrupted.
TO_STOP = "Restart the kernel to stop." if sys.platform == "emscripten" else "Interrupt to stop."

Listener = Callable[[str], None]  # it is told what the work is doing
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(activity: str) -> None:
    """Long work calls this often. The listener may raise, to stop the work."""
    if listener := _listener.get():
        listener(activity)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Within this block, each `report` goes to the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def bar(**settings: Any) -> Any:
    """tqdm's progress bar, without the thread that watches it. A browser's Python has none."""
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0

    return Bar(**settings)


@contextmanager
def shown() -> Iterator[None]:
    """Print a line of progress if the work turns out long, unless someone is listening already."""
    deadline = time.monotonic() + QUIET_SECONDS
    line = None  # made at the first report after the deadline

    def show(activity: str) -> None:
        nonlocal line
        if time.monotonic() > deadline:
            if line is None:
                layout = "{desc}: step {n}. " + TO_STOP
                line = stack.enter_context(bar(desc=activity, bar_format=layout, leave=False))
            line.set_description_str(activity, refresh=False)
            line.update()

    # The stack clears the line at the end, if there is one.
    with ExitStack() as stack, reporting_to(_listener.get() or show):
        yield
