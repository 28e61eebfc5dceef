import os
import sys
from random import Random

import pytest

from support.http import serve
from support.world import World

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture
def random(request):
    """Each test has its own draws, so it can be run again alone."""
    return Random(f"{os.environ.get('LESSONNET_SEED', 0)} {request.node.name}")


@pytest.fixture
def world(tmp_path, hub, random):
    return World(tmp_path, hub, hub.path, random)


@pytest.fixture
def server(hub):
    with serve(hub.path) as server:
        yield server


@pytest.fixture
def http_world(tmp_path, hub, server, random):
    """Bob reaches the network by HTTP, so his faults are not the remote's too."""
    return World(tmp_path, hub, server.url, random)
