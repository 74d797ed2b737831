"""Newton's iteration on the density, and the flow network that a library can solve for it."""
