"""Files in and out. All guessing about what a file means happens here."""
