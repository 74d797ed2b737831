"""Timing engines against instances."""
