"""Lesson 12's workbench."""
