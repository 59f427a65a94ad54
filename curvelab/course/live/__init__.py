"""The live figure, and `Explorer`, which puts controls beside it."""
