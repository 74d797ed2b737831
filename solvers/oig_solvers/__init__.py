"""Orientation engines on plain arrays. Nothing here knows about learning.

Build a `Hypergraph`, a `Cube` or a `Game` from `model`, and hand it to `engines.registry.solve`.
"""
