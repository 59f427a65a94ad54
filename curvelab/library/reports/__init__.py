"""Results as text: rounded numbers, equations, and a fit's report."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["text"])
