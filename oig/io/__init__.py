"""Files in and out. All guessing about what a file means happens here.

The `registry` finds a file's format among `formats`, whose reader returns plain `records`. The
caller builds its own type from those. A plain table goes through `tables`, which ask the `rules`.

A format with a specification is read by it. Only a plain table is left to judgement, and every
judgement is a named rule in `rules`. Nothing here knows of classes, losses or learners as types.
"""
