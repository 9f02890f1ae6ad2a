"""Passes that prepare a TFLite graph: checks, cuts, shapes, quantisation and state."""
