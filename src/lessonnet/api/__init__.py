"""The Python API. `Workspace` is made of a part for each kind of work, which can load alone."""
