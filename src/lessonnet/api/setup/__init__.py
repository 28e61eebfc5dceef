"""`setup`: planning and making the personal workspace and the hosts' wiring, and undoing that."""
