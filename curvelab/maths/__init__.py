"""The mathematics: arrays and sympy in, results out. Nothing here draws."""
