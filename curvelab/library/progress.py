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

Listener = Callable[[str], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(doing: str) -> None:
    """Long work calls this often. The listener may raise, to stop the work."""
    if listener := _listener.get():
        listener(doing)


@contextmanager
def heard_by(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def bar(**settings: Any) -> Any:
    """tqdm's progress bar, without the thread that watches it. A browser's Python has none."""
    from tqdm import tqdm

    return type("Bar", (tqdm,), {"monitor_interval": 0})(**settings)


@contextmanager
def shown() -> Iterator[None]:
    """Print a line of progress if the work turns out long, unless someone is listening already."""
    deadline, line = time.monotonic() + QUIET_SECONDS, None

    def show(doing: str) -> None:
        nonlocal line
        if time.monotonic() > deadline:
            if line is None:
                layout = "{desc}: step {n}. " + TO_STOP
                line = stack.enter_context(bar(desc=doing, bar_format=layout, leave=False))
            line.set_description_str(doing, refresh=False)
            line.update()

    with ExitStack() as stack, heard_by(_listener.get() or show):
        yield
