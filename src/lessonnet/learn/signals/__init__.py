"""What a repository's history teaches: its fixes, reverts, follow-ups, debts and moves.

Each signal gives only its few best cases, and only about files that are still there.
"""
