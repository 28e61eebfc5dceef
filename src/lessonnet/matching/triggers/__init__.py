"""Triggers: the keys under a lesson's `match`. Each kind has a module and a line in `registry`."""
