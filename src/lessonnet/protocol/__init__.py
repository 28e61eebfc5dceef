"""Lesson text, names, revisions and the network's files. No git, disk or clock."""
