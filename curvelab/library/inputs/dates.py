"""Dates and durations, which a fit counts in days."""

from typing import Any

import numpy as np
import pandas as pd

from curvelab.library.arrays import Array
from curvelab.library.errors import InputError

DAY = pd.Timedelta(days=1)


def as_dates(values: Any, name: str) -> pd.Series:
    """Timestamps, from dates, periods or ISO text, any of which may be a pandas category."""
    series = pd.Series(values)
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.astype(object).infer_objects()
    if isinstance(series.dtype, pd.PeriodDtype):
        return pd.Series(series.dt.to_timestamp())
    if series.dtype.kind == "M":  # timestamps already
        return series
    try:
        zones = {getattr(pd.Timestamp(value), "tzinfo", None) for value in series.dropna()}
        if None in zones and len(zones) > 1:
            raise ValueError("some have a time zone, and some have none")
        # The offset changes with daylight saving, and then only UTC serves the whole column.
        return pd.to_datetime(series, format="ISO8601", utc=len(zones) > 1)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} holds a date that cannot be read: {error}") from None


def days_since(origin: pd.Timestamp, dates: pd.Series, name: str) -> Array:
    """The days from the origin to each date, with NaN for a missing date."""
    # A difference in nanoseconds overflows at 292 years. So subtract in microseconds, and then
    # add what the nanoseconds contribute.
    try:
        coarse = (dates.dt.as_unit("us") - origin.as_unit("us")) / DAY
    except TypeError:
        raise InputError(
            f"{name} mixes dates with and without a time zone. Use one kind."
        ) from None
    fine = (dates.dt.nanosecond - origin.nanosecond) / DAY.value
    return (coarse + fine).to_numpy(dtype=float, na_value=np.nan)


def in_days(durations: Any, name: str) -> Array:
    """Each duration in days, with NaN for a missing one."""
    try:
        return (pd.to_timedelta(pd.Series(durations)) / DAY).to_numpy(dtype=float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} holds a duration that cannot be read: {error}") from None


def days_to_dates(origin: pd.Timestamp, days: Array) -> Any:
    """The inverse of `days_since`, for an axis."""
    return origin.as_unit("us") + pd.TimedeltaIndex((days * 86400e6).astype("timedelta64[us]"))
