"""The few groups of rows in which the target stands out."""
