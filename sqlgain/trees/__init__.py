"""Growing, storing, using and drawing trees."""

#: What a tree's SQL can give. The command lists them without loading the rest of this package.
SQL_OUTPUTS = ("prediction", "probability", "node_id")
