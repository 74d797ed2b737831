"""From transductive to PAC learning: distributions, plans, the reductions and experiments."""
