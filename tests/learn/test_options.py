import sys
from pathlib import Path

import pytest

from lessonnet import UsageError, Workspace
from support.bench import bench
from support.history import Project


@pytest.fixture(params=["prove", "loop", "watch"])
def call(request, alice):
    """Calls one of the three methods, with a benchmark that must not be run."""
    alice.write("x.md")
    arguments = [alice.lessons / "x.md"] if request.param == "prove" else []
    method = getattr(Workspace(alice.root), request.param)
    ran = alice.root / "ran"
    yield lambda **options: method(*arguments, bench=f"touch {ran}", **options)
    assert not ran.exists()
    assert alice.ledger() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"repeets": 3}, "`repeets` is not an option; did you mean `repeats`"),
        ({"repeets": None}, "did you mean `repeats`"),
        ({"zzz": 1}, "use bench, timeout"),
        ({"repeats": "3"}, "`prove.repeats` must be a whole number"),
        ({"jobs": True}, "`prove.jobs` must be a whole number"),
        ({"jobs": 0}, "less than the minimum of 1"),
        ({"timeout": float("nan")}, "`nan` or `inf`"),
        ({"timeout": sys}, "`prove.timeout` must be a number"),
        ({"lower_is_better": "lines"}, "must be a list"),
        ({"lower_is_better": ["a"], "higher_is_better": ["a"]}, "`a` is in both"),
    ],
)
def test_a_wrong_option_is_refused_at_the_call(call, options, message):
    with pytest.raises(UsageError, match=message):
        call(**options)


def test_the_loops_own_options_are_checked_and_are_not_for_prove(alice):
    alice.write("x.md")
    workspace = Workspace(alice.root)
    with pytest.raises(UsageError, match=r"`loop\.hold_out`"):
        workspace.watch(hold_out=1)
    with pytest.raises(UsageError, match="`hold_out` is not an option"):
        workspace.prove(alice.lessons / "x.md", hold_out=0.5)


def test_none_leaves_a_setting_alone_and_any_collection_of_paths_is_a_list(alice):
    Project(alice.root).commit("Start", {"limits.toml": "threshold = 10\n"})
    script = "case('a', int(open('limits.toml').read().split()[-1]) < 10)"
    alice.configure(f"[prove]\nbench = '{bench(alice.root.parent, script)}'")
    cycle = Workspace(alice.root).loop(bench=None, editable={Path("limits.toml")}, branch="tuning")
    assert (cycle.result, cycle.branch) == ("kept", "tuning")
