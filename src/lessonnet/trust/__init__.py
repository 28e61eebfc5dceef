"""What may leave a machine and what may be believed. Pure functions."""
