"""A drag over a slow link, and memory over a thousand updates."""

import asyncio
import statistics
import tempfile
import threading
from pathlib import Path

from benchmarks.timing import key_times
from tests import browser
from tests.browser import FIGURE, centre, slider

ROUND_TRIP = 0.1
# When the pointer last moved and was let go, and when the handle and the figure last changed.
RECORD = """handle => {
    window.log = {lags: [], frames: 0};
    addEventListener('pointermove', () => log.moved = performance.now(), true);
    addEventListener('pointerup', () => log.released = performance.now(), true);
    new MutationObserver(() => log.lags.push(performance.now() - log.moved))
        .observe(handle, {attributeFilter: ['style']});
    new MutationObserver(() => (log.settled = performance.now(), log.frames++))
        .observe(handle.closest('.curvelab-figure'), {attributeFilter: ['data-frame']});
}"""


def slow_link(port):
    """A loopback relay to `port` that holds every byte for half a round trip. Returns its port."""
    loop = asyncio.new_event_loop()

    async def relay(reader, writer):
        while data := await reader.read(2**20):
            loop.call_later(ROUND_TRIP / 2, writer.write, data)
        loop.call_later(ROUND_TRIP / 2, writer.close)

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(
            relay(reader, far_writer), relay(far_reader, writer), return_exceptions=True
        )

    threading.Thread(target=loop.run_forever, daemon=True).start()
    server = asyncio.run_coroutine_threadsafe(asyncio.start_server(connect, "127.0.0.1", 0), loop)
    return server.result().sockets[0].getsockname()[1]


def drag(lab, name, label):
    with lab.explorer(f"{name}()") as page:
        handle, settling = page.get_by_role("slider", name=label), []
        handle.evaluate(RECORD)
        for k in range(10):
            x, y = centre(handle)
            page.mouse.move(x, y)
            page.mouse.down()
            page.mouse.move(x, y + (-90, 90)[k % 2], steps=20 + k)
            page.mouse.up()
            page.wait_for_timeout(900)
            settling.append(page.evaluate("log.settled - log.released"))
        lag = max(page.evaluate("log.lags"))
    print(f"{name:20} handle within {lag:.1f} ms of the pointer; settles in", end=" ")
    print(f"{statistics.median(settling):.0f} ms (worst {max(settling):.0f})")


def thousand_updates(lab, name, label):
    with lab.explorer(f"{name}()") as page:
        kernel = max(lab.process.children(), key=lambda child: child.create_time())
        tools, sizes = page.context.new_cdp_session(page), []
        control = slider(page, label).or_(page.get_by_role("slider", name=label, exact=True)).first
        for count in (200, 500, 500):  # the first round warms up
            keys = (["ArrowRight"] * 25 + ["ArrowLeft"] * 25) * (count // 50)
            key_times(page, control, FIGURE, "data-frame", keys, pause=20)
            tools.send("HeapProfiler.collectGarbage")
            heap, nodes = (
                tools.send("Runtime.getHeapUsage")["usedSize"],
                tools.send("Memory.getDOMCounters")["nodes"],
            )
            sizes.append(f"{kernel.memory_info().rss / 1e6:.1f} MB / {heap / 1e6:.1f} MB / {nodes}")
    print(f"{name:20} kernel / page / nodes after 0, 500 and 1,000 updates:", *sizes, sep="\n    ")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as home,
        browser.chromium() as chromium,
        browser.jupyterlab(chromium, Path(home)) as lab,
    ):
        thousand_updates(lab, "degree_and_noise", "Noise")
        thousand_updates(lab, "best_line", "Point 3")
        print(f"With {ROUND_TRIP * 1000:.0f} ms added to each round trip:")
        lab.url = f"http://127.0.0.1:{slow_link(int(lab.url.rsplit(':', 1)[1]))}"
        for name, label in [
            ("best_line", "Point 3"),
            ("anscombe", "Point 3"),
            ("gauss_newton_steps", "Start"),
        ]:
            drag(lab, name, label)
