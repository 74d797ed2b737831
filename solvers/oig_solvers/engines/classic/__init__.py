"""The textbook algorithms, as baselines to compare against."""
