"""Results as tables for a paper: what each holds, and its LaTeX, Markdown and CSV."""
