"""The append-only ledger of what happened in a workspace, and what it adds up to."""
