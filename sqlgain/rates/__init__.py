"""The rate of a class, or the mean of a number, by each column's values."""
