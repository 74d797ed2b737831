"""Hypothesis classes: tables, families, losses and dimensions."""
