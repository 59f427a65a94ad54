"""Curve fitting, for the curvelab lessons: `import curvelab as cl`, then `cl.fit(x, y)`."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so that a lesson pays only
# for what it calls.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
