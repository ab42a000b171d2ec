"""The nodes of the turn's graph, one a module."""
