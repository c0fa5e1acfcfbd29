"""From what the caller names to typed, encoded rows in the database."""
