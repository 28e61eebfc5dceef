"""Hosts: the programs that run agents. Each has a module here and a line in `registry`."""
