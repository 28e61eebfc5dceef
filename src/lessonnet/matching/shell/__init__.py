"""Shell commands: what a script would run, and whether a trigger means it. Nothing is ever run."""
