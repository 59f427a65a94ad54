"""The course's data sets. Most ship with it; two large ones are downloaded on first use."""

import io
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from curvelab.library import progress
from curvelab.library.errors import InputError, listing

TIMEOUT = 8  # seconds of silence before a download is given up


class DownloadError(InputError):
    """A data set is not on this computer, and could not be fetched."""


@dataclass(frozen=True)
class DataSet:
    about: str
    credit: str
    units: dict[str, str]
    url: str = ""
    sha256: str = ""

    @property
    def file(self) -> str:
        return self.url.rpartition("/")[2]


DATA_SETS = {
    "hubble": DataSet(
        "Distances and radial velocities of 24 nebulae. The distances were far too small.",
        "E. Hubble, PNAS 15(3), 1929, Table 1",
        {"distance_mpc": "Mpc", "velocity_km_s": "km/s"},
    ),
    "us_population": DataSet(
        "Census counts, 1790 to 2020. Published series differ by 3% for 1870.",
        "US Census Bureau",
        {"year": "year", "population": "people"},
    ),
    "anscombe": DataSet(
        "Four constructed sets with the same fitted line. They are not measurements.",
        "F. J. Anscombe, The American Statistician 27, 1973, as tabulated in R's datasets",
        {"x": "none", "y": "none"},
    ),
    "co2": DataSet(
        "Monthly means of CO₂ at Mauna Loa, 1958 to 2001, dated mid-month. A few are absent.",
        "C. D. Keeling and T. P. Whorf, Scripps, via statsmodels; public domain",
        {"year": "year", "co2_ppm": "ppm"},
    ),
    "cement": DataSet(
        "Heat given off by setting cement, and four ingredients that sum to nearly 100%.",
        "Woods, Steinour and Starke, 1932 (Hald's data), as tabulated in R's MASS",
        {"x1": "%", "x2": "%", "x3": "%", "x4": "%", "heat": "cal/g"},
    ),
    "air_quality": DataSet(
        "Daily ozone, sunlight, wind and temperature in New York, May to September 1973.",
        "New York State Department of Conservation and the National Weather Service, "
        "as tabulated in R's datasets",
        {"ozone_ppb": "ppb", "solar_langley": "langley", "wind_mph": "mph", "temperature_f": "°F"},
    ),
    "challenger": DataSet(
        "Launch temperature and O-rings with distress, of six, on 23 earlier shuttle flights.",
        "Dalal, Fowlkes and Hoadley, JASA 84, 1989, as tabulated in R's vcd",
        {"temperature_f": "°F", "n_distressed": "O-rings", "any_distress": "0 or 1"},
    ),
    "thermometer": DataSet(
        "A thermometer's readings, and the corrections found against a standard. A worked example.",
        "JCGM 100:2008, Guide to the expression of uncertainty in measurement, Annex H.3",
        {"reading_c": "°C", "correction_c": "°C"},
    ),
    "cadmium": DataSet(
        "Absorbance of five cadmium standards, each measured three times. A worked example.",
        "Eurachem/CITAC, Quantifying Uncertainty in Analytical Measurement, 3rd edition, A5",
        {"concentration_mg_l": "mg/L", "absorbance": "none"},
    ),
    "silver": DataSet(
        "Counts in 15 s from two decaying isotopes of silver. A textbook example.",
        "Bevington and Robinson, Data Reduction and Error Analysis for the Physical Sciences",
        {"time_s": "s", "counts": "counts"},
    ),
    "pearson_york": DataSet(
        "Ten points with weights, 1/σ², in both variables. A constructed test.",
        "K. Pearson, 1901; weights by D. York, 1966",
        {"x": "none", "y": "none"},
    ),
    "hogg": DataSet(
        "Points with error bars, and a few outliers. Their x-y correlations are left out.",
        "Hogg, Bovy and Lang, arXiv:1008.4686, Table 1",
        {"x": "none", "y": "none"},
    ),
    "appliances": DataSet(
        "A house's sensors every 10 minutes, 11 January to 27 May 2016, with airport weather.",
        "Candanedo, Feldheim and Deramaix, Energy and Buildings 140 (2017) 81-97; "
        "UCI 'Appliances energy prediction', reported as CC BY 4.0",
        {
            "T1": "°C",
            "RH_1": "%",
            "T_out": "°C",
            "Press_mm_hg": "mm Hg",
            "RH_out": "%",
            "Windspeed": "m/s",
        },
        "https://raw.githubusercontent.com/LuisM78/Appliances-energy-prediction-data/"
        "e3e4c27a4ae2b41b21f84b4c9ac2d822d3d0ace1/energydata_complete.csv",
        "2820bf712ad0275cb18b85a05250926100d8e65ebb9f4d2d016ca91ea152a25d",
    ),
    "covid_india": DataSet(
        "India's cumulative confirmed COVID-19 cases, 1 March (day 1) to 31 May 2020 (day 92).",
        "COVID-19 Data Repository of the Center for Systems Science and Engineering at "
        "Johns Hopkins University, CC BY 4.0",
        {"day": "days", "confirmed": "cases"},
        "https://raw.githubusercontent.com/datasets/covid-19/"
        "b17ba41762349a2e9325033ca15bb962dafd42fd/data/countries-aggregated.csv",
        "9201f20f5917872bbb489e3781f5e7b828dc5187ff141a04f85f2805a99bcf64",
    ),
}


