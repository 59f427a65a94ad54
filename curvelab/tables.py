"""`cl.tables`: the public names of the table reader."""

from curvelab.library.tables import Question, read_table

__all__ = ["Question", "read_table"]
