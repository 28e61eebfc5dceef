"""The rules for what may leave a machine and what may be believed, as pure functions."""
