"""Roles and task types."""


def label(text: str) -> str:
    """`Code Review`, `code_review` and `code-review` are one label."""
    return "-".join(text.casefold().replace("_", " ").replace(",", " ").split())
