"""Plain tables: `parsing` splits text into a `Table`, and each other module reads one kind.

These modules ask the `rules`, act on the answers and word the refusals. They guess nothing.
"""
