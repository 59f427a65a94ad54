"""Keep an explorer responsive while a search runs."""

import threading
import time
from collections.abc import Callable

from curvelab.library import progress

PATIENCE = 0.25  # seconds; about when a delay starts to feel like a hang


class _Abandoned(BaseException):
    pass


class Worker:
    """Runs a task at once. If it turns out slow, starts it again with a report of its progress.

    A widget's messages wait until its handler returns, so the slow run gets a thread, and a Stop
    button can be heard. Where Python has no threads, as in a browser, it just runs to its end.
    """

    def __init__(self, task: Callable[[], None], report: Callable[[str, bool], None]) -> None:
        self._task, self._report = task, report
        self._thread: threading.Thread | None = None
        self._cancelled = False
        self._lock = threading.Lock()  # JupyterLab runs widgets and cells in different threads

    def run(self) -> None:
        deadline = time.monotonic() + PATIENCE

        def impatient(doing: str) -> None:
            if time.monotonic() > deadline:
                raise _Abandoned

        if self._attempt(impatient):
            return
        self._cancelled = False
        self._thread = threading.Thread(target=self._run_slowly, daemon=True)
        try:
            self._thread.start()
        except RuntimeError:
            self._thread = None
            self._run_slowly()

    def _run_slowly(self) -> None:
        began, told = time.monotonic(), -PATIENCE

        def patient(doing: str) -> None:
            nonlocal told
            if self._cancelled:
                raise _Abandoned
            elapsed = time.monotonic() - began
            if elapsed >= told + PATIENCE:
                told = elapsed
                self._report(f"{doing}… {elapsed + PATIENCE:.1f} s", self._thread is not None)

        self._cancelled = not self._attempt(patient)

    def _attempt(self, listener: progress.Listener) -> bool:
        try:
            with self._lock, progress.heard_by(listener):
                self._task()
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
