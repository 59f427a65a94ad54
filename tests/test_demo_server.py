"""Who may open the demo, and what a reload leaves behind."""

import json
import re
import shutil
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect

import curvelab as cl
from curvelab.tools.demo.app import PAGE
from tests import browser


def shown_kernel(page):
    expect(page.locator(".curvelab-readout")).to_contain_text("Best straight line")
    return json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]


def expect_to_end(page, url, kernel):
    address = f"{url}/api/kernels/{kernel}"
    browser.wait_until(lambda: page.request.get(address).status == 404, "the kernel has ended")


def test_the_demo_opens_with_its_token_and_refuses_others(chromium, tmp_path):
    opened = tmp_path / "opened"
    (tmp_path / "browser.py").write_text("import sys; open('opened', 'w').write(sys.argv[1])")
    stand_in = f"--Voila.browser={sys.executable} browser.py %s"
    with (
        browser.demo(tmp_path, stand_in, JUPYTER_TOKEN=None) as url,
        chromium.new_context() as window,
    ):
        page = window.new_page()
        page.goto(url)
        expect(page.get_by_label("Password or token")).to_be_visible()

        token = re.search(r"\?token=(\w{32,})", (tmp_path / "server.log").read_text())[1]
        misnamed = urllib.request.Request(f"{url}/?token={token}", headers={"Host": "demo.test"})
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(misnamed)

        assert token not in opened.read_text()
        page.goto(opened.read_text())
        first = shown_kernel(page)
        page.reload()
        assert shown_kernel(page) != first
        expect_to_end(page, page.url.split("?")[0].rstrip("/"), first)


def test_it_opens_from_a_jupyter_server_as_on_binder_and_a_reload_ends_the_old_kernel(lab):
    assert Path(cl.__file__).parent / "demo/demo.ipynb" == PAGE  # where links to Binder lead
    shutil.copy(PAGE, lab.folder)
    with lab.browser.new_context() as window:
        page, requests = window.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{lab.url}/voila/render/demo.ipynb?token={lab.token}")
        first = shown_kernel(page)
        expect(page.locator(".curvelab-demo")).to_have_css("position", "fixed")
        assert not [url for url in requests if not url.startswith((lab.url, "data:", "blob:"))]
        page.reload()
        assert shown_kernel(page) != first
        expect_to_end(page, lab.url, first)
