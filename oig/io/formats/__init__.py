"""One module a file format. Each defines `FORMAT`, and the registry finds it by itself.

All of them are imported when any file is read, so a library such as networkx or SciPy is imported
inside the function that needs it.
"""
