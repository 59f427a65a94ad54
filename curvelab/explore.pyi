from curvelab.course.explorers import *  # noqa: F403
