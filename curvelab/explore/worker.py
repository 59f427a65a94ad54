"""Keep an explorer responsive while a search runs."""

import threading
import time
from collections.abc import Callable
from contextvars import copy_context

from curvelab.maths.search import progress

PATIENCE = 0.25  # seconds


class _Abandoned(BaseException):
    pass


class Worker:
    """Runs a task at once. If it turns out slow, starts it again in a thread that can be stopped.

    A widget's messages wait until its handler returns, so a Stop button needs that thread.
    """

    def __init__(self, task: Callable[[], None], report: Callable[[str], None]) -> None:
        self._task, self._report = task, report
        self._thread: threading.Thread | None = None
        self._cancelled = False
        self._lock = threading.Lock()  # JupyterLab runs widgets and cells in different threads

    def run(self) -> None:
        deadline = time.monotonic() + PATIENCE

        def impatient(doing: str) -> None:
            if time.monotonic() > deadline:
                raise _Abandoned

        if not self._attempt(impatient):
            self._cancelled = False
            self._thread = threading.Thread(target=self._run_slowly, daemon=True)
            self._thread.start()

    def _run_slowly(self) -> None:
        began, told = time.monotonic(), -PATIENCE

        def patient(doing: str) -> None:
            nonlocal told
            if self._cancelled:
                raise _Abandoned
            elapsed = time.monotonic() - began
            if elapsed >= told + PATIENCE:
                told = elapsed
                self._report(f"{doing}… {elapsed + PATIENCE:.1f} s")

        self._cancelled = not self._attempt(patient)

    def _attempt(self, on_progress: Callable[[str], None]) -> bool:
        context = copy_context()
        context.run(progress.set, on_progress)
        try:
            with self._lock:
                context.run(self._task)
        except _Abandoned:
            return False
        return True

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def cancel(self) -> bool:
        """Whether there was unfinished work to stop."""
        if not (self._thread and self._thread.is_alive()):
            return False
        self._cancelled = True
        self.wait()
        return self._cancelled
