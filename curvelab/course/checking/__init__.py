"""Check a learner's answer. Start at exercise.py, which hands it to one of the two judges."""
