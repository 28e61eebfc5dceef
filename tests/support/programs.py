import os
import shutil

import pytest


def program(name):
    """A test that needs a missing program is skipped, except in CI, where it fails."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def downloaded(download, *arguments, **options):
    """A public model's files. The test is skipped where the hub is out of reach."""
    try:
        return download(*arguments, **options)
    except OSError as error:
        return pytest.skip(f"cannot download {arguments[0]}: {error}")
