"""Statements checked on small classes, the census of all classes, and conjecture search."""
