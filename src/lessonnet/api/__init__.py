"""The Python API: `Workspace`, and a module of plain functions for each kind of work it does."""
