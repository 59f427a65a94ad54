"""The course's data sets. Most ship with it; two large ones are downloaded on first use.

The site imports this module as its Python starts, so pandas is imported only by `load`.
"""

import io
import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from curvelab.library import progress
from curvelab.library.errors import InputError, listing

if TYPE_CHECKING:
    import pandas as pd

FOLDER = Path(__file__).parent
TIMEOUT = 8  # seconds of silence before a download is given up

# The site has its own copy of each download. It sets this to a function that takes an address
# within the site and a name to show meanwhile, and returns the file's content.
fetch_from_site: Callable[[str, str], bytes] | None = None


class DownloadError(InputError):
    """A data set is not on this computer, and could not be fetched."""


@dataclass(frozen=True)
class DataSet:
    """One table of credits.toml."""

    about: str
    credit: str
    units: dict[str, str]
    url: str = ""
    sha256: str = ""

    @property
    def file(self) -> str:
        return self.url.rpartition("/")[2]


_CREDITS = tomllib.loads((FOLDER / "credits.toml").read_text("utf-8"))
DATA_SETS = {name: DataSet(**fields) for name, fields in _CREDITS.items()}


def names() -> list[str]:
    return list(DATA_SETS)


def load(name: str) -> "pd.DataFrame":
    """A fresh table. Its `attrs` hold "about", "credit" and "units"."""
    import pandas as pd

    if name not in DATA_SETS:
        raise InputError(f"There is no data set {name!r}. Choose {listing(DATA_SETS, 'or')}.")
    entry = DATA_SETS[name]
    if not entry.url:
        table = pd.read_csv(FOLDER / f"{name}.csv")
    elif fetch_from_site:
        table = pd.read_csv(io.BytesIO(fetch_from_site(f"data/{entry.file}.pack", "the data")))
    else:
        table = pd.read_csv(fetch(entry))

    # The downloads come as they were published, and need tidying.
    if name == "appliances":
        table["date"] = pd.to_datetime(table["date"])
    if name == "covid_india":
        in_period = table["Date"].between("2020-03-01", "2020-05-31")
        rows = table[in_period & (table["Country"] == "India")]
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
