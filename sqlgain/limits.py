"""Sizes past which a run is refused. docs/guarantees.md lists them for users."""

COLUMNS = 5_000
CLASSES = 1_000
#: The classes of a numeric target, where it cannot be a measurement.
NUMERIC_CLASSES = 32
#: Values of one nominal column in a tree.
BRANCHES = 100_000
NODES = 1_000_000
DEPTH = 2_000
