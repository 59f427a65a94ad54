"""Pictures and text for results: still plots, the live figure and rounded numbers."""
