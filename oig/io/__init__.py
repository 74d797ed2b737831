"""Files in and out. All guessing about what a file means happens here.

    File ──► registry ──► formats/ ──► records ──► the caller builds its own type
                              └──► tables/ ──► rules/

A format with a specification is read by it. Only a plain table is left to judgement, and every
judgement is a named rule in `rules`. Nothing here knows of classes, losses or learners as types.
"""
