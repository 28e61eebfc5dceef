import os
import shutil

import pytest


def program(name):
    """A test that needs a missing program is skipped, except in CI, where it fails."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
