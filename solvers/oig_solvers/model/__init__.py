"""The three kinds of problem, the evidence about them, and the one place that believes it."""
