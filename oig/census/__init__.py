"""Sources of many classes, and the search through them."""
