"""What can be measured of a class, for one class or for many at once."""
