"""The SQLite index of a workspace's active lessons. All of recall's SQL is in this package."""
