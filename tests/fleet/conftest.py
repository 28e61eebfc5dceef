import pytest

from support.history import Project


@pytest.fixture
def project(alice):
    project = Project(alice.root)
    code = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n"
    tests = "import calc\n\n\ndef test_double():\n    assert calc.double(2) == 4\n"
    project.commit("Start", {"calc.py": code, "tests/test_calc.py": tests})
    return project
