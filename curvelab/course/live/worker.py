"""Keep an explorer responsive while a search runs."""

import threading
import time
from collections.abc import Callable

from curvelab.library import progress

SLOW_SECONDS = 0.25  # seconds; about when a delay starts to feel like a hang


class _Aborted(BaseException):
    """Not an Exception, so that the task does not catch it."""


class Worker:
    """Runs a task at once. If it turns out slow, starts it again with a report of its progress.

    A widget's messages wait until its handler returns, so the slow run gets a thread, and a Stop
    button can still work. Where Python has no threads, as in a browser, it just runs to its end.
    """

    def __init__(self, task: Callable[[], None], report: Callable[[str, bool], None]) -> None:
        self._task = task
        self._report = report  # takes what the task is doing, and whether it can be stopped
        self._thread: threading.Thread | None = None
        self._cancelled = False
        self._lock = threading.Lock()  # JupyterLab runs widgets and cells in different threads

    def run(self) -> None:
        deadline = time.monotonic() + SLOW_SECONDS

        def abort_if_slow(doing: str) -> None:
            if time.monotonic() > deadline:
                raise _Aborted

        if self._attempt(abort_if_slow):
            return
        self._cancelled = False
        self._thread = threading.Thread(target=self._run_with_progress, daemon=True)
        try:
            self._thread.start()
        except RuntimeError:  # this Python has no threads
            self._thread = None
            self._run_with_progress()

    def _run_with_progress(self) -> None:
        began = time.monotonic()
        last_report = -SLOW_SECONDS

        def report_or_abort(doing: str) -> None:
            nonlocal last_report
            if self._cancelled:
                raise _Aborted
            elapsed = time.monotonic() - began
            if elapsed >= last_report + SLOW_SECONDS:
                last_report = elapsed
                total = elapsed + SLOW_SECONDS  # the first attempt counts too
                self._report(f"{doing}… {total:.1f} s", self._thread is not None)

        self._cancelled = not self._attempt(report_or_abort)

    def _attempt(self, listener: progress.Listener) -> bool:
        """Run the task, and return whether it finished. The listener may abort it."""
        try:
            with self._lock, progress.reporting_to(listener):
                self._task()
        except _Aborted:
            return False
        return True

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def cancel(self) -> bool:
        """Stop a slow run. Returns whether there was unfinished work to stop."""
        if not (self._thread and self._thread.is_alive()):
            return False
        self._cancelled = True
        self.wait()
        return self._cancelled
