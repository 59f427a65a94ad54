"""The course, built on the library: explorers, exercises, data sets and the workbench."""
