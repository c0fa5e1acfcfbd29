"""The public calls: wiring only. docs/options.md describes their options.

Each kind of call has a module of its own, so that a command loads only what it uses.
"""
