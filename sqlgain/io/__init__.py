"""Sources and destinations: tables, files and frames, and the types of their columns."""
