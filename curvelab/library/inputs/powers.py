"""How both kinds of model describe a term that is a plain power of a variable."""

Power = tuple[str, int]  # a variable and its exponent: x² is ("x", 2)
ONE: Power = ("", 0)  # the term of an intercept
