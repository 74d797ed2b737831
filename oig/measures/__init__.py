"""What can be measured of a class, for one class or for many at once.

`declaration` says what a measure is, and `registry` finds those that the files here declare.
"""
