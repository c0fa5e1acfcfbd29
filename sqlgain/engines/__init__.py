"""How SQL is run. How it is spelt is in `sql/macros/dialects/`."""
