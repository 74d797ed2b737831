"""Statements checked on small classes."""

# Importing these registers their measures and statements, in the order of `oig verify --list`.
from oig.theorems import combinatorial, symmetrization, transductive, reductions, erm_bounds  # noqa: F401, I001
