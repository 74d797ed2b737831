"""Statements checked on small classes."""

# Importing these registers their measures and statements, in the order of `oig verify --list`.
from oig.theorems import combinatorial, symmetrization, transductive  # noqa: F401, I001
from oig.theorems import reductions, equivalence, erm_bounds  # noqa: F401
