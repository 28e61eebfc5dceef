"""The static site of a network."""
