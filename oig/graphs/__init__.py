"""One-inclusion graphs and ordinary ones: building, orienting, certificates and rates."""
