import sys
from random import Random

import pytest

from support.http import serve
from support.world import SEED

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture
def random(request):
    """Each test has its own draws, so it can be run again alone."""
    return Random(f"{SEED} {request.node.name}")


@pytest.fixture
def server(hub):
    with serve(hub.path) as server:
        yield server
