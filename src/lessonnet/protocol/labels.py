"""The spelling of labels, which name roles and task types."""


def label(text: str) -> str:
    """Return a label's one spelling: `Code Review` and `code_review` are both `code-review`."""
    words = text.casefold().replace("_", " ").replace(",", " ").split()
    return "-".join(words)
