"""Support for the course: its lessons as files, exercise checks and practice problems."""
