"""Orientation engines on plain arrays. Nothing here knows about learning.

Build a `problem.Problem` or a `cube.Cube` and hand it to `registry.solve`.
"""
