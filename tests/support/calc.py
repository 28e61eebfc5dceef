"""Commits to a small project. No message says what its commit does."""

import sys

TEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest"
SOLVER = "sed -i 's/a - b/a + b/' calc.py"


def change(project, old, new, test=None):
    files = {"calc.py": (project.path / "calc.py").read_text().replace(old, new)}
    if test:
        name = f"tests/test_{len(list(project.path.glob('tests/*.py')))}.py"
        files[name] = f"import calc, pathlib\n\n\ndef test_it():\n    assert {test}\n"
    return project.commit("Work", files)


def bugfix(project):
    return change(project, "a - b", "a + b", "calc.add(1, 2) == 3")


def feature(project):
    return change(
        project, "def double", "def half(a):\n    return a / 2\n\n\ndef double", "calc.half(2) == 1"
    )
