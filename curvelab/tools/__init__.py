"""The ways to run the course: the command, the projector demo, the site and JupyterLab's add-on."""
