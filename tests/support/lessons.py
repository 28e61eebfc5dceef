"""Lesson files for tests."""

import hashlib
import random
import string

import yaml


def lesson(name="x", rule=None, extra=""):
    """A sound lesson. Two with different names have no word of substance in common."""
    word = "w" + hashlib.sha256(name.encode()).hexdigest()[:8]
    return (
        f"---\nmatch:\n  keywords: [{word}]\n{extra}---\n"
        f"# On {word}\n\n## Rule\n{rule or f'Do {word}.'}\n"
    )


def published(ref, text=None, **block):
    """A lesson as another client might have published it. `block` values are YAML text."""
    block = {
        "lesson_id": ref.replace("/", "-"),
        "agent_origin": ref.partition("/")[0],
        "created": "'2025-01-02T03:04:05'",
        "updated": "'2025-01-02T03:04:05'",
        "confidence": "0.8",
    } | block
    lines = "".join(f"  {key}: {value}\n" for key, value in block.items() if value is not None)
    return (text or lesson(ref)).replace("\n---\n", f"\nnetwork:\n{lines}---\n", 1)


def frontmatter(text):
    """The frontmatter as an ordinary YAML reader sees it."""
    return yaml.safe_load(text.removeprefix("---\n").split("\n---\n")[0])


def token(prefix="ghp_", length=36, alphabet=string.ascii_letters + string.digits, seed=0):
    """Drawn here, so that the repository holds nothing that is shaped like a key."""
    return prefix + "".join(random.Random(seed).choices(alphabet, k=length))


def triggered(keywords, rule, extra=""):
    return f"---\nmatch:\n  keywords: [{keywords}]\n{extra}---\n# T\n\n## Rule\n{rule}\n"
