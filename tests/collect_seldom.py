"""Run by pytest and by each kernel. By default, collecting garbage takes 7% of a lesson."""

import gc

gc.set_threshold(100_000)
del gc  # a kernel starts with no names
