"""Other people's solvers, from packages that are installed as extras."""
