"""The explorers. Each is built from the public names alone, as a teacher's own would be.

They are listed in __init__.pyi, and load on first use. The demo shows them in the order of their
files, under the title that opens each file.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
