"""Still plots, and the parts that every figure is drawn from."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["draw"])
