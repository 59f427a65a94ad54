"""Work through the site in a browser that the tests do not use, and time each step.

`xvfb-run python -m benchmarks.browsers SITE firefox|webkit [FOLDER FOR SCREENSHOTS]` needs
geckodriver and firefox-esr, or WebKitWebDriver, on PATH. It stops at the first step that fails.
"""

import contextlib
import shutil
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from selenium import webdriver
from selenium.common import JavascriptException
from selenium.webdriver.support.wait import WebDriverWait

from curvelab.course import lessons
from tests import outputs
from tests.site import LIVE, served, without_widgets

NOTEBOOK = "jupyterapp.shell.currentWidget"
READOUT = "document.querySelector('.curvelab-readout').textContent"


def launch(name):
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver")))


class Learner:
    def __init__(self, driver, url, pictures):
        self.driver, self.url, self.pictures = driver, url, pictures
        driver.set_window_size(1280, 900)
        driver.set_script_timeout(300)

    def ask(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def until(self, expression):
        wait = WebDriverWait(self.driver, 120, 0.1, [JavascriptException])
        return wait.until(lambda _: self.ask(expression), expression)

    def find(self, selector):
        return self.until(f'document.querySelector("{selector}")')

    @contextlib.contextmanager
    def step(self, name, query=None):
        began = time.perf_counter()
        if query:
            self.driver.get(f"{self.url}lab/index.html?{query}")
        try:
            yield
            print(f"{name:40} {time.perf_counter() - began:5.1f} s", flush=True)
        finally:
            if self.pictures:
                self.driver.save_screenshot(Path(self.pictures, f"{name}.png"))

    def saved(self):
        self.until(f"!{NOTEBOOK}.context.model.dirty")
        time.sleep(1)

    def run(self, code):
        self.until(f"{NOTEBOOK}.sessionContext.session.kernel.status == 'idle'")
        kernel = f"{NOTEBOOK}.sessionContext.session.kernel"
        script = f"return {kernel}.requestExecute({{code: arguments[0]}}).done.then(r => r.content)"
        reply = self.driver.execute_script(script, code)
        assert reply["status"] == "ok", reply


def first_lesson(learner):
    query = f"path={lessons.paths()[0].name}"
    with learner.step("first figure", query):
        button = learner.find(".curvelab-output:has(img) .curvelab-wake button")
        learner.driver.execute_script("arguments[0].click()", button)
        learner.find(LIVE)
    with learner.step("drag a point"):
        handle, before = learner.find(".curvelab-handle"), learner.ask(READOUT)
        learner.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", handle)
        time.sleep(1)
        mouse = webdriver.ActionChains(learner.driver).click_and_hold(handle)
        mouse.move_by_offset(0, -40).move_by_offset(0, -40).release().perform()
        learner.until(f"{READOUT} != {before!r}")
    with learner.step("write a file from Python"):
        learner.run("open('mine.csv', 'w').write('t,v\\n1,2\\n2,5\\n3,9')")
    learner.ask(f"{NOTEBOOK}.model.cells.get(0).sharedModel.setSource('My own words')")
    learner.saved()
    with learner.step("find the work after a reload", query):
        learner.until("document.querySelector('.jp-Notebook').innerText.includes('My own words')")
        learner.run("import curvelab as cl\nassert cl.read_table('mine.csv').v.sum() == 16")
    learner.saved()


def every_lesson(learner):
    for path in lessons.paths():
        with learner.step(path.stem, f"path={path.name}"):
            learner.run("pass")
            learner.ask("jupyterapp.commands.execute('notebook:run-all-cells')")
            fresh = without_widgets(learner.ask(f"{NOTEBOOK}.model.toJSON().cells"))
            saved = nbformat.read(path, as_version=4).cells
            found = outputs.all_differences(saved, fresh, outputs.OTHER_RELEASE)
            assert not found, found
        learner.saved()


def pages_without_code(learner, scratch):
    (table := Path(scratch, "run.csv")).write_text("t,v\n1,2\n2,5\n3,9\n4,12\n")
    with learner.step("upload to the workbench", "show=workbench"):
        learner.find(LIVE)
        chooser = learner.find(".curvelab-explorer input[type=file]")
        learner.driver.execute_script("arguments[0].hidden = false", chooser)
        chooser.send_keys(str(table))
        learner.until(f"{READOUT}.includes('4 of 4 rows')")
    time.sleep(1)
    with learner.step("find the upload after a reload", "show=workbench"):
        learner.until(f"{READOUT}.includes('4 of 4 rows')")
    with learner.step("the demo", "show=demo"):
        learner.find(LIVE)


if __name__ == "__main__":
    site, name, pictures = (*sys.argv[1:], None)[:3]
    with (
        served(Path(site).resolve()) as server,
        launch(name) as driver,
        tempfile.TemporaryDirectory() as scratch,
    ):
        print(driver.capabilities["browserName"], driver.capabilities["browserVersion"])
        learner = Learner(driver, server.url, pictures)
        first_lesson(learner)
        pages_without_code(learner, scratch)
        every_lesson(learner)
