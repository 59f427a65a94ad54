"""What several explorers have in common. It too is built from the public names alone."""
