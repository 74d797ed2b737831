"""The ways to find evidence. Each engine is the module, in here, that bears its name."""
