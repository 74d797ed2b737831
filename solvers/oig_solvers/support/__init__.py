"""What every part leans on: errors, limits, time, progress, arrays and kernels."""
