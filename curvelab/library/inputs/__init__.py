"""Argument checking: whatever a learner types or passes becomes arrays and a model here, once."""
