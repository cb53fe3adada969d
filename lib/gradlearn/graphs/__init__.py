"""Graphical models of the gradient outer product, at one scale and at many."""
