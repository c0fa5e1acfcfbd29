"""Counting rows as packed codes, for any groups of them."""
