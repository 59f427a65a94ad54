import dataclasses
import hashlib
import http.server
import subprocess
import sys
import threading

import pytest

import curvelab as cl
from curvelab.course import datasets
from tests.browser import free_port

CONTENT = b"date,RH_1\n2016-01-11 17:00:00,47.5\n"


@pytest.mark.parametrize(
    "name, rows",
    {
        "hubble": 24,
        "us_population": 24,
        "anscombe": 44,
        "co2": 521,
        "cement": 13,
        "air_quality": 153,
        "challenger": 23,
        "thermometer": 11,
        "cadmium": 15,
        "silver": 59,
        "pearson_york": 10,
        "hogg": 20,
    }.items(),
)
def test_shipped_sets_have_credits_and_units(name, rows):
    table = cl.datasets.load(name)
    assert len(table) == rows and table.attrs["credit"]
    assert set(table.attrs["units"]) <= set(table)


def test_the_real_files_in_a_given_folder(downloads):
    india = cl.datasets.load("covid_india").set_index("day")["confirmed"]
    assert [len(india), india[48], india[92]] == [92, 14352, 190609]
    assert len(cl.datasets.load("appliances")) == 19735


def test_the_site_serves_its_own_copy(monkeypatch):
    files = {"data/energydata_complete.csv.pack": CONTENT}
    monkeypatch.setattr(datasets, "fetch_from_site", lambda address, name: files[address])
    assert cl.datasets.load("appliances")["RH_1"].tolist() == [47.5]


def test_the_sites_start_does_not_import_pandas():
    code = "import sys, curvelab.tools.site.kernel; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Stands in for the real address, on loopback."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(self.server.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(self.server.body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests, httpd.status, httpd.body = 0, 200, CONTENT
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CURVELAB_DATA", str(tmp_path))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        point_at(httpd.server_port, monkeypatch)
        yield httpd
        httpd.shutdown()


def point_at(port, monkeypatch):
    source = dataclasses.replace(
        datasets.DATA_SETS["appliances"],
        url=f"http://127.0.0.1:{port}/house.csv",
        sha256=hashlib.sha256(CONTENT).hexdigest(),
    )
    monkeypatch.setitem(datasets.DATA_SETS, "appliances", source)


def test_downloads_once_with_a_progress_bar(server, capsys):
    assert [cl.datasets.load("appliances")["RH_1"].tolist() for _ in range(2)] == [[47.5]] * 2
    assert server.requests == 1 and "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    "fault", [{"body": CONTENT[:9]}, {"body": CONTENT.upper()}, {"status": 404}]
)
def test_a_broken_download_leaves_nothing(server, tmp_path, fault):
    vars(server).update(fault)
    with pytest.raises(datasets.DownloadError, match="house.csv"):
        cl.datasets.load("appliances")
    assert not list(tmp_path.iterdir())


def test_no_network_gives_the_address_and_the_place(server, tmp_path, monkeypatch):
    point_at(port := free_port(), monkeypatch)
    with pytest.raises(datasets.DownloadError) as error:
        cl.datasets.load("appliances")
    assert f"http://127.0.0.1:{port}/house.csv" in str(error.value)
    assert str(tmp_path / "house.csv") in str(error.value)


def test_a_different_file_is_never_replaced(server, tmp_path):
    (tmp_path / "house.csv").write_text("mine")
    with pytest.raises(datasets.DownloadError, match="checksum"):
        cl.datasets.load("appliances")
    assert (tmp_path / "house.csv").read_text() == "mine"
