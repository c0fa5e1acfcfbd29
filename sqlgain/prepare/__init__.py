"""The prepared dataset: the target, kinds, bins and codes, built once per call."""
