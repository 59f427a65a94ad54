"""`cl.explore`: the course's explorers, each loaded on first use."""

from curvelab.course.explorers import __all__ as __all__
from curvelab.course.explorers import __dir__ as __dir__
from curvelab.course.explorers import __getattr__ as __getattr__
