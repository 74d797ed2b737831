"""Learners: the optimal ones, baselines, scoring and lookup tables."""
