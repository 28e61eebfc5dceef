"""Git transport, the index of a fetched network, and publishing."""