def names() -> list[str]:
    return list(DATA_SETS)


def load(name: str) -> pd.DataFrame:
    """A fresh table. Its `attrs` hold "about", "credit" and "units"."""
    if name not in DATA_SETS:
        raise InputError(f"There is no data set {name!r}. Choose {listing(DATA_SETS, 'or')}.")
    entry = DATA_SETS[name]
    if not entry.url:
        table = pd.read_csv(Path(__file__).with_name(f"{name}.csv"))
    elif sys.platform == "emscripten":
        from curvelab.tools.site import kernel

        table = pd.read_csv(io.BytesIO(kernel.fetch(f"data/{entry.file}.pack", "the data")))
    else:
        table = pd.read_csv(fetch(entry))
    if name == "appliances":
        table["date"] = pd.to_datetime(table["date"])
    if name == "covid_india":
        rows = table[
            (table["Country"] == "India") & table["Date"].between("2020-03-01", "2020-05-31")
        ]
        table = pd.DataFrame(
            {
                "day": range(1, len(rows) + 1),
                "date": pd.to_datetime(rows["Date"]),
                "confirmed": rows["Confirmed"],
            }
        ).reset_index(drop=True)
    table.attrs = {"about": entry.about, "credit": entry.credit, "units": dict(entry.units)}
    return table


def fetch(entry: DataSet) -> Path:
    """The file of a data set that does not ship, downloaded if this computer lacks it."""
    import pooch

    folder = Path(os.environ.get("CURVELAB_DATA") or pooch.os_cache("curvelab")).expanduser()
    path = folder / entry.file
    remedy = f"Download {entry.url} and save it as {path}, "
    remedy += "or set CURVELAB_DATA to a folder that holds it."
    if path.exists():  # it may be someone's own file, so it is never replaced
        if pooch.file_hash(str(path)) != entry.sha256:
            raise DownloadError(f"{path} has the wrong checksum. Move it away. {remedy}")
        return path
    try:
        bar = progress.bar(total=1, unit="B", unit_scale=True, ncols=79)
        download = pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT)
        pooch.retrieve(entry.url, f"sha256:{entry.sha256}", path.name, folder, downloader=download)
    except ValueError:
        raise DownloadError(
            f"The download had the wrong checksum, and was discarded. {remedy}"
        ) from None
    except OSError as error:
        raise DownloadError(
            f"Could not download {path.name} ({type(error).__name__}). {remedy}"
        ) from None
    return path
