"""The course as static files, with Python in the learner's browser. `build.py` makes them."""
