"""Ten learners on a real JupyterHub on loopback, all moving a slider at once.

Needs `configurable-http-proxy` on PATH. The hub, the kernels and all ten pages share this
machine, so the frame times are far worse than a class with browsers of its own would see.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import summary
from curvelab.course import lessons
from tests import browser
from tests.browser import FIGURE, slider

LEARNERS = 10
CONFIG = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.DummyAuthenticator.password = "{password}"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{home}/{{username}}"
c.Spawner.args = ["--allow-root", "--LabApp.expose_app_in_browser=True", *{offline}]
c.Spawner.env_keep = ["PATH", "JUPYTERLAB_SETTINGS_DIR"]
c.Spawner.http_timeout = 120
"""
# Each page presses a key, waits for its frame, pauses, and goes again.
PLAY = """async ([handle, pause, seconds]) => {
    const figure = document.querySelector('.curvelab-figure');
    const end = performance.now() + 1000 * seconds;
    window.times = [];
    window.finished = false;
    for (let k = 0; performance.now() < end; k++) {
        const began = performance.now(), key = k % 40 < 20 ? 'ArrowRight' : 'ArrowLeft';
        await new Promise(done => {
            new MutationObserver((_, o) => (o.disconnect(), done()))
                .observe(figure, {attributeFilter: ['data-frame']});
            handle.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
        });
        times.push(performance.now() - began);
        await new Promise(done => setTimeout(done, pause * 2 * Math.random()));
    }
    window.finished = true;
}"""


def join(chromium, url, home, name):
    lessons.copy_to(home / name)
    page = chromium.new_context(viewport={"width": 1280, "height": 720}).new_page()
    page.set_default_timeout(180_000)
    page.goto(f"{url}/hub/login?next=/hub/user-redirect/lab/tree/{lessons.paths()[5].name}")
    page.fill("#username_input", name)
    page.fill("#password_input", browser.TOKEN)
    page.click("#login_submit")
    browser.run_all(page)
    page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(4)")
    page.wait_for_selector(f"{FIGURE}:not([data-frame='0'])")
    return page


def play(pages, servers, pause, seconds=20):
    def cpu():
        return sum(sum(p.cpu_times()[:2]) for group in servers for p in group)

    handles = [slider(page, "Noise").first for page in pages]
    for handle in handles:
        handle.press("Home")
    pages[0].wait_for_timeout(1000)
    before = cpu()
    for page, handle in zip(pages, handles):
        page.evaluate(f"a => void ({PLAY})(a)", [handle.element_handle(), pause, seconds])
    pages[0].wait_for_timeout(1000 * seconds)
    for page in pages:
        page.wait_for_function("finished", polling=500)
    times = [t for page in pages for t in page.evaluate("times")]
    print(
        f"{len(pages):2} moving, {len(times) / seconds / len(pages):4.1f} frames a second each: "
        + "median {:.0f} ms, 90th percentile {:.0f}; ".format(*summary(times))
        + f"{1000 * (cpu() - before) / len(times):.1f} ms of server CPU a frame"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, browser.chromium() as chromium:
        home, ports = Path(folder), [browser.free_port() for _ in range(3)]
        settings = CONFIG.format(
            ports=ports, home=home, password=browser.TOKEN, offline=browser.OFFLINE
        )
        (home / "jupyterhub_config.py").write_text(settings)
        url = f"http://127.0.0.1:{ports[0]}"
        with browser.running([sys.executable, "-m", "jupyterhub"], f"{url}/hub/api", home) as hub:
            pages = [join(chromium, url, home, f"learner{k}") for k in range(LEARNERS)]
            servers = [
                [p, *p.children()] for p in hub.children() if "singleuser" in " ".join(p.cmdline())
            ]
            assert len(servers) == LEARNERS
            play(pages[:1], servers, pause=200)
            play(pages, servers, pause=500)
            play(pages, servers, pause=0)
            for kind in ("rss", "pss"):
                sizes = [
                    sum(getattr(p.memory_full_info(), kind) for p in group) / 1e6
                    for group in servers
                ]
                print(
                    f"{kind.upper()} of a learner's server and kernel: "
                    f"median {statistics.median(sizes):.0f} MB, most {max(sizes):.0f}"
                )
