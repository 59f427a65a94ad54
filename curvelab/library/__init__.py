"""The fitting library, which knows nothing of the course or the tools. Start at `maths/`."""
