"""What changed between two periods: which columns drifted, and why a measure moved."""
