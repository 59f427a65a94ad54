"""`cl.datasets`: the public names of the course's data sets."""

from curvelab.course.datasets import DownloadError, load, names

__all__ = ["DownloadError", "load", "names"]
