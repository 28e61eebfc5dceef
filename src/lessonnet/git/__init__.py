"""Running git, reading repositories and their history, and merging text."""
