"""Statements checked on small classes, the census of all classes, and conjecture search."""

# Importing these registers their quantities and statements, in the order of `oig verify --list`.
from oig.theorems import combinatorial, symmetrization, transductive, reductions, lecture  # noqa: F401, I001
