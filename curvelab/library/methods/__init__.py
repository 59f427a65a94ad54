"""The public calls besides `fit`. Each checks its arguments, and then calls on `maths/`."""
