"""Scores of attributes."""
