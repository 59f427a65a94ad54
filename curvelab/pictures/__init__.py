"""Plots, rounded text and the live figure."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["draw", "text"])
