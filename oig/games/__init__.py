"""The PAC optimum: the best learner against the worst distribution."""
