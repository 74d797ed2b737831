"""Grids, solved on the states of their decision diagram."""
